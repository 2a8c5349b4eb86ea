// Finds the pixels that lie wholly inside an outline, and merges them into the buffer.
//
// The outline winds around a point once for each triangle over it. So a pixel is wholly covered if the
// winding number at its center is not 0, and no silhouette touches it: no edge with a winding number of 0
// outside it. The other edges are folds, where a surface passes before itself, and must leave no crack.
#include "occlusion/render_wide.h"

#define MAX_TILE_COLUMNS (2 * MAX_OCCLUSION_SIZE / TILE_WIDTH)
#define MAX_BUCKETS 1024
#define MAX_NEARBY 8192  // edges that start in the rows of any one; their pairs would take too long
#define MAX_CROSSINGS 16 // of one edge, which is otherwise taken for a silhouette
#define OUTSIDE 0x1p-17f // of the longest edge: how far outside an edge its winding number is taken

// Turns the waiting edges downward, and splits the long ones. An edge and its reverse get the same points.
static void split_edges(const EdgeList *waiting, float longest, EdgeList *out) {
    out->count = 0;
    for (size_t at = 0; at < waiting->count; at += LANES) {
        wfloat e[EDGE_FIELDS];
        load_edges(waiting, at, e);
        wmask rises =
            wf_lt(e[EDGE_Y1], e[EDGE_Y0]) | (wf_eq(e[EDGE_Y1], e[EDGE_Y0]) & wf_lt(e[EDGE_X1], e[EDGE_X0]));
        wfloat turned[EDGE_FIELDS] = {[EDGE_SIGN] = wf_select(rises, wf(1), wf(-1))};
        UNROLL for (int k = 0; k < EDGE_SIGN; k++) {
            turned[k] = wf_select(rises, e[k ^ 2], e[k]);
        }
        wfloat parts =
            wf_floor(wf_max(wf_abs(e[EDGE_X1] - e[EDGE_X0]), wf_abs(e[EDGE_Y1] - e[EDGE_Y0])) / longest) + 1;
        wfloat step[2] = {(turned[EDGE_X1] - turned[EDGE_X0]) / parts,
                          (turned[EDGE_Y1] - turned[EDGE_Y0]) / parts};
        wfloat part[EDGE_FIELDS] = {[EDGE_X1] = turned[EDGE_X0], turned[EDGE_Y0], turned[EDGE_SIGN]},
               number = wf(1);
        for (unsigned lanes = first_lanes(waiting->count - at); (lanes &= mask_bits(wf_le(number, parts)));
             number += 1) {
            UNROLL for (int k = 0; k < 2; k++) {
                part[k] = part[2 + k];
                part[2 + k] = wf_select(wf_eq(number, parts), turned[2 + k], turned[k] + step[k] * number);
            }
            append_edges(out, part, lanes);
        }
    }
}

// The edges are sorted by their upper ends, into buckets of rows.
typedef struct {
    float top, buckets_per_row, last, tallest;
    uint32_t starts[MAX_BUCKETS + 2];
} EdgeIndex;

INLINE int bucket_of(const EdgeIndex *index, float y) {
    return (int)CLAMP((y - index->top) * index->buckets_per_row, 0, index->last);
}

// Fails if the edges lie too densely.
static bool sort_edges(OccluderScratch *scratch, Rect pixels, EdgeIndex *index) {
    const EdgeList from = scratch->split, to = scratch->edges;
    size_t last = MIN(from.count / 8, MAX_BUCKETS - 1);
    uint32_t *starts = memset(index->starts, 0, (last + 3) * sizeof *starts), *buckets = scratch->list;
    index->top = (float)pixels.y0, index->last = (float)last;
    index->buckets_per_row = index->last / (float)(pixels.y1 - pixels.y0);
    wfloat tallest = wf(0);
    for (size_t at = 0; at < from.count; at += LANES) {
        wfloat top = wf_load(from.fields[EDGE_Y0] + at), height = wf_load(from.fields[EDGE_Y1] + at) - top;
        wi_store(buckets + at,
                 wf_truncate(wf_clamp((top - index->top) * index->buckets_per_row, wf(0), wf(index->last))));
        tallest = wf_select(mask_from_bits(first_lanes(from.count - at)), wf_max(tallest, height), tallest);
    }
    index->tallest = wf_greatest(tallest)[0] + MARGIN;
    for (size_t k = 0; k < from.count; k++)
        starts[buckets[k] + 2]++;
    for (size_t bucket = 1, reach = (size_t)(index->tallest * index->buckets_per_row) + 1; bucket <= last + 1;
         bucket++)
        if ((starts[bucket + 1] += starts[bucket]) - starts[bucket + 1 - MIN(reach, bucket)] > MAX_NEARBY)
            return false;
    for (size_t k = 0; k < from.count; k++) {
        uint32_t place = starts[buckets[k] + 1]++;
        UNROLL for (int field = 0; field < EDGE_FIELDS; field++) {
            to.fields[field][place] = from.fields[field][k];
        }
    }
    scratch->edges.count = from.count;
    return true;
}

// All the edges between two rows lie from the one place up to the other.
INLINE size_t first_edge_below(const EdgeIndex *index, float top) {
    return index->starts[bucket_of(index, top - index->tallest)];
}

INLINE size_t end_of_edges_above(const EdgeIndex *index, float bottom) {
    return index->starts[bucket_of(index, bottom) + 1];
}

INLINE unsigned lanes_between(const EdgeList *edges, size_t at, size_t end, float top, float bottom) {
    return first_lanes(end - at) & mask_bits(wf_le(wf_load(edges->fields[EDGE_Y0] + at), wf(bottom)) &
                                             wf_le(wf(top), wf_load(edges->fields[EDGE_Y1] + at)));
}

// Lines just outside a vector of edges. They stop just short of the ends, where other edges meet them anyway.
typedef struct {
    wfloat start[2], along[2], middle[2]; // the middle is measured from the start
    wfloat tolerance;                     // as a share of the length
} OuterLines;

// How another edge lies to the middle of each line.
typedef struct {
    wmask is_passed;       // on the way to it from the left
    wmask crosses, leaves; // the line; and so that the winding number falls on the way from the middle
    wfloat distance, rate; // their ratio is where it crosses, from -1/2 to 1/2
} Encounter;

INLINE Encounter encounter(const OuterLines *lines, float *const fields[EDGE_FIELDS], uint32_t other) {
    wfloat ends[EDGE_SIGN], sides[2];
    UNROLL for (int k = 0; k < EDGE_SIGN; k++) {
        ends[k] = fields[k][other] - lines->start[k % 2] - lines->middle[k % 2];
    }
    UNROLL for (int k = 0; k < 2; k++) {
        sides[k] = lines->along[0] * ends[2 * k + 1] - lines->along[1] * ends[2 * k];
    }
    wfloat rate = sides[1] - sides[0],
           distance = ends[EDGE_X0] * (fields[EDGE_Y1][other] - fields[EDGE_Y0][other]) -
                      ends[EDGE_Y0] * (fields[EDGE_X1][other] - fields[EDGE_X0][other]);
    wmask is_right = wf_lt(distance, wf(0)),
          crosses = (wf_lt(wf(0), sides[0]) ^ wf_lt(wf(0), sides[1])) &
                    wf_le(wf_abs(distance), wf_abs(rate) * (0.5f - lines->tolerance));
    return (Encounter){is_right & wf_le(ends[EDGE_Y0], wf(0)) & wf_lt(wf(0), ends[EDGE_Y1]), crosses,
                       crosses & (is_right ^ wf_lt(wf(fields[EDGE_SIGN][other]), wf(0))), distance, rate};
}

// Whether the winding number along one line, which is `middle` there, falls to 0 at a crossing.
static bool falls_to_zero(const OccluderScratch *scratch, const OuterLines *lines, int lane, int middle,
                          const uint32_t *crossing, size_t count) {
    float places[MAX_CROSSINGS + 1];
    int steps[MAX_CROSSINGS + 1], found = 0;
    for (size_t k = 0; k < count && found <= MAX_CROSSINGS; k++) {
        Encounter met = encounter(lines, scratch->edges.fields, crossing[k]);
        // An edge that leaves counts a little late, so that one that enters at the same place comes first.
        wfloat place = met.distance / met.rate, delay = wf_select(met.leaves, lines->tolerance, wf(0));
        places[found] = wf_select(wf_lt(place, wf(0)), place - delay, place + delay)[lane];
        steps[found] = mask_bits(met.leaves) >> lane & 1 ? -1 : 1;
        found += (int)(mask_bits(met.crosses) >> lane & 1);
    }
    bool falls = found > MAX_CROSSINGS;
    for (int k = 0; k < found; k++) {
        int winding = middle;
        for (int other = 0; other < found; other++)
            winding += ((places[other] < 0) == (places[k] < 0) && fabsf(places[other]) <= fabsf(places[k])) *
                       steps[other];
        falls |= winding < 1;
    }
    return falls;
}

// The winding number outside an edge is counted at its middle, and changes only where others cross, as in
// Appel, "The Notion of Quantitative Invisibility and the Machine Rendering of Solids", 1967.
static void find_silhouettes(const OccluderScratch *scratch, const EdgeIndex *index, size_t first) {
    const EdgeList edges = scratch->edges;
    wfloat e[EDGE_FIELDS], winding = wf(0), leaving = wf(0);
    load_edges(&edges, first, e);
    wmask is_edge = mask_from_bits(first_lanes(edges.count - first));
    float top = wf_least(wf_select(is_edge, e[EDGE_Y0], wf(INFINITY)))[0] - MARGIN;
    float bottom = wf_greatest(wf_select(is_edge, e[EDGE_Y1], wf(-INFINITY)))[0] + MARGIN;
    size_t nearby = 0, crossing = 0;
    uint32_t *list = scratch->list;
    for (size_t at = first_edge_below(index, top), end = end_of_edges_above(index, bottom); at < end;
         at += LANES) {
        nearby += (size_t)wi_append(list + nearby, wi_lanes() + (int32_t)at,
                                    lanes_between(&edges, at, end, top, bottom));
    }
    wfloat x = e[EDGE_X1] - e[EDGE_X0], y = e[EDGE_Y1] - e[EDGE_Y0];
    wfloat share = OUTSIDE * longest_edge(scratch->occlusion) / wf_max(wf_abs(x), y),
           offset = share * e[EDGE_SIGN];
    const OuterLines lines = {
        {e[EDGE_X0], e[EDGE_Y0]}, {x, y}, {x / 2 - y * offset, y / 2 + x * offset}, 2 * share};
    for (size_t k = 0; k < nearby; k++) {
        uint32_t other = list[k];
        Encounter met = encounter(&lines, edges.fields, other);
        winding = wf_select(met.is_passed, winding + edges.fields[EDGE_SIGN][other], winding);
        leaving = wf_select(met.leaves, leaving + 1, leaving);
        list[nearby + crossing] = other;
        crossing += mask_bits(met.crosses) != 0;
    }
    unsigned lanes = mask_bits(wf_le(winding, wf(0)));
    for (unsigned left = mask_bits(is_edge & wf_le(winding, leaving)) & ~lanes; left; left &= left - 1) {
        int lane = __builtin_ctz(left);
        lanes |= (unsigned)falls_to_zero(scratch, &lines, lane, (int)winding[lane], list + nearby, crossing)
                 << lane;
    }
    wf_store(scratch->slopes + first, x / y);
    wi_store(scratch->is_silhouette + first, wi_select(mask_from_bits(lanes), wi(-1), wi(0)));
}

// All ones where the highest bit is set, which is a float's sign and the last pixel of a tile's row.
INLINE wint spread_top_bit(wint words) {
    return words >> 31;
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

// A visit is MAX_TILE_COLUMNS times an edge, plus the column of a tile that it may cross. The first tile also
// takes what lies to its left.
static void rasterize_edges(const OccluderScratch *scratch, const uint32_t *visits, size_t count, int y,
                            int left) {
    const EdgeList edges = scratch->edges;
    wfloat middle = wf_from_int(wi_lanes() + y) + 0.5f, top = middle - (0.5f + MARGIN),
           bottom = middle + (0.5f + MARGIN);
    for (const uint32_t *visit = visits; visit < visits + count; visit++) {
        uint32_t index = *visit / MAX_TILE_COLUMNS;
        int x = (int)(*visit % MAX_TILE_COLUMNS) * TILE_WIDTH;
        TileRows *rows = (TileRows *)scratch->band + *visit % MAX_TILE_COLUMNS;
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
        wint borrows = spread_top_bit((wint)wf(edges.fields[EDGE_SIGN][index]));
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
    for (size_t at = first_edge_below(index, top), end = end_of_edges_above(index, bottom); at < end;
         at += LANES) {
        wfloat edge[EDGE_FIELDS], span[2];
        load_edges(&scratch->edges, at, edge);
        edge_span(edge, wf_load(scratch->slopes + at), wf(top), wf(bottom), span);
        // The winding number changes at the next pixel's center, up to half a pixel past the edge.
        wint tile = cell_of(first_pixel(span[0] - MARGIN, left, right), TILE_WIDTH),
             last = cell_of(first_pixel(span[1] + 0.6f, left, right - 1), TILE_WIDTH);
        for (unsigned lanes = lanes_between(&scratch->edges, at, end, top, bottom);
             (lanes &= ~mask_bits(wi_lt(last, tile))); tile += 1)
            count += (size_t)wi_append(scratch->list + count,
                                       (wi_lanes() + (int32_t)at) * MAX_TILE_COLUMNS + tile, lanes);
        if (count > MAX_OUTLINE_EDGES)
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

INLINE wmask gains_depth(const DepthTile *tile, wfloat *depth) {
    *depth = wf_load(tile->pending) * (1 - DEPTH_SLACK);
    return wf_lt(wf_load(tile->far), *depth) & wf_lt(*depth, wf(1));
}

// Clears the pending depths of a tile where they are all hidden already.
INLINE bool skip_tile(DepthTile *tile) {
    if (mask_bits(gains_depth(tile, &(wfloat){0})))
        return false;
    wf_store(tile->pending, wf(UNTOUCHED));
    return true;
}

static void merge_band(OccluderScratch *scratch, int y, int left, int right) {
    wint winding[WINDING_BITS] = {0};
    wmask has_overdraw = mask_from_bits(0);
    DepthTile *tile = tile_at(scratch->occlusion, left, y);
    for (int x = left; x < right; x += TILE_WIDTH, tile++) {
        TileRows *rows = (TileRows *)scratch->band + (unsigned)x / TILE_WIDTH;
        wint carry = wi(0), twice = wi(0);
        UNROLL for (int bit = 0; bit < WINDING_BITS; bit++) {
            wint from_left = spread_top_bit(winding[bit]), own = rows->winding[bit];
            winding[bit] = from_left ^ own ^ carry, rows->winding[bit] = wi(0);
            twice |= bit > 0 ? winding[bit] : wi(0);
            carry = (from_left & own) | (carry & (from_left ^ own));
        }
        wint covered = rows_to_subtiles((winding[0] | twice) & ~rows->touched);
        wfloat depth;
        wmask gains = gains_depth(tile, &depth), is_full = wi_eq(covered, wi(-1));
        has_overdraw |= gains & mask_not(wi_eq(rows_to_subtiles(twice), wi(0)));
        wf_store(tile->far, wf_select(gains & is_full, depth, wf_load(tile->far)));
        wf_store(tile->pending, wf(UNTOUCHED)), rows->touched = wi(0);
        if (mask_bits(gains &= mask_not(is_full | wi_eq(covered, wi(0)))))
            add_layer(tile, gains, covered, depth);
    }
    scratch->has_overdraw |= mask_bits(has_overdraw) != 0;
}

bool WIDE(fill_outline)(OccluderScratch *scratch, Rect pixels) {
    EdgeIndex index;
    bool fits = scratch->edges.count <= MAX_OUTLINE_EDGES;
    if (fits)
        split_edges(&scratch->edges, longest_edge(scratch->occlusion), &scratch->split);
    fits = fits && scratch->split.count <= MAX_OUTLINE_EDGES && sort_edges(scratch, pixels, &index);
    for (size_t at = 0; fits && at < scratch->edges.count; at += LANES)
        find_silhouettes(scratch, &index, at);
    for (int y = pixels.y0 & -LANES; y < pixels.y1; y += LANES) {
        int left = pixels.x0 & -TILE_WIDTH, right = (int)round_up((size_t)pixels.x1, TILE_WIDTH);
        while (left < right && skip_tile(tile_at(scratch->occlusion, left, y)))
            left += TILE_WIDTH;
        while (left < right && skip_tile(tile_at(scratch->occlusion, right - 1, y)))
            right -= TILE_WIDTH;
        if (fits && left < right)
            rasterize_band(scratch, &index, y, left, right);
        merge_band(scratch, y, left, right);
    }
    return fits;
}
