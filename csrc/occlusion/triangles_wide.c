// Draws a set of triangles. They only lower the pending depth of each subtile that they touch. Which pixels
// they cover is left to their outline: the edges that no two of them share.
#include "occlusion/render_wide.h"

#define MAX_POLYGON (2 * (3 + 6 + MAX_OCCLUDER_PLANES)) // rounding can dent it
#define CLIP_OVERLAPS 2  // a triangle that reaches no farther out of its slab is not clipped
#define FRESH_EDGES 1024 // wait before those that have found their neighbors are dropped

// The edges within a clipped triangle's fan link to a spare bit of word 0, taken as set for both windings.
#define FAN_LINK 1
#define FAN_BITS (1u << FAN_LINK | 1u << (FAN_LINK + WORD_TRIANGLES))

// Columns, rows and depths.
typedef struct {
    wfloat corners[3][3], low[3], high[3];
} WideTriangle;

typedef struct {
    OccluderScratch *scratch;
    const PlacedSlab *placed;
    unsigned windings, met_windings;
    float low[3], high[3]; // a box well around the slab, to which triangles are clipped
    wfloat low_drawn[2], high_drawn[2];
} TriangleSet;

INLINE void bound_triangles(WideTriangle *t) {
    UNROLL for (int k = 0; k < 3; k++) {
        t->low[k] = wf_min(wf_min(t->corners[0][k], t->corners[1][k]), t->corners[2][k]);
        t->high[k] = wf_max(wf_max(t->corners[0][k], t->corners[1][k]), t->corners[2][k]);
    }
}

// Twice the area, positive if the corners run clockwise.
INLINE wfloat signed_area(const wfloat v[3][3]) {
    return (v[1][0] - v[0][0]) * (v[2][1] - v[0][1]) - (v[1][1] - v[0][1]) * (v[2][0] - v[0][0]);
}

// How much a linear function can change within a subtile, from its middle.
INLINE wfloat subtile_reach(wfloat x, wfloat y) {
    return wf_abs(x) * (SUBTILE_WIDTH / 2.0f + MARGIN) + wf_abs(y) * (SUBTILE_HEIGHT / 2.0f + MARGIN);
}

// Conservative rasterization, as in Akenine-Möller and Aila, "Conservative and Tiled Rasterization Using a
// Modified Triangle Set-Up", 2005. The three edges and the depth are functions of the way from the first
// corner.
INLINE void lower_under_planes(const Occlusion *occlusion, const WideTriangle *t, const wint first[2],
                               const wint last[2], unsigned lanes) {
    const wfloat(*v)[3] = t->corners;
    wfloat area = wf_abs(signed_area(v)), sign = wf_select(wf_lt(signed_area(v), wf(0)), wf(-1), wf(1));
    wfloat per_x[4], per_y[4], constant[4];
    UNROLL for (int k = 0; k < 3; k++) {
        per_x[k] = (v[k][1] - v[(k + 1) % 3][1]) * sign, per_y[k] = (v[(k + 1) % 3][0] - v[k][0]) * sign;
        constant[k] = subtile_reach(per_x[k], per_y[k]) + (k == 1 ? area : wf(0));
    }
    wfloat rise1 = (v[1][2] - v[0][2]) / area, rise2 = (v[2][2] - v[0][2]) / area;
    wfloat extent = (t->high[0] - t->low[0] + SUBTILE_WIDTH) * (t->high[1] - t->low[1] + SUBTILE_HEIGHT);
    wfloat rounding = (wf_abs(rise1) + wf_abs(rise2)) * extent * 0x1p-20f;
    per_x[3] = per_x[2] * rise1 + per_x[0] * rise2, per_y[3] = per_y[2] * rise1 + per_y[0] * rise2;
    constant[3] = v[0][2] - subtile_reach(per_x[3], per_y[3]) - rounding;
    wfloat left = wf_from_int(first[0] & -SUBTILE_WIDTH), right = wf_from_int(last[0] | (SUBTILE_WIDTH - 1));
    wfloat top = wf_from_int(first[1] & -SUBTILE_HEIGHT),
           bottom = wf_from_int(last[1] | (SUBTILE_HEIGHT - 1));
    for (; lanes; lanes &= lanes - 1) {
        int i = __builtin_ctz(lanes), x0 = first[0][i] & -TILE_WIDTH;
        for (int y = first[1][i] & -LANES; y <= last[1][i]; y += LANES) {
            wfloat xs = subtile_x(x0), ys = subtile_y(y), starts[4], values[4];
            wmask is_row = wf_lt(wf(top[i]), ys) & wf_lt(ys, wf(bottom[i]));
            UNROLL for (int k = 0; k < 4; k++) {
                starts[k] = (ys - v[0][1][i]) * per_y[k][i] + constant[k][i];
            }
            DepthTile *tile = tile_at(occlusion, x0, y);
            for (int x = x0; x <= last[0][i]; x += TILE_WIDTH, xs += TILE_WIDTH, tile++) {
                UNROLL for (int k = 0; k < 4; k++) {
                    values[k] = (xs - v[0][0][i]) * per_x[k][i] + starts[k];
                }
                wmask touches = is_row & wf_lt(wf(left[i]), xs) & wf_lt(xs, wf(right[i])) &
                                wf_le(wf(0), wf_min(wf_min(values[0], values[1]), values[2]));
                wfloat before = wf_load(tile->pending), depth = wf_max(values[3], wf(t->low[2][i]));
                wf_store(tile->pending, wf_select(touches, wf_min(before, depth), before));
            }
        }
    }
}

INLINE void lower_pending_depths(TriangleSet *set, const WideTriangle *t, unsigned lanes) {
    const Occlusion *occlusion = set->scratch->occlusion;
    Rect strip = set->scratch->strip;
    UNROLL for (int k = 0; k < 2; k++) {
        set->low_drawn[k] =
            wf_select(mask_from_bits(lanes), wf_min(t->low[k], set->low_drawn[k]), set->low_drawn[k]);
        set->high_drawn[k] =
            wf_select(mask_from_bits(lanes), wf_max(t->high[k], set->high_drawn[k]), set->high_drawn[k]);
    }
    const wint first[2] = {first_pixel(t->low[0], strip.x0, strip.x1), first_pixel(t->low[1], 0, strip.y1)};
    const wint last[2] = {end_pixel(t->high[0], strip.x0, strip.x1) - 1,
                          end_pixel(t->high[1], 0, strip.y1) - 1};
    lanes &= ~mask_bits(wi_lt(last[0], first[0]) | wi_lt(last[1], first[1]));
    // A triangle within 2x2 subtiles simply gives them its farthest depth.
    unsigned small =
        lanes & mask_bits(wi_lt(cell_of(last[0], SUBTILE_WIDTH) - cell_of(first[0], SUBTILE_WIDTH), wi(2)) &
                          wi_lt(cell_of(last[1], SUBTILE_HEIGHT) - cell_of(first[1], SUBTILE_HEIGHT), wi(2)));
    if (lanes != small)
        lower_under_planes(occlusion, t, first, last, lanes & ~small);
    wint subtiles[4];
    UNROLL for (int k = 0; k < 4; k++) {
        subtiles[k] = subtile_index(occlusion, k % 2 ? last[0] : first[0], k / 2 ? last[1] : first[1]);
    }
    for (float *pending = (float *)occlusion->tiles + SUBTILES; small; small &= small - 1) {
        int lane = __builtin_ctz(small);
        float before[4];
        UNROLL for (int k = 0; k < 4; k++) {
            before[k] = pending[subtiles[k][lane]];
        }
        UNROLL for (int k = 0; k < 4; k++) {
            pending[subtiles[k][lane]] = MIN(before[k], t->low[2][lane]);
        }
    }
}

// The word that a link's bit is in: see occluder.h.
INLINE wint word_of_link(wint link) {
    return link >> 5;
}

// Each edge waits with the inside on its right, and with its link in the place of its sign. `word` and `bits`
// say which of the neighbors are already known to be drawn.
INLINE void add_triangles(TriangleSet *set, const WideTriangle *t, const wint links[3], unsigned lanes,
                          wmask is_clockwise, int32_t word, uint32_t bits) {
    UNROLL for (int k = 0; k < 3; k++) {
        const wfloat *from = t->corners[k], *to = t->corners[(k + 1) % 3];
        wint link = wi_select(is_clockwise, links[k], links[k] ^ WORD_TRIANGLES);
        wmask is_shared = wi_eq(word_of_link(link), wi(word)) & has_bit(wi((int32_t)bits), link);
        const wfloat fields[EDGE_FIELDS] = {
            wf_select(is_clockwise, from[0], to[0]), wf_select(is_clockwise, from[1], to[1]),
            wf_select(is_clockwise, to[0], from[0]), wf_select(is_clockwise, to[1], from[1]), (wfloat)link};
        append_edges(&set->scratch->edges, fields, lanes & ~mask_bits(is_shared));
    }
    lower_pending_depths(set, t, lanes);
}

static void drop_shared_edges(OccluderScratch *scratch) {
    EdgeList kept = scratch->edges;
    if (kept.count > MAX_OUTLINE_EDGES)
        return;
    kept.count = 0;
    for (size_t at = 0; at < scratch->edges.count; at += LANES) {
        wfloat fields[EDGE_FIELDS];
        load_edges(&kept, at, fields);
        wmask is_edge = mask_from_bits(first_lanes(scratch->edges.count - at));
        wint links = wi_select(is_edge, (wint)fields[EDGE_SIGN], wi(0));
        wmask is_shared = has_bit(wi_gather(scratch->drawn, word_of_link(links)), links);
        append_edges(&kept, fields, mask_bits(is_edge & mask_not(is_shared)));
    }
    scratch->edges.count = kept.count;
}

typedef struct {
    Vec4 position;
    uint32_t link; // across the edge to the next corner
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
            to[kept].position = vec4_lerp(from[in].position, from[out].position, share);
            to[kept++].link = in == k ? 0 : from[k].link;
        }
    }
    *corners = to, *spare = from;
    return kept;
}

// Draws what is left of a triangle as a fan. Returns the way that it is wound, or 0.
static unsigned draw_clipped_triangle(TriangleSet *set, size_t triangle) {
    const PlacedSlab *placed = set->placed;
    PolygonCorner lists[2][MAX_POLYGON], *corners = lists[0], *spare = lists[1];
    int count = 3;
    for (int k = 0; k < 3; k++) {
        float *const *rows = placed->occluder->corners[k];
        corners[k] = (PolygonCorner){{rows[0][triangle], rows[1][triangle], rows[2][triangle], 1},
                                     placed->occluder->links[k][triangle]};
    }
    for (int k = 0; k < placed->plane_count; k++)
        count = clip_to_plane(&corners, &spare, count, placed->planes[k]);
    for (int k = 0; k < count; k++)
        corners[k].position = mat4_mul_vec4(&placed->to_screen, corners[k].position);
    // Depth comes first, to leave nothing behind the eye. Lying just outside the box, they cut no whole
    // triangle.
    for (int k = 2; k >= 0; k--) {
        double low = set->low[k] - fabsf(set->low[k]) * 0x1p-20,
               high = set->high[k] + fabsf(set->high[k]) * 0x1p-20;
        count = clip_to_plane(&corners, &spare, count, (Plane){-(k == 0), -(k == 1), -(k == 2), high});
        count = clip_to_plane(&corners, &spare, count, (Plane){k == 0, k == 1, k == 2, -low});
    }
    float screen[3][MAX_POLYGON + LANES], *x = screen[0], *y = screen[1];
    uint32_t links[MAX_POLYGON + LANES];
    double area = 0;
    for (int k = 0; k < count; k++) {
        float inverse_w = 1 / (float)corners[k].position.w;
        UNROLL for (int axis = 0; axis < 3; axis++) {
            wf_store(screen[axis] + k, wf((float)vec3_at(vec4_xyz(corners[k].position), axis) * inverse_w));
        }
        wi_store(links + k, wi((int32_t)corners[k].link));
        if (!(fabsf(x[k]) + fabsf(y[k]) + fabsf(screen[2][k]) < 4 * MAX_OCCLUSION_SIZE && inverse_w > 0))
            return 0;
        area += k < 2 ? 0
                      : ((double)x[k - 1] - x[0]) * ((double)y[k] - y[0]) -
                            ((double)y[k - 1] - y[0]) * ((double)x[k] - x[0]);
    }
    unsigned winding = area > 0 ? CLOCKWISE : area < 0 ? COUNTERCLOCKWISE : 0;
    for (int at = 1; winding & set->windings && at + 1 < count; at += LANES) {
        WideTriangle fan;
        UNROLL for (int k = 0; k < 9; k++) {
            fan.corners[k / 3][k % 3] = k < 3 ? wf(screen[k][0]) : wf_load(screen[k % 3] + at + k / 6);
        }
        bound_triangles(&fan);
        wint second = wi_lanes() + at, within = wi(FAN_LINK);
        const wint fan_links[3] = {
            wi_select(wi_eq(second, wi(1)), wi((int32_t)links[0]), within), wi_load(links + at),
            wi_select(wi_eq(second, wi(count - 2)), wi((int32_t)links[count - 1]), within)};
        add_triangles(set, &fan, fan_links, first_lanes((size_t)(count - 1 - at)),
                      mask_from_bits(area > 0 ? ALL_LANES : 0), 0, FAN_BITS);
    }
    return winding;
}

// A vector of the piece's triangles.
INLINE void draw_triangles(TriangleSet *set, uint32_t first) {
    const PlacedSlab *placed = set->placed;
    size_t start = placed->piece->first + first;
    WideTriangle t;
    wint links[3];
    unsigned is_whole = ALL_LANES, is_ahead = ALL_LANES, is_behind = ALL_LANES;
    UNROLL for (int k = 0; k < 3; k++) {
        float *const *rows = placed->occluder->corners[k];
        const wfloat position[3] = {wf_load(rows[0] + start), wf_load(rows[1] + start),
                                    wf_load(rows[2] + start)};
        wfloat w = apply_row(mat4_row(&placed->to_screen, SCREEN_W), position), inverse_w = 1 / w;
        UNROLL for (int axis = 0; axis < 3; axis++) {
            t.corners[k][axis] = apply_row(mat4_row(&placed->to_screen, axis), position) * inverse_w;
        }
        is_ahead &= mask_bits(wf_lt(wf(0), w)), is_behind &= ~mask_bits(wf_lt(wf(0), w));
        for (int plane = 0; plane < placed->plane_count; plane++)
            is_whole &= mask_bits(wf_lt(wf(0), apply_row(placed->planes[plane], position)));
        links[k] = wi_load(placed->occluder->links[k] + start);
    }
    bound_triangles(&t);
    const Slab *slab = placed->slab;
    wmask reaches =
        wf_le(t.low[2], wf(slab->near + slab->overlap)) & wf_le(wf(slab->far - slab->overlap), t.high[2]);
    UNROLL for (int k = 0; k < 3; k++) {
        reaches &= wf_le(t.low[k], wf(set->high[k])) & wf_le(wf(set->low[k]), t.high[k]);
        is_whole &=
            is_ahead & mask_bits(wf_le(wf(set->low[k]), t.low[k]) & wf_le(t.high[k], wf(set->high[k])));
    }
    unsigned lanes =
        first_lanes(placed->piece->count - first) & ~is_behind & (~is_ahead | mask_bits(reaches));
    wfloat area = signed_area(t.corners);
    unsigned clockwise = lanes & mask_bits(wf_lt(wf(0), area)),
             counter = lanes & mask_bits(wf_lt(area, wf(0)));
    set->met_windings |= (clockwise ? CLOCKWISE : 0) | (counter ? COUNTERCLOCKWISE : 0);
    lanes &= ~is_ahead | (set->windings & CLOCKWISE ? clockwise : 0) |
             (set->windings & COUNTERCLOCKWISE ? counter : 0);
    is_whole &= lanes;
    uint32_t word = first / WORD_TRIANGLES + 1, shift = first % WORD_TRIANGLES,
             *drawn = set->scratch->drawn + word;
    *drawn |= ((is_whole & clockwise) | (is_whole & counter) << WORD_TRIANGLES) << shift;
    if (is_whole)
        add_triangles(set, &t, links, is_whole, mask_from_bits(clockwise), (int32_t)word, *drawn);
    for (lanes &= ~is_whole; lanes; lanes &= lanes - 1) {
        unsigned lane = (unsigned)__builtin_ctz(lanes), winding = draw_clipped_triangle(set, start + lane);
        set->met_windings |= winding;
        if (winding & set->windings)
            *drawn |= 1u << (shift + lane + (winding == CLOCKWISE ? 0 : WORD_TRIANGLES));
    }
}

INLINE void prefetch_batch(const Occluder *occluder, size_t first) {
    UNROLL for (int k = 0; k < 12; k++) {
        const uint32_t *row =
            k < 9 ? (const uint32_t *)occluder->corners[k / 3][k % 3] : occluder->links[k - 9];
        UNROLL for (size_t at = 0; at <= BATCH_TRIANGLES; at += ALIGNMENT / sizeof *row) {
            __builtin_prefetch(row + first + at);
        }
    }
}

// NOLINTNEXTLINE(misc-no-recursion): the count halves
unsigned WIDE(draw_batches)(OccluderScratch *scratch, const PlacedSlab *placed, const uint32_t *batches,
                            size_t count, unsigned windings) {
    const Slab *slab = placed->slab;
    Rect strip = scratch->strip;
    float guard = 2 * longest_edge(scratch->occlusion), overlap = CLIP_OVERLAPS * slab->overlap;
    TriangleSet set = {
        scratch,
        placed,
        windings,
        0,
        {(float)strip.x0 - guard, -guard, MAX(slab->far - overlap, 0)},
        {(float)strip.x1 + guard, (float)strip.y1 + guard, MIN(slab->near + overlap, 1 - DEPTH_SLACK)},
        {wf(INFINITY), wf(INFINITY)},
        {wf(-INFINITY), wf(-INFINITY)}};
    scratch->edges.count = 0;
    for (size_t k = 0, settled = 0; k < count; k++) {
        prefetch_batch(placed->occluder,
                       placed->piece->first + batches[MIN(k + 2, count - 1)] * BATCH_TRIANGLES);
        uint32_t first = batches[k] * BATCH_TRIANGLES;
        for (uint32_t at = first; at < MIN(first + BATCH_TRIANGLES, placed->piece->count); at += LANES)
            draw_triangles(&set, at);
        if (scratch->edges.count > 2 * settled + FRESH_EDGES || k == count - 1)
            drop_shared_edges(scratch), settled = scratch->edges.count;
    }
    for (size_t k = 0; k < count; k++)
        memset(scratch->drawn + 1 + batches[k] * BATCH_WORDS, 0, BATCH_WORDS * sizeof(uint32_t));
    Rect pixels = {first_pixel(wf_least(set.low_drawn[0]), strip.x0, strip.x1)[0],
                   first_pixel(wf_least(set.low_drawn[1]), 0, strip.y1)[0],
                   end_pixel(wf_greatest(set.high_drawn[0]), strip.x0, strip.x1)[0],
                   end_pixel(wf_greatest(set.high_drawn[1]), 0, strip.y1)[0]};
    if (!rect_is_empty(pixels) && !WIDE(fill_outline)(scratch, pixels) && count > 1) {
        WIDE(draw_batches)(scratch, placed, batches, count / 2, windings);
        WIDE(draw_batches)(scratch, placed, batches + count / 2, count - count / 2, windings);
    }
    return set.met_windings;
}
