// Finds the pixels that lie wholly inside an outline, and merges them into the buffer.
//
// The outline winds around a point once for each triangle over it. So a pixel is wholly covered if the
// winding number at its center is not 0, and no silhouette touches it: no edge with a winding number of 0
// outside it. The other edges are folds, where a surface passes before itself, and must leave no crack.
#include "occlusion/depth_wide.h"
#include "occlusion/render.h"

#include <float.h>

#define MAX_CROSSINGS 16 // of one edge, which is otherwise taken for a silhouette
#define FEW_EDGES 32     // are not worth sorting
#define MAX_BUCKETS 1024
#define MAX_NEARBY 2048  // edges in the same rows as some, which are otherwise taken for silhouettes
#define OUTSIDE 0x1p-17f // of the longest edge: how far outside an edge its winding number is taken

// The edges are sorted by their upper ends, into buckets of rows.
typedef struct {
    const EdgeList *edges;
    float top, buckets_per_row, tallest;
    int last;
    uint32_t starts[MAX_BUCKETS + 2];
} EdgeIndex;

INLINE int bucket_of(const EdgeIndex *index, float y) {
    return (int)CLAMP((y - index->top) * index->buckets_per_row, 0, (float)index->last);
}

static void sort_edges(OccluderScratch *scratch, Rect pixels, EdgeIndex *index) {
    const EdgeList edges = scratch->outline, sorted = scratch->sorted;
    index->last = edges.count > FEW_EDGES ? (int)MIN(edges.count / 4, MAX_BUCKETS - 1) : 0;
    index->top = (float)pixels.y0,
    index->buckets_per_row = (float)index->last / (float)(pixels.y1 - pixels.y0);
    index->edges = &scratch->sorted, index->tallest = 0;
    if (index->last == 0) {
        scratch->sorted = edges, scratch->outline = sorted;
        index->starts[0] = 0, index->starts[1] = (uint32_t)edges.count;
        return;
    }
    uint32_t *buckets = scratch->list, *starts = index->starts;
    wfloat tallest = wf(0);
    for (size_t at = 0; at < edges.count; at += LANES) {
        wfloat top = wf_load(edges.fields[EDGE_Y0] + at);
        wi_store(buckets + at, wf_truncate(wf_clamp((top - index->top) * index->buckets_per_row, wf(0),
                                                    wf((float)index->last))));
        tallest = wf_select(mask_from_bits(first_lanes(edges.count - at)),
                            wf_max(tallest, wf_load(edges.fields[EDGE_Y1] + at) - top), tallest);
    }
    index->tallest = wf_greatest(tallest)[0] + MARGIN;
    memset(starts, 0, (size_t)(index->last + 3) * sizeof *starts);
    for (size_t k = 0; k < edges.count; k++)
        starts[buckets[k] + 2]++;
    for (int bucket = 2; bucket <= index->last + 1; bucket++)
        starts[bucket + 1] += starts[bucket];
    for (size_t k = 0; k < edges.count; k++) {
        uint32_t place = starts[buckets[k] + 1]++;
        UNROLL for (int field = 0; field < EDGE_FIELDS; field++) {
            sorted.fields[field][place] = edges.fields[field][k];
        }
    }
    scratch->sorted.count = edges.count;
}

// Runs through the vectors of edges that hold all those between two rows.
#define EACH_VECTOR_BETWEEN(at, end, index, top, bottom)                                                     \
    for (size_t at = (index)->starts[bucket_of(index, (top) - (index)->tallest)],                            \
                end = (index)->starts[bucket_of(index, bottom) + 1];                                         \
         at < end; at += LANES)

INLINE unsigned lanes_between(const EdgeList *edges, size_t at, size_t end, float top, float bottom) {
    return first_lanes(end - at) & mask_bits(wf_le(wf_load(edges->fields[EDGE_Y0] + at), wf(bottom)) &
                                             wf_le(wf(top), wf_load(edges->fields[EDGE_Y1] + at)));
}

// Lines just outside a vector of edges. They stop just short of the ends, where other edges meet them anyway.
typedef struct {
    wfloat start_x, start_y, along_x, along_y;
    wfloat middle_x, middle_y; // from the start
    wfloat tolerance;          // as a share of the length
} OuterLines;

// How another edge lies to the middle of each line.
typedef struct {
    wmask is_passed;       // on the way to it from the left
    wmask crosses, leaves; // the line; and so that the winding number falls on the way from the middle
    wfloat distance, rate; // their ratio is where it crosses, from -1/2 to 1/2
} Encounter;

INLINE Encounter encounter(const OuterLines *lines, const EdgeList *edges, uint32_t other) {
    float x0 = edges->fields[EDGE_X0][other], y0 = edges->fields[EDGE_Y0][other];
    float x1 = edges->fields[EDGE_X1][other], y1 = edges->fields[EDGE_Y1][other];
    wfloat from_x = x0 - lines->start_x - lines->middle_x, from_y = y0 - lines->start_y - lines->middle_y;
    wfloat to_x = x1 - lines->start_x - lines->middle_x, to_y = y1 - lines->start_y - lines->middle_y;
    wfloat from_side = lines->along_x * from_y - lines->along_y * from_x,
           to_side = lines->along_x * to_y - lines->along_y * to_x;
    wfloat distance = from_x * (y1 - y0) - from_y * (x1 - x0), rate = to_side - from_side;
    wmask crosses = (wf_lt(wf(0), from_side) ^ wf_lt(wf(0), to_side)) &
                    wf_le(wf_abs(distance), wf_abs(rate) * (0.5f - lines->tolerance));
    wmask is_right = wf_lt(distance, wf(0)),
          is_inside = is_right ^ wf_lt(wf(edges->fields[EDGE_SIGN][other]), wf(0));
    return (Encounter){is_right & wf_le(from_y, wf(0)) & wf_lt(wf(0), to_y), crosses, crosses & is_inside,
                       distance, rate};
}

// Whether the winding number of one line, which starts from `middle` both ways, ever falls to 0.
static bool falls_to_zero(const OuterLines *lines, int lane, int middle, const EdgeList *edges,
                          const uint32_t *crossing, size_t count) {
    float places[MAX_CROSSINGS];
    int steps[MAX_CROSSINGS], found = 0;
    for (size_t k = 0; k < count; k++) {
        Encounter met = encounter(lines, edges, crossing[k]);
        if (!(mask_bits(met.crosses) >> lane & 1))
            continue;
        if (found == MAX_CROSSINGS)
            return true;
        steps[found] = mask_bits(met.leaves) >> lane & 1 ? -1 : 1;
        // A leaving edge counts a little late, so that an entering one at the same place comes first.
        float place = fabsf(met.distance[lane] / met.rate[lane]) +
                      (steps[found] < 0 ? lines->tolerance[lane] : FLT_MIN);
        places[found] = (met.distance[lane] < 0) == (met.rate[lane] < 0) ? place : -place;
        found++;
    }
    for (int k = 0; k < found; k++) {
        int winding = middle;
        for (int other = 0; other < found; other++)
            winding += (places[other] < 0) == (places[k] < 0) && fabsf(places[other]) <= fabsf(places[k])
                           ? steps[other]
                           : 0;
        if (winding < 1)
            return true;
    }
    return false;
}

// The winding number outside an edge is counted at its middle, and changes only where others cross, as in
// Appel, "The Notion of Quantitative Invisibility and the Machine Rendering of Solids", 1967.
static unsigned silhouette_lanes(const OccluderScratch *scratch, size_t first, size_t nearby_count) {
    const EdgeList *edges = &scratch->sorted;
    OuterLines lines = {.start_x = wf_load(edges->fields[EDGE_X0] + first),
                        .start_y = wf_load(edges->fields[EDGE_Y0] + first)};
    lines.along_x = wf_load(edges->fields[EDGE_X1] + first) - lines.start_x;
    lines.along_y = wf_load(edges->fields[EDGE_Y1] + first) - lines.start_y;
    wf_store(scratch->slopes + first, lines.along_x / lines.along_y);
    wfloat share = OUTSIDE * longest_edge(scratch->occlusion) / wf_max(wf_abs(lines.along_x), lines.along_y);
    wfloat offset = share * wf_load(edges->fields[EDGE_SIGN] + first);
    lines.middle_x = lines.along_x / 2 - lines.along_y * offset,
    lines.middle_y = lines.along_y / 2 + lines.along_x * offset;
    lines.tolerance = 2 * share;
    uint32_t crossing[MAX_NEARBY + 1];
    size_t crossing_count = 0;
    wfloat winding = wf(0), leaving = wf(0);
    for (size_t k = 0; k < nearby_count; k++) {
        Encounter met = encounter(&lines, edges, scratch->list[k]);
        winding = wf_select(met.is_passed, winding + edges->fields[EDGE_SIGN][scratch->list[k]], winding);
        leaving = wf_select(met.leaves, leaving + 1, leaving);
        crossing[crossing_count] = scratch->list[k];
        crossing_count += mask_bits(met.crosses) != 0;
    }
    unsigned lanes = mask_bits(wf_le(winding, wf(0)));
    unsigned doubtful = mask_bits(wf_le(winding, leaving)) & ~lanes & first_lanes(edges->count - first);
    for (; doubtful; doubtful &= doubtful - 1) {
        int lane = __builtin_ctz(doubtful);
        lanes |= (unsigned)falls_to_zero(&lines, lane, (int)winding[lane], edges, crossing, crossing_count)
                 << lane;
    }
    return lanes;
}

// Takes as many edges together on every instruction set, since MAX_NEARBY shows in the result.
static void find_silhouettes(const OccluderScratch *scratch, const EdgeIndex *index) {
    const EdgeList *edges = index->edges;
    for (size_t first = 0; first < edges->count; first += MAX_LANES) {
        size_t end = MIN(first + MAX_LANES, edges->count);
        wfloat top = wf(INFINITY), bottom = -top;
        for (size_t at = first; at < end; at += LANES) {
            wmask is_edge = mask_from_bits(first_lanes(end - at));
            top = wf_select(is_edge, wf_min(top, wf_load(edges->fields[EDGE_Y0] + at)), top);
            bottom = wf_select(is_edge, wf_max(bottom, wf_load(edges->fields[EDGE_Y1] + at)), bottom);
        }
        float from = wf_least(top)[0] - MARGIN, to = wf_greatest(bottom)[0] + MARGIN;
        size_t count = 0;
        EACH_VECTOR_BETWEEN(at, last, index, from, to) {
            count += (size_t)wi_append(scratch->list + count, wi_lanes() + (int32_t)at,
                                       lanes_between(edges, at, last, from, to));
        }
        for (size_t at = first; at < end; at += LANES) {
            unsigned lanes = silhouette_lanes(scratch, at, count <= MAX_NEARBY ? count : 0);
            wi_store(scratch->is_silhouette + at, wi_select(mask_from_bits(lanes), wi(-1), wi(0)));
        }
    }
}

// LANES rows of a tile, with a bit for each pixel. The winding number is counted from the tile's left side,
// and has a word for each of its bits. When it wraps to 0, a pixel merely stays open.
typedef struct {
    wint winding[WINDING_BITS], touched;
} TileRows;

// The least and greatest x of edges between two rows.
INLINE void edge_span(const wfloat edge[EDGE_SIGN], wfloat slope, wfloat top, wfloat bottom, wfloat span[2]) {
    wfloat x0 = edge[EDGE_X0], y0 = edge[EDGE_Y0];
    wfloat upper = wf_select(wf_lt(y0, top), x0 + (top - y0) * slope, x0);
    wfloat lower = wf_select(wf_lt(bottom, edge[EDGE_Y1]), x0 + (bottom - y0) * slope, edge[EDGE_X1]);
    span[0] = wf_min(upper, lower), span[1] = wf_max(upper, lower);
}

// The bits of a row from `first` on, which is at least 0.
INLINE wint bits_from(wint first) {
    return wi_select(wi_lt(first, wi(32)), (wint)((wuint)wi(-1) << (wuint)(first & 31)), wi(0));
}

// `visits` holds 1024 times an edge, plus a tile's column. The first tile also takes what lies to its left.
static void rasterize_edges(const OccluderScratch *scratch, const uint32_t *visits, size_t count, int y,
                            int left) {
    const EdgeList edges = scratch->sorted;
    wfloat middle = wf_from_int(wi_lanes() + y) + 0.5f, top = middle - (0.5f + MARGIN),
           bottom = middle + (0.5f + MARGIN);
    for (const uint32_t *visit = visits; visit < visits + count; visit++) {
        uint32_t index = *visit / 1024;
        int x = (int)(*visit % 1024) * TILE_WIDTH;
        TileRows *rows = (TileRows *)scratch->band + *visit % 1024;
        wfloat edge[EDGE_SIGN], span[2], slope = wf(scratch->slopes[index]);
        UNROLL for (int k = 0; k < EDGE_SIGN; k++) {
            edge[k] = wf(edges.fields[k][index]);
        }
        edge_span(edge, slope, top, bottom, span);
        wint touched = bits_from(first_pixel(span[0], x, MAX_OCCLUSION_SIZE) - x) &
                       ~bits_from(end_pixel(span[1], x, MAX_OCCLUSION_SIZE) - x);
        wmask touches = wf_le(edge[EDGE_Y0], bottom) & wf_le(top, edge[EDGE_Y1]);
        rows->touched |= wi_select(touches, touched & (int32_t)scratch->is_silhouette[index], wi(0));
        wint column = wi_max(wf_round(edge[EDGE_X0] + (middle - edge[EDGE_Y0]) * slope), wi(left)) - x;
        wint carry =
            wi_select(wf_le(edge[EDGE_Y0], middle) & wf_lt(middle, edge[EDGE_Y1]) & wi_lt(wi(-1), column),
                      bits_from(column), wi(0));
        wint borrows = (wint)wf(edges.fields[EDGE_SIGN][index]) >> 31;
        UNROLL for (int bit = 0; bit < WINDING_BITS; bit++) {
            wint before = rows->winding[bit];
            rows->winding[bit] = before ^ carry;
            carry &= before ^ borrows;
        }
    }
}

static void rasterize_band(const OccluderScratch *scratch, const EdgeIndex *index, int y, int left,
                           int right) {
    float top = (float)y - MARGIN, bottom = (float)(y + LANES) + MARGIN;
    size_t count = 0;
    EACH_VECTOR_BETWEEN(at, end, index, top, bottom) {
        wfloat edge[EDGE_SIGN], span[2];
        UNROLL for (int k = 0; k < EDGE_SIGN; k++) {
            edge[k] = wf_load(index->edges->fields[k] + at);
        }
        edge_span(edge, wf_load(scratch->slopes + at), wf(top), wf(bottom), span);
        wint tile = first_pixel(span[0] - MARGIN, left, right) >> 5,
             last = first_pixel(span[1] + 0.6f, left, right - 1) >> 5;
        for (unsigned lanes = lanes_between(index->edges, at, end, top, bottom);
             (lanes &= ~mask_bits(wi_lt(last, tile))); tile += 1)
            count +=
                (size_t)wi_append(scratch->list + count, (wi_lanes() + (int32_t)at) * 1024 + tile, lanes);
        if (count > MAX_OUTLINE_EDGES / 2)
            rasterize_edges(scratch, scratch->list, count, y, left), count = 0;
    }
    rasterize_edges(scratch, scratch->list, count, y, left);
}

// Sorts a new layer in among the others, and drops the one whose pixels then lose the least depth.
INLINE void add_layer(DepthTile *tile, wmask adds, wint covered, wfloat depth) {
    wfloat depths[LAYERS + 2], losses[LAYERS + 1], far = wf_load(tile->far), nearer = wf(1), least = wf(1);
    wint masks[LAYERS + 1], before = wi(0);
    UNROLL for (int k = 0; k <= LAYERS; k++) {
        wfloat old = k < LAYERS ? wf_load(tile->layers[k].depth) : wf(0);
        wint mask = k < LAYERS ? wi_load(tile->layers[k].mask) : before;
        depths[k] = wf_min(nearer, wf_max(old, depth));
        masks[k] = wi_select(wf_lt(old, depth), before | covered, mask);
        far = wf_select(adds & wi_eq(masks[k], wi(-1)), wf_max(far, depths[k]), far);
        nearer = old, before = mask;
    }
    wf_store(tile->far, depths[LAYERS + 1] = far);
    UNROLL for (int k = 0; k <= LAYERS; k++) {
        wmask is_idle = wi_eq(masks[k], k > 0 ? masks[k - 1] : wi(0));
        losses[k] = wf_select(is_idle, wf(-1), depths[k] - wf_max(depths[k + 1], far));
        least = wf_min(losses[k], least);
    }
    wmask moves_up = mask_from_bits(0);
    UNROLL for (int k = 0; k < LAYERS; k++) {
        moves_up |= wf_eq(losses[k], least);
        wf_store(tile->layers[k].depth, wf_select(adds, wf_select(moves_up, depths[k + 1], depths[k]),
                                                  wf_load(tile->layers[k].depth)));
        wi_store(tile->layers[k].mask,
                 wi_select(adds, wi_select(moves_up, masks[k + 1], masks[k]), wi_load(tile->layers[k].mask)));
    }
}

INLINE void merge_subtiles(DepthTile *tile, wint covered, wfloat depth) {
    wfloat far = wf_load(tile->far);
    wmask gains = wf_lt(far, depth) & wf_lt(depth, wf(1)), is_full = wi_eq(covered, wi(-1));
    wf_store(tile->far, wf_select(gains & is_full, depth, far));
    wmask adds = gains & mask_not(is_full | wi_eq(covered, wi(0)));
    if (mask_bits(adds))
        add_layer(tile, adds, covered, depth);
}

static void merge_band(OccluderScratch *scratch, int y, int left, int right) {
    wint winding[WINDING_BITS] = {0}, layered = wi(0);
    DepthTile *tile = tile_at(scratch->occlusion, (unsigned)left, (unsigned)y);
    for (int x = left; x < right; x += TILE_WIDTH, tile++) {
        TileRows *rows = (TileRows *)scratch->band + (unsigned)x / TILE_WIDTH;
        wint carry = wi(0), covered = wi(0);
        UNROLL for (int bit = 0; bit < WINDING_BITS; bit++) {
            wint from_left = winding[bit] >> 31, own = rows->winding[bit];
            covered |= winding[bit] = from_left ^ own ^ carry;
            layered |= bit > 0 ? winding[bit] : wi(0);
            carry = (from_left & own) | (carry & (from_left ^ own));
        }
        merge_subtiles(tile, rows_to_subtiles(covered & ~rows->touched),
                       wf_load(tile->pending) * (1 - DEPTH_SLACK));
        wf_store(tile->pending, wf(UNTOUCHED));
        *rows = (TileRows){0};
    }
    scratch->is_layered |= mask_bits(wi_eq(layered, wi(0))) != ALL_LANES;
}

void WIDE(fill_outline)(OccluderScratch *scratch, Rect pixels) {
    if (rect_is_empty(pixels))
        return;
    EdgeIndex index;
    sort_edges(scratch, pixels, &index);
    find_silhouettes(scratch, &index);
    int left = pixels.x0 & -TILE_WIDTH, right = (int)round_up((size_t)pixels.x1, TILE_WIDTH);
    for (int y = pixels.y0 & -LANES; y < pixels.y1; y += LANES) {
        rasterize_band(scratch, &index, y, left, right);
        merge_band(scratch, y, left, right);
    }
}
