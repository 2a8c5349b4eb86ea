// Draws a set of triangles. They only lower the pending depth of each subtile that they touch. Which pixels
// they cover is left to their outline: the edges that no two of them share.
#include "occlusion/depth_wide.h"
#include "occlusion/render.h"

#define VOLUME_PLANES 6
#define MAX_POLYGON (2 * (3 + VOLUME_PLANES + MAX_OCCLUDER_PLANES)) // rounding can dent it
#define CUT 3                                                       // an edge that clipping made
#define CLIP_OVERLAPS 3 // a triangle that reaches no farther out of its slab is not clipped
#define FLAT 0.4f       // of the overlap
#define PATCHES_AT_ONCE 256
#define EDGES_AT_ONCE 256

typedef struct {
    wfloat x, y, z, w;
} WideCorner;

typedef struct {
    OccluderScratch *scratch;
    const PlacedSlab *placed;
    // Triangles are clipped to this box of columns, rows and depths, which lies well around the slab.
    float low[3], high[3];
    wfloat min_x, min_y, max_x, max_y; // of all that is drawn
    unsigned windings, met_windings;
    Plane
        box_planes[VOLUME_PLANES]; // before the divide, and just outside the box: they cut no whole triangle
    // Patches of subtiles that are to get one depth. They wait, since a long loop is predicted better.
    uint32_t patch_tiles[PATCHES_AT_ONCE + 5 * LANES], patch_subtiles[PATCHES_AT_ONCE + 5 * LANES];
    float patch_depths[PATCHES_AT_ONCE + 5 * LANES];
    size_t patch_count;
} TriangleSet;

INLINE WideCorner project_corners(const Mat4 *to_screen, const wfloat position[3]) {
    wfloat clip[4];
    UNROLL for (int k = 0; k < 4; k++) {
        clip[k] = apply_row(mat4_row(to_screen, k), position);
    }
    wfloat inverse_w = 1 / clip[SCREEN_W];
    return (WideCorner){clip[SCREEN_X] * inverse_w, clip[SCREEN_Y] * inverse_w, clip[SCREEN_Z] * inverse_w,
                        clip[SCREEN_W]};
}

INLINE wfloat least_of(wfloat a, wfloat b, wfloat c) {
    return wf_min(wf_min(a, b), c);
}

INLINE wfloat greatest_of(wfloat a, wfloat b, wfloat c) {
    return wf_max(wf_max(a, b), c);
}

// Twice the area, positive if the corners run clockwise.
INLINE wfloat signed_area(const WideCorner v[3]) {
    return (v[1].x - v[0].x) * (v[2].y - v[0].y) - (v[1].y - v[0].y) * (v[2].x - v[0].x);
}

// A linear function of the offset from a triangle's first corner, moved to its extreme within a subtile.
typedef struct {
    wfloat x, y, constant;
} SubtilePlane;

INLINE wfloat subtile_reach(wfloat x, wfloat y) {
    return wf_abs(x) * (SUBTILE_WIDTH / 2.0f + MARGIN) + wf_abs(y) * (SUBTILE_HEIGHT / 2.0f + MARGIN);
}

static void lower_patches(TriangleSet *set) {
    DepthTile *tiles = set->scratch->occlusion->tiles;
    for (size_t k = 0, count = set->patch_count; k < count; k++) {
        float *pending = tiles[set->patch_tiles[k]].pending;
        UNROLL for (int at = 0; at < SUBTILES; at += LANES) {
            wfloat before = wf_load(pending + at);
            wf_store(pending + at, wf_select(mask_from_bits(set->patch_subtiles[k] >> at),
                                             wf_min(before, wf(set->patch_depths[k])), before));
        }
    }
    set->patch_count = 0;
}

// For rectangles of pixels, last ones included, within 2x2 tiles.
INLINE void add_patches(TriangleSet *set, wint x0, wint y0, wint x1, wint y1, wfloat depth, unsigned lanes) {
    int across = set->scratch->occlusion->width / TILE_WIDTH;
    wint first = (y0 >> 4) * across + (x0 >> 5);
    // A bit for each column of subtiles in two tiles, and four for each row.
    wint columns = (wi(2) << (((x1 >> 3) - (x0 >> 5 << 2)) & 7)) - (wi(1) << (x0 >> 3 & 3));
    wint rows =
        (wint)(((wuint)wi(16) << (wuint)((y1 - (y0 & -16)) & 28)) - ((wuint)wi(1) << (wuint)(y0 & 12)));
    UNROLL for (int k = 0; k < 4; k++) {
        wint subtiles = (columns >> k % 2 * 4 & 15), doubled = subtiles | subtiles << 4;
        subtiles = (doubled | doubled << 8) & rows >> k / 2 * 16;
        unsigned has = lanes & ~mask_bits(wi_eq(subtiles, wi(0)));
        wi_append(set->patch_tiles + set->patch_count, first + (k / 2 * across + k % 2), has);
        wi_append(set->patch_subtiles + set->patch_count, subtiles, has);
        set->patch_count += (size_t)wi_append(set->patch_depths + set->patch_count, (wint)depth, has);
    }
    if (set->patch_count >= PATCHES_AT_ONCE)
        lower_patches(set);
}

// Conservative rasterization, as in Akenine-Möller and Aila, "Conservative and Tiled Rasterization Using a
// Modified Triangle Set-Up", 2005.
static void lower_pending_depths(TriangleSet *set, const WideCorner v[3], unsigned lanes) {
    const Occlusion *occlusion = set->scratch->occlusion;
    Rect strip = set->scratch->strip;
    wfloat min_x = least_of(v[0].x, v[1].x, v[2].x), max_x = greatest_of(v[0].x, v[1].x, v[2].x);
    wfloat min_y = least_of(v[0].y, v[1].y, v[2].y), max_y = greatest_of(v[0].y, v[1].y, v[2].y);
    wfloat farthest = least_of(v[0].z, v[1].z, v[2].z);
    wmask is_drawn = mask_from_bits(lanes);
    set->min_x = wf_select(is_drawn, wf_min(min_x, set->min_x), set->min_x);
    set->min_y = wf_select(is_drawn, wf_min(min_y, set->min_y), set->min_y);
    set->max_x = wf_select(is_drawn, wf_max(max_x, set->max_x), set->max_x);
    set->max_y = wf_select(is_drawn, wf_max(max_y, set->max_y), set->max_y);
    wint x0 = first_pixel(min_x, strip.x0, strip.x1), x1 = end_pixel(max_x, strip.x0, strip.x1) - 1;
    wint y0 = first_pixel(min_y, strip.y0, strip.y1), y1 = end_pixel(max_y, strip.y0, strip.y1) - 1;
    lanes &= ~mask_bits(wi_lt(x1, x0) | wi_lt(y1, y0));

    // One that is tiny, or small and nearly flat, gives its farthest depth to its whole rectangle.
    wmask is_tiny = wi_lt(x1 - x0, wi(SUBTILE_WIDTH)) & wi_lt(y1 - y0, wi(2 * SUBTILE_HEIGHT));
    wmask is_small = wi_lt((x1 >> 5) - (x0 >> 5), wi(2)) & wi_lt((y1 >> 4) - (y0 >> 4), wi(2));
    wmask is_flat =
        wf_lt(greatest_of(v[0].z, v[1].z, v[2].z) - farthest, wf(set->placed->slab->overlap * FLAT));
    unsigned patches = lanes & mask_bits(is_tiny | (is_small & is_flat));
    if (patches)
        add_patches(set, x0, y0, x1, y1, farthest, patches);
    lanes &= ~patches;
    if (!lanes)
        return;

    wfloat area = signed_area(v), sign = wf_select(wf_lt(area, wf(0)), wf(-1), wf(1));
    SubtilePlane planes[4];
    UNROLL for (int k = 0; k < 3; k++) {
        wfloat x = (v[k].y - v[(k + 1) % 3].y) * sign, y = (v[(k + 1) % 3].x - v[k].x) * sign;
        planes[k] = (SubtilePlane){x, y, k == 1 ? subtile_reach(x, y) + wf_abs(area) : subtile_reach(x, y)};
    }
    wfloat rise1 = (v[1].z - v[0].z) / wf_abs(area), rise2 = (v[2].z - v[0].z) / wf_abs(area);
    wfloat slope_x = planes[2].x * rise1 + planes[0].x * rise2,
           slope_y = planes[2].y * rise1 + planes[0].y * rise2;
    wfloat rounding = (wf_abs(rise1) + wf_abs(rise2)) * (max_x - min_x + 8) * (max_y - min_y + 4) * 0x1p-20f;
    planes[3] = (SubtilePlane){slope_x, slope_y, v[0].z - subtile_reach(slope_x, slope_y) - rounding};
    wfloat left = wf_from_int(x0 & -SUBTILE_WIDTH), right = wf_from_int(x1 | (SUBTILE_WIDTH - 1));
    wfloat top = wf_from_int(y0 & -SUBTILE_HEIGHT), bottom = wf_from_int(y1 | (SUBTILE_HEIGHT - 1));
    for (; lanes; lanes &= lanes - 1) {
        int i = __builtin_ctz(lanes);
        for (int y = y0[i] & -LANES; y <= y1[i]; y += LANES) {
            wfloat ys = subtile_y(y), starts[4];
            wmask is_row = wf_lt(wf(top[i]), ys) & wf_lt(ys, wf(bottom[i]));
            UNROLL for (int k = 0; k < 4; k++) {
                starts[k] = (ys - v[0].y[i]) * planes[k].y[i] + planes[k].constant[i];
            }
            DepthTile *tile = tile_at(occlusion, (unsigned)x0[i], (unsigned)y);
            for (int x = x0[i] & -TILE_WIDTH; x <= x1[i]; x += TILE_WIDTH, tile++) {
                wfloat xs = subtile_x(x), values[4], before = wf_load(tile->pending);
                UNROLL for (int k = 0; k < 4; k++) {
                    values[k] = (xs - v[0].x[i]) * planes[k].x[i] + starts[k];
                }
                wmask touches = is_row & wf_lt(wf(left[i]), xs) & wf_lt(xs, wf(right[i])) &
                                wf_le(wf(0), least_of(values[0], values[1], values[2]));
                wf_store(tile->pending,
                         wf_select(touches, wf_min(before, wf_max(values[3], wf(farthest[i]))), before));
            }
        }
    }
}

typedef struct {
    Vec4 position;
    int edge; // to the next corner: one of the triangle's own, or CUT
} PolygonCorner;

// Sutherland and Hodgman, "Reentrant Polygon Clipping", 1974. Both triangles at an edge cut it at one place.
INLINE int clip_to_plane(PolygonCorner **corners, PolygonCorner **spare, int count, Plane plane) {
    double distances[MAX_POLYGON];
    int inside = 0, kept = 0;
    PolygonCorner *from = *corners, *to = *spare;
    for (int k = 0; k < count; k++)
        inside += (distances[k] = vec4_dot(plane, from[k].position)) >= 0;
    if (inside == count)
        return count;
    for (int k = 0; k < count && 2 * count <= MAX_POLYGON; k++) {
        int next = k + 1 < count ? k + 1 : 0, in = distances[k] >= 0 ? k : next, out = k + next - in;
        to[kept] = from[k];
        kept += distances[k] >= 0;
        if (distances[in] >= 0 && !(distances[out] >= 0)) {
            double share = distances[in] / (distances[in] - distances[out]);
            to[kept++] = (PolygonCorner){vec4_lerp(from[in].position, from[out].position, share),
                                         in == k ? CUT : from[k].edge};
        }
    }
    *corners = to, *spare = from;
    return kept;
}

// The link across an edge, as it is for a triangle that is wound that way.
INLINE uint32_t link_across(const PlacedSlab *placed, uint32_t triangle, int edge, unsigned winding) {
    return edge == CUT ? 0
                       : placed->occluder->links[edge][placed->piece->first + triangle] ^
                             (winding == CLOCKWISE ? 0 : WORD_TRIANGLES);
}

// Returns the way that what is left is wound, or 0. Its edges wait in `sorted`, and their links in `list`.
static unsigned draw_clipped_triangle(TriangleSet *set, uint32_t triangle) {
    const PlacedSlab *placed = set->placed;
    PolygonCorner lists[2][MAX_POLYGON], *corners = lists[0], *spare = lists[1];
    int count = 3;
    for (int k = 0; k < 3; k++) {
        float *const *corner = placed->occluder->corners[k];
        size_t at = placed->piece->first + triangle;
        corners[k] = (PolygonCorner){{corner[0][at], corner[1][at], corner[2][at], 1}, k};
    }
    for (int k = 0; k < placed->plane_count; k++)
        count = clip_to_plane(&corners, &spare, count, placed->planes[k]);
    for (int k = 0; k < count; k++)
        corners[k].position = mat4_mul_vec4(&placed->to_screen, corners[k].position);
    for (int k = 0; k < VOLUME_PLANES; k++)
        count = clip_to_plane(&corners, &spare, count, set->box_planes[k]);
    float x[MAX_POLYGON + LANES], y[MAX_POLYGON + LANES], z[MAX_POLYGON + LANES];
    double area = 0;
    for (int k = 0; k < count; k++) {
        Vec4 clip = corners[k].position;
        float inverse_w = 1 / (float)clip.w;
        x[k] = (float)clip.x * inverse_w, y[k] = (float)clip.y * inverse_w, z[k] = (float)clip.z * inverse_w;
        if (!(fabsf(x[k]) + fabsf(y[k]) + fabsf(z[k]) < 4 * MAX_OCCLUSION_SIZE && inverse_w > 0))
            return 0;
        if (k > 1)
            area += ((double)x[k - 1] - x[0]) * ((double)y[k] - y[0]) -
                    ((double)y[k - 1] - y[0]) * ((double)x[k] - x[0]);
    }
    unsigned winding = area > 0 ? CLOCKWISE : area < 0 ? COUNTERCLOCKWISE : 0;
    if (!(winding & set->windings))
        return winding;
    wf_store(x + count, wf(x[0])), wf_store(y + count, wf(y[0])), wf_store(z + count, wf(z[0]));
    for (int at = 1; at + 1 < count; at += LANES) {
        WideCorner fan[3] = {{wf(x[0]), wf(y[0]), wf(z[0]), wf(1)}};
        for (int k = 0; k < 2; k++)
            fan[k + 1] = (WideCorner){wf_load(x + at + k), wf_load(y + at + k), wf_load(z + at + k), wf(1)};
        lower_pending_depths(set, fan, first_lanes((size_t)(count - 1 - at)));
    }
    EdgeList *waiting = &set->scratch->sorted;
    for (int k = 0; k < count; k++) {
        size_t place = MIN(waiting->count, MAX_OUTLINE_EDGES);
        int from = k + (winding != CLOCKWISE), to = k + (winding == CLOCKWISE);
        waiting->fields[EDGE_X0][place] = x[from], waiting->fields[EDGE_Y0][place] = y[from];
        waiting->fields[EDGE_X1][place] = x[to], waiting->fields[EDGE_Y1][place] = y[to];
        set->scratch->list[place] = link_across(placed, triangle, corners[k].edge, winding);
        waiting->count++;
    }
    return winding;
}

// A vector of the piece's triangles.
static void draw_triangles(TriangleSet *set, uint32_t first) {
    const PlacedSlab *placed = set->placed;
    const Slab *slab = placed->slab;
    WideCorner v[3];
    unsigned is_whole = ALL_LANES, lanes = first_lanes(placed->piece->count - first);
    UNROLL for (int k = 0; k < 3; k++) {
        wfloat position[3];
        UNROLL for (int axis = 0; axis < 3; axis++) {
            position[axis] = wf_load(placed->occluder->corners[k][axis] + placed->piece->first + first);
        }
        v[k] = project_corners(&placed->to_screen, position);
        for (int plane = 0; plane < placed->plane_count; plane++)
            is_whole &= mask_bits(wf_lt(wf(0), apply_row(placed->planes[plane], position)));
    }
    const wfloat low[3] = {least_of(v[0].x, v[1].x, v[2].x), least_of(v[0].y, v[1].y, v[2].y),
                           least_of(v[0].z, v[1].z, v[2].z)};
    const wfloat high[3] = {greatest_of(v[0].x, v[1].x, v[2].x), greatest_of(v[0].y, v[1].y, v[2].y),
                            greatest_of(v[0].z, v[1].z, v[2].z)};
    wfloat area = signed_area(v);
    unsigned is_ahead = mask_bits(wf_lt(wf(0), least_of(v[0].w, v[1].w, v[2].w)));
    unsigned is_clockwise = mask_bits(wf_lt(wf(0), area)),
             is_counterclockwise = mask_bits(wf_lt(area, wf(0)));
    lanes &= mask_bits(wf_lt(wf(0), greatest_of(v[0].w, v[1].w, v[2].w)));
    lanes &= ~is_ahead | mask_bits(wf_le(low[2], wf(slab->near + slab->overlap)) &
                                   wf_le(wf(slab->far - slab->overlap), high[2]) &
                                   wf_le(low[0], wf(set->high[0])) & wf_le(wf(set->low[0]), high[0]) &
                                   wf_le(low[1], wf(set->high[1])) & wf_le(wf(set->low[1]), high[1]));
    set->met_windings |=
        (lanes & is_clockwise ? CLOCKWISE : 0) | (lanes & is_counterclockwise ? COUNTERCLOCKWISE : 0);
    lanes &= ~is_ahead | (set->windings & CLOCKWISE ? is_clockwise : 0) |
             (set->windings & COUNTERCLOCKWISE ? is_counterclockwise : 0);
    UNROLL for (int k = 0; k < 3; k++) {
        is_whole &= is_ahead & mask_bits(wf_le(wf(set->low[k]), low[k]) & wf_le(high[k], wf(set->high[k])));
    }
    uint32_t drawn = (lanes & is_whole & is_clockwise) | (lanes & is_whole & is_counterclockwise)
                                                             << WORD_TRIANGLES;
    if (lanes & is_whole)
        lower_pending_depths(set, v, lanes & is_whole);
    for (unsigned left = lanes & ~is_whole; left; left &= left - 1) {
        unsigned winding = draw_clipped_triangle(set, first + (uint32_t)__builtin_ctz(left));
        set->met_windings |= winding;
        if (winding & set->windings)
            drawn |= (left & -left) << (winding == CLOCKWISE ? 0 : WORD_TRIANGLES);
    }
    uint32_t word = first / WORD_TRIANGLES + 1, shift = first % WORD_TRIANGLES;
    set->scratch->drawn[word] |= drawn << shift;
    set->scratch->clipped[word] = (shift ? set->scratch->clipped[word] : 0) | (lanes & ~is_whole) << shift;
}

INLINE bool is_drawn(const uint32_t *words, uint32_t link) {
    return words[link / 32] >> link % 32 & 1;
}

// Takes edges that have the inside on their right. A long one is split from its upper end, so that its
// reverse gets the same points.
INLINE void add_edges(OccluderScratch *scratch, wfloat from_x, wfloat from_y, wfloat to_x, wfloat to_y,
                      unsigned lanes) {
    wmask rises = wf_lt(to_y, from_y) | (wf_eq(to_y, from_y) & wf_lt(to_x, from_x));
    wfloat edges[EDGE_FIELDS] = {wf_select(rises, to_x, from_x), wf_min(from_y, to_y),
                                 wf_select(rises, from_x, to_x), wf_max(from_y, to_y),
                                 wf_select(rises, wf(1), wf(-1))};
    wfloat length = wf_max(wf_abs(to_x - from_x), wf_abs(to_y - from_y));
    wint parts = wf_truncate(length / longest_edge(scratch->occlusion)) + 1;
    unsigned is_short = lanes & mask_bits(wi_eq(parts, wi(1)));
    EdgeList *outline = &scratch->outline;
    UNROLL for (int k = 0; k < EDGE_FIELDS; k++) {
        wi_append(outline->fields[k] + MIN(outline->count, MAX_OUTLINE_EDGES), (wint)edges[k], is_short);
    }
    outline->count += (size_t)__builtin_popcount(is_short);
    for (lanes &= ~is_short; lanes; lanes &= lanes - 1) {
        int i = __builtin_ctz(lanes);
        for (int at = 0; at < parts[i]; at += LANES) {
            size_t place = MIN(outline->count + (size_t)at, MAX_OUTLINE_EDGES);
            UNROLL for (int k = 0; k < EDGE_SIGN; k++) {
                wint steps = wi_lanes() + (at + k / 2);
                float start = edges[k % 2][i], end = edges[2 + k % 2][i];
                wfloat between = start + (end - start) / (float)parts[i] * wf_from_int(steps);
                wf_store(outline->fields[k] + place, wf_select(wi_eq(steps, wi(parts[i])), wf(end), between));
            }
            wf_store(outline->fields[EDGE_SIGN] + place, wf(edges[EDGE_SIGN][i]));
        }
        outline->count += (size_t)parts[i];
    }
}

// Edges of whole triangles that may be open. An edge is 8 times its triangle, plus its first corner, plus 4
// if it is drawn counterclockwise.
typedef struct {
    uint32_t edges[EDGES_AT_ONCE + 4 * LANES], links[EDGES_AT_ONCE + 4 * LANES];
    size_t count;
} EdgeQueue;

static void add_queued_edges(const TriangleSet *set, EdgeQueue *queue) {
    static const uint8_t ENDS[2][8] = {{0, 1, 2, 0, 1, 2, 0, 0}, {1, 2, 0, 0, 0, 1, 2, 0}};
    float *const(*corners)[3] = set->placed->occluder->corners;
    size_t count = 0;
    for (size_t k = 0; k < queue->count; k++) {
        queue->edges[count] = queue->edges[k];
        count += !is_drawn(set->scratch->drawn, queue->links[k]);
    }
    float positions[2][3][EDGES_AT_ONCE + 4 * LANES];
    for (size_t k = 0; k < count; k++) {
        UNROLL for (int field = 0; field < 6; field++) {
            positions[field / 3][field % 3][k] =
                corners[ENDS[field / 3][queue->edges[k] % 8]][field % 3][queue->edges[k] / 8];
        }
    }
    UNROLL for (int field = 0; field < 6; field++) {
        wf_store(positions[field / 3][field % 3] + count, wf(0));
    }
    for (size_t at = 0; at < count; at += LANES) {
        WideCorner v[2];
        UNROLL for (int end = 0; end < 2; end++) {
            const wfloat position[3] = {wf_load(positions[end][0] + at), wf_load(positions[end][1] + at),
                                        wf_load(positions[end][2] + at)};
            v[end] = project_corners(&set->placed->to_screen, position);
        }
        add_edges(set->scratch, v[0].x, v[0].y, v[1].x, v[1].y, first_lanes(count - at));
    }
    queue->count = 0;
}

#define EACH_VECTOR(first, batch, piece)                                                                     \
    for (uint32_t first = (batch)*BATCH_TRIANGLES;                                                           \
         first < MIN(((batch) + 1) * BATCH_TRIANGLES, (piece)->count); first += LANES)

static void find_outline(const TriangleSet *set, const uint32_t *batches, size_t batch_count) {
    const Piece *piece = set->placed->piece;
    const uint32_t *words = set->scratch->drawn;
    EdgeQueue queue;
    queue.count = 0;
    for (const uint32_t *batch = batches; batch < batches + batch_count; batch++) {
        EACH_VECTOR(first, *batch, piece) {
            uint32_t word = first / WORD_TRIANGLES + 1, shift = first % WORD_TRIANGLES,
                     bits = words[word] >> shift;
            unsigned whole =
                (bits | bits >> WORD_TRIANGLES) & ~(set->scratch->clipped[word] >> shift) & ALL_LANES;
            if (!whole)
                continue;
            // Most neighbors have their words in one vector with this one.
            int32_t start = (int32_t)((word - 1) & -(unsigned)LANES) + 1;
            wint near_words = wi_load(words + start),
                 turns = wi_select(mask_from_bits(bits), wi(0), wi(WORD_TRIANGLES));
            wint edges = (wi_lanes() + (int32_t)(piece->first + first)) * 8 + (turns >> 2);
            UNROLL for (int k = 0; k < 3; k++) {
                wint links = wi_load(set->placed->occluder->links[k] + piece->first + first) ^ turns,
                     place = (links >> 5) - start;
                wint bit = wi_permute(near_words, place & (LANES - 1)) >> (links & 31) & 1;
                unsigned open = whole & ~mask_bits(wi_eq(place & -LANES, wi(0)) & wi_eq(bit, wi(1)));
                wi_append(queue.edges + queue.count, edges + k, open);
                queue.count += (size_t)wi_append(queue.links + queue.count, links, open);
            }
            if (queue.count >= EDGES_AT_ONCE)
                add_queued_edges(set, &queue);
        }
    }
    add_queued_edges(set, &queue);
    const EdgeList *waiting = &set->scratch->sorted;
    for (size_t at = 0; at < MIN(waiting->count, MAX_OUTLINE_EDGES); at += LANES) {
        unsigned open = 0;
        for (size_t lane = 0; lane < MIN(waiting->count - at, LANES); lane++)
            open |= (unsigned)!is_drawn(words, set->scratch->list[at + lane]) << lane;
        add_edges(set->scratch, wf_load(waiting->fields[EDGE_X0] + at),
                  wf_load(waiting->fields[EDGE_Y0] + at), wf_load(waiting->fields[EDGE_X1] + at),
                  wf_load(waiting->fields[EDGE_Y1] + at), open);
    }
}

static void start_set(TriangleSet *set, OccluderScratch *scratch, const PlacedSlab *placed,
                      unsigned windings) {
    const Slab *slab = placed->slab;
    Rect strip = scratch->strip;
    float guard = 2 * longest_edge(scratch->occlusion), overlap = CLIP_OVERLAPS * slab->overlap;
    const float low[3] = {(float)strip.x0 - guard, -guard, MAX(slab->far - overlap, 0)};
    const float high[3] = {(float)strip.x1 + guard, (float)strip.y1 + guard,
                           MIN(slab->near + overlap, 1 - DEPTH_SLACK)};
    UNROLL for (int k = 0; k < 3; k++) {
        Plane *planes = set->box_planes + 4 - 2 * k; // depth first, which leaves nothing behind the eye
        planes[0] = (Plane){-(k == 0), -(k == 1), -(k == 2), high[k] + fabs(high[k]) * 0x1p-20};
        planes[1] = (Plane){k == 0, k == 1, k == 2, fabs(low[k]) * 0x1p-20 - low[k]};
        set->low[k] = low[k], set->high[k] = high[k];
    }
    set->scratch = scratch, set->placed = placed, set->windings = windings;
    set->min_x = set->min_y = wf(INFINITY), set->max_x = set->max_y = wf(-INFINITY);
    set->met_windings = 0, set->patch_count = 0;
    scratch->outline.count = scratch->sorted.count = 0;
}

// NOLINTNEXTLINE(misc-no-recursion): the count halves
unsigned WIDE(draw_batches)(OccluderScratch *scratch, const PlacedSlab *placed, const uint32_t *batches,
                            size_t count, unsigned windings) {
    Rect strip = scratch->strip;
    TriangleSet set; // too large to zero for each slab
    start_set(&set, scratch, placed, windings);
    for (size_t k = 0; k < count; k++) {
        size_t ahead = placed->piece->first + batches[MIN(k + 2, count - 1)] * BATCH_TRIANGLES;
        UNROLL for (int line = 0; line < 3; line++) {
            UNROLL for (int field = 0; field < 9; field++) {
                __builtin_prefetch(placed->occluder->corners[field / 3][field % 3] + ahead + 16 * line);
            }
            UNROLL for (int field = 0; field < 3; field++) {
                __builtin_prefetch(placed->occluder->links[field] + ahead + 16 * line);
            }
        }
        EACH_VECTOR(first, batches[k], placed->piece) {
            draw_triangles(&set, first);
        }
    }
    lower_patches(&set);
    find_outline(&set, batches, count);
    for (size_t k = 0; k < count; k++)
        memset(scratch->drawn + 1 + batches[k] * (BATCH_TRIANGLES / WORD_TRIANGLES), 0,
               BATCH_TRIANGLES / WORD_TRIANGLES * sizeof(uint32_t));
    bool overflows = MAX(scratch->outline.count, scratch->sorted.count) > MAX_OUTLINE_EDGES;
    if (overflows)
        scratch->outline.count = 0;
    WIDE(fill_outline)
    (scratch, (Rect){first_pixel(wf_least(set.min_x), strip.x0, strip.x1)[0],
                     first_pixel(wf_least(set.min_y), 0, strip.y1)[0],
                     end_pixel(wf_greatest(set.max_x), strip.x0, strip.x1)[0],
                     end_pixel(wf_greatest(set.max_y), 0, strip.y1)[0]});
    if (overflows && count > 1) {
        WIDE(draw_batches)(scratch, placed, batches, count / 2, windings);
        WIDE(draw_batches)(scratch, placed, batches + count / 2, count - count / 2, windings);
    }
    return set.met_windings;
}
