// Cuts the pieces that a strip sees into slabs, sorts those, and finds the batches of each that may show.
#include "occlusion/render_wide.h"

#define SLAB_OVERLAP 0.22f // of a slab's depth. A pixel is covered only by triangles that are in one slab
#define LAST_SLAB 1.9f     // a piece's last may be this many times as deep
#define MAX_PIECE_SLABS 64 // the last takes the rest
#define FEW_TRIANGLES 384  // a piece with no more is first tried as one slab, however deep
#define DEPTH_BUCKETS 1024

// A small piece with many triangles costs much and hides little, so it counts as farther than it is: it is
// skipped where something is close behind it. At this many triangles to a view, its depth would count as 0.
#define DETAIL_DENSITY 1e5f
#define DETAIL_SHARE 0.02f // of the view
#define MAX_DETAIL_BIAS 0.55f

// Rounding does no harm here: to leave out an occluder is always safe.
INLINE ClipBoxes project_boxes(const BoxList *list, size_t first, const Mat4 *to_screen) {
    ClipBoxes boxes;
    UNROLL for (int k = 0; k < 4; k++) {
        boxes.parts[0][k] = wf((float)to_screen->m[k][3]);
        UNROLL for (int axis = 0; axis < 3; axis++) {
            wfloat min = wf_load(list->sides[axis] + first) / 2,
                   max = wf_load(list->sides[3 + axis] + first) / 2;
            boxes.parts[0][k] += (min + max) * (float)to_screen->m[k][axis];
            boxes.parts[axis + 1][k] = (max - min) * (float)to_screen->m[k][axis];
        }
    }
    return boxes;
}

// The boxes that may reach between two columns, rows or depths.
INLINE unsigned reach_between(const ClipBoxes *boxes, int row, float low, float high) {
    wfloat above_low = wf(0), below_high = wf(0);
    UNROLL for (int k = 0; k < 4; k++) {
        wfloat from_low = boxes->parts[k][row] - boxes->parts[k][SCREEN_W] * low;
        wfloat to_high = boxes->parts[k][SCREEN_W] * high - boxes->parts[k][row];
        above_low += k ? wf_abs(from_low) : from_low, below_high += k ? wf_abs(to_high) : to_high;
    }
    return ~mask_bits(wf_lt(above_low, wf(0)) | wf_lt(below_high, wf(0)));
}

// Those of the `lanes` that reach into the strip between two depths, and their footprints.
INLINE unsigned boxes_in_view(const ClipBoxes *boxes, unsigned lanes, Rect strip, float far, float near,
                              Footprints *footprints) {
    if (!(lanes &= reach_between(boxes, SCREEN_Z, far, near)) ||
        !(lanes &= reach_between(boxes, SCREEN_X, (float)strip.x0, (float)strip.x1) &
                   reach_between(boxes, SCREEN_Y, 0, (float)strip.y1)))
        return 0;
    *footprints = footprints_of(boxes, strip);
    return lanes & mask_bits(wi_lt(footprints->x0, footprints->x1) & wi_lt(footprints->y0, footprints->y1));
}

static size_t list_batches(OccluderScratch *scratch, const PlacedSlab *placed) {
    const Slab *slab = placed->slab;
    size_t total = piece_batch_count(placed->piece), count = 0;
    scratch->batches[0] = 0;
    for (size_t at = 0; at < total && total > 1; at += LANES) {
        Footprints seen;
        ClipBoxes boxes = project_boxes(&placed->occluder->batch_boxes, placed->piece->first_batch + at,
                                        &placed->to_screen);
        unsigned lanes = boxes_in_view(&boxes, first_lanes(total - at), scratch->strip,
                                       slab->far - slab->overlap, slab->near + slab->overlap, &seen);
        for (; lanes; lanes &= lanes - 1) {
            int lane = __builtin_ctz(lanes);
            scratch->batches[count] = (uint32_t)at + (uint32_t)lane;
            count += !is_hidden(scratch->occlusion, footprint_rect(&seen, lane),
                                MIN(seen.nearest[lane], slab->near + slab->overlap), NULL);
        }
    }
    return total > 1 ? count : 1;
}

// Returns whether its triangles lie over each other.
static bool draw_slab(const OccluderPass *pass, OccluderScratch *scratch, const Slab *slab) {
    if (is_hidden(scratch->occlusion, slab->pixels, slab->sort_depth, NULL))
        return false;
    const OccluderDraw *draw = slab->draw;
    Mat4 model = times_instance(&draw->model, draw->instances, slab->instance);
    PlacedSlab placed; // too large to zero for each slab
    placed.slab = slab, placed.occluder = draw->occluder, placed.piece = &draw->occluder->pieces[slab->piece];
    placed.to_screen = mat4_mul(&scratch->occlusion->to_screen, &model);
    placed.plane_count = pass->plane_count + draw->plane_count;
    for (int k = 0; k < placed.plane_count; k++)
        placed.planes[k] = mat4_row_times(
            k < pass->plane_count ? pass->planes[k] : draw->planes[k - pass->plane_count], &model);

    unsigned front = pass->camera->left_handed ^ pass->camera->is_mirrored ^ model_mirrors(&model)
                         ? CLOCKWISE
                         : COUNTERCLOCKWISE;
    unsigned both = CLOCKWISE | COUNTERCLOCKWISE, back = both ^ front;
    unsigned first = draw->cull == CULL_FRONT                                     ? back
                     : draw->cull == CULL_NONE && placed.piece->has_mixed_winding ? both
                                                                                  : front;
    size_t count = list_batches(scratch, &placed);
    scratch->has_overdraw = false;
    unsigned met = WIDE(draw_batches)(scratch, &placed, scratch->batches, count, first);
    // Back faces go apart, or they would push the front ones back. Those of a solid show only through a cut.
    if (draw->cull == CULL_NONE && met & ~first &&
        (placed.piece->is_open || slab->is_cut || placed.plane_count))
        WIDE(draw_batches)(scratch, &placed, scratch->batches, count, back);
    return scratch->has_overdraw;
}

// Sets the far end of a slab from its near end. It is the piece's last if that is 0.
static void end_slab(const OccluderPass *pass, Slab *slab, int number) {
    float depth = (float)(pass->slab_depth.x * slab->near + pass->slab_depth.y);
    slab->far =
        number < MAX_PIECE_SLABS && slab->near - LAST_SLAB * depth > slab->farthest ? slab->near - depth : 0;
    slab->overlap = SLAB_OVERLAP * depth;
}

static void draw_slab_or_piece(const OccluderPass *pass, OccluderScratch *scratch, const Slab *slab) {
    if (!draw_slab(pass, scratch, slab) || !slab->is_tried_whole)
        return;
    Slab part = *slab;
    end_slab(pass, &part, 1);
    for (int number = 2; part.far > 0; number++) {
        draw_slab(pass, scratch, &part);
        part.sort_depth = part.near = part.far;
        end_slab(pass, &part, number);
    }
}

// The bits of a float are much like its logarithm. This keeps 32 steps for each doubling.
static int rough_log(float value) {
    int32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits >> 18;
}

static int depth_bucket(const Slab *slab) {
    return CLAMP(rough_log(1) - rough_log(slab->sort_depth), 0, DEPTH_BUCKETS - 1);
}

static void draw_slabs(const OccluderPass *pass, OccluderScratch *scratch) {
    uint32_t starts[DEPTH_BUCKETS + 1] = {0};
    for (size_t k = 0; k < scratch->slab_count; k++)
        starts[depth_bucket(&scratch->slabs[k]) + 1]++;
    for (int bucket = 0; bucket < DEPTH_BUCKETS; bucket++)
        starts[bucket + 1] += starts[bucket];
    for (size_t k = 0; k < scratch->slab_count; k++)
        scratch->sorted_slabs[starts[depth_bucket(&scratch->slabs[k])]++] = scratch->slabs[k];
    for (size_t k = 0; k < scratch->slab_count; k++)
        draw_slab_or_piece(pass, scratch, &scratch->sorted_slabs[k]);
    scratch->slab_count = 0;
}

static void add_slabs(const OccluderPass *pass, OccluderScratch *scratch, Slab slab) {
    if (scratch->slab_count + MAX_PIECE_SLABS > MAX_SLABS)
        draw_slabs(pass, scratch);
    uint32_t triangles = slab.draw->occluder->pieces[slab.piece].count;
    float share =
        (float)rect_area(slab.pixels) / (float)(scratch->occlusion->width * scratch->occlusion->height);
    float bias = share < DETAIL_SHARE ? MIN(MAX_DETAIL_BIAS, (float)triangles / share / DETAIL_DENSITY) : 0;
    slab.is_tried_whole = triangles <= FEW_TRIANGLES;
    for (int number = slab.is_tried_whole ? MAX_PIECE_SLABS : 1; slab.near > 0; slab.near = slab.far) {
        end_slab(pass, &slab, number++);
        slab.sort_depth = slab.near * (1 - bias);
        scratch->slabs[scratch->slab_count++] = slab;
    }
}

// A piece that covers a pixel reaches into those on both sides, if the strip has them.
INLINE wmask is_too_narrow(wint first, wint end, int low, int high) {
    return wi_lt(end - first, wi(3)) & wi_lt(wi(low), first) & wi_lt(end, wi(high));
}

// Pieces wait here, from however many instances, until they fill a vector.
typedef struct {
    float parts[4][4][2 * LANES];
    uint32_t draws[2 * LANES], instances[2 * LANES], pieces[2 * LANES];
    size_t count;
} PieceQueue;

static void add_queued_pieces(const OccluderPass *pass, OccluderScratch *scratch, PieceQueue *queue) {
    Rect strip = scratch->strip;
    for (size_t at = 0; at < queue->count; at += LANES) {
        ClipBoxes boxes;
        Footprints seen;
        UNROLL for (int k = 0; k < 16; k++) {
            boxes.parts[k / 4][k % 4] = wf_load(queue->parts[k / 4][k % 4] + at);
        }
        unsigned lanes = boxes_in_view(&boxes, first_lanes(queue->count - at), strip, 0, 1, &seen);
        if (lanes)
            lanes &= ~mask_bits(is_too_narrow(seen.x0, seen.x1, strip.x0, strip.x1) |
                                is_too_narrow(seen.y0, seen.y1, 0, strip.y1));
        for (; lanes; lanes &= lanes - 1) {
            size_t lane = (size_t)__builtin_ctz(lanes), k = at + lane;
            Slab whole = {pass->draws + queue->draws[k],
                          queue->instances[k],
                          queue->pieces[k],
                          footprint_rect(&seen, (int)lane),
                          .near = MIN(seen.nearest[lane], 1),
                          .farthest = MAX(seen.farthest[lane], 0),
                          .is_cut = seen.nearest[lane] >= 1};
            add_slabs(pass, scratch, whole);
        }
    }
    queue->count = 0;
}

void WIDE(render_occluder_strip)(const OccluderPass *pass, OccluderScratch *scratch) {
    Rect strip = scratch->strip;
    for (int y = 0; y < strip.y1; y += LANES) {
        for (int x = strip.x0; x < strip.x1; x += TILE_WIDTH) {
            DepthTile *tile = tile_at(scratch->occlusion, x, y);
            wf_store(tile->far, wf(0)), wf_store(tile->pending, wf(UNTOUCHED));
            UNROLL for (int k = 0; k < LAYERS; k++) {
                wf_store(tile->layers[k].depth, wf(0)), wi_store(tile->layers[k].mask, wi(0));
            }
        }
    }
    PieceQueue queue = {.count = 0};
    for (const OccluderDraw *draw = pass->draws; draw < pass->draws + pass->draw_count; draw++) {
        Mat4 to_screen = mat4_mul(&scratch->occlusion->to_screen, &draw->model);
        for (uint32_t instance = 0, pieces = draw->occluder->piece_count; instance < draw->instance_count;
             instance++) {
            Mat4 own = times_instance(&to_screen, draw->instances, instance);
            for (uint32_t at = 0; at < pieces; at += LANES) {
                ClipBoxes boxes = project_boxes(&draw->occluder->piece_boxes, at, &own);
                UNROLL for (int k = 0; k < 16; k++) {
                    wf_store(queue.parts[k / 4][k % 4] + queue.count, boxes.parts[k / 4][k % 4]);
                }
                wi_store(queue.draws + queue.count, wi((int32_t)(draw - pass->draws)));
                wi_store(queue.instances + queue.count, wi((int32_t)instance));
                wi_store(queue.pieces + queue.count, wi_lanes() + (int32_t)at);
                if ((queue.count += MIN(pieces - at, LANES)) >= LANES)
                    add_queued_pieces(pass, scratch, &queue);
            }
        }
    }
    add_queued_pieces(pass, scratch, &queue);
    draw_slabs(pass, scratch);
}
