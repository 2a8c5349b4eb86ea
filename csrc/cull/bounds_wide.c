#include "cull/bounds_wide.h"
#include "base/reduce_wide.h"

INLINE size_t check_blocks(BoundsShape shape, const float *items, size_t block_count) {
    for (size_t first = 0; first < block_count * BLOCK_ITEMS; first += LANES) {
        wfloat n[BOXES];
        load_packed(items + first * shape, shape, n);
        if (mask_bits(shape == SPHERES ? wf_lt(n[3], wf(0))
                                       : wf_lt(n[3], n[0]) | wf_lt(n[4], n[1]) | wf_lt(n[5], n[2])))
            return first / BLOCK_ITEMS;
    }
    return block_count;
}

size_t WIDE(bounds_check_blocks)(BoundsShape shape, const float *items, size_t block_count) {
    return shape == SPHERES ? check_blocks(SPHERES, items, block_count)
                            : check_blocks(BOXES, items, block_count);
}

INLINE void store_blocks(float *blocks, BoundsShape shape, const float *items, size_t block_count) {
    for (size_t start = 0; start < block_count * BLOCK_ITEMS * shape; start += (size_t)BLOCK_ITEMS * shape) {
        wfloat parts[BLOCK_ITEMS / LANES][BOXES];
        UNROLL for (size_t part = 0; part < BLOCK_ITEMS / LANES; part++) {
            load_packed(items + start + part * LANES * shape, shape, parts[part]);
        }
        UNROLL for (size_t part = 0; part < BLOCK_ITEMS / LANES; part++) {
            const wfloat *n = parts[part];
            wmask is_known = wf_eq(n[0], n[0]);
            UNROLL for (size_t i = 1; i < shape; i++) {
                is_known &= wf_eq(n[i], n[i]);
            }
            UNROLL for (size_t i = 0; i < shape; i++) {
                wf_store(blocks + start + i * BLOCK_ITEMS + part * LANES, wf_select(is_known, n[i], wf(NAN)));
            }
        }
    }
}

void WIDE(bounds_store_blocks)(Bounds *bounds, const float *items, size_t block_count) {
    if (bounds->shape == SPHERES)
        store_blocks(bounds->blocks, SPHERES, items, block_count);
    else
        store_blocks(bounds->blocks, BOXES, items, block_count);
}

size_t WIDE(bounds_list_in_use)(const Bounds *bounds, uint32_t *list) {
    size_t count = 0;
    for (size_t first = 0; first < bounds->count; first += LANES)
        count = append_lanes(list, count, wi_lanes() + (int32_t)(first + 1),
                             ~cleared_lanes(bounds_item(bounds, first)) & ALL_LANES);
    return count;
}

// a + b, or the next float below that if the sum was rounded up. Knuth's two-sum finds the rounding.
INLINE wfloat sum_below(wfloat a, wfloat b) {
    wfloat sum = a + b, from_b = sum - a, missing = (a - (sum - from_b)) + (b - from_b);
    return wf_select(wf_lt(missing, wf(0)), next_below(sum), sum);
}

INLINE void extend(const Bounds *bounds, BoundsShape shape, wfloat least[BOXES]) {
    for (size_t first = 0; first < bounds->count; first += LANES) {
        const float *item = bounds_item(bounds, first);
        UNROLL for (size_t i = 0; i < BOXES; i++) {
            wfloat number = load_number(item, shape == BOXES ? i : i % 3);
            number = i < 3 ? number : -number;
            least[i] = wf_min(shape == BOXES ? number : sum_below(number, -load_number(item, 3)), least[i]);
        }
    }
}

Extent WIDE(bounds_extent)(const Bounds *bounds) {
    wfloat least[BOXES]; // the max is negated
    UNROLL for (size_t i = 0; i < BOXES; i++) {
        least[i] = wf(INFINITY);
    }
    if (bounds->shape == SPHERES)
        extend(bounds, SPHERES, least);
    else
        extend(bounds, BOXES, least);
    return (Extent){{wf_least(least[0])[0], wf_least(least[1])[0], wf_least(least[2])[0]},
                    {-wf_least(least[3])[0], -wf_least(least[4])[0], -wf_least(least[5])[0]}};
}

// How many floats ahead to fetch. The processor's own prefetching stops at each page's end.
#define FETCH_AHEAD 768
#define LINE_FLOATS (ALIGNMENT / sizeof(float))

INLINE size_t cull_range(Cull cull, BoundsShape shape, size_t first, size_t end) {
    const size_t step = (size_t)MAX_CULL_VECTORS * LANES;
    for (; first + step <= end; first += step) {
        UNROLL for (size_t ahead = FETCH_AHEAD; ahead < FETCH_AHEAD + step * shape; ahead += LINE_FLOATS) {
            __builtin_prefetch(cull.bounds->blocks + first * shape + ahead);
        }
        cull_vectors(&cull, shape, first, step, MAX_CULL_VECTORS, NULL);
    }
    for (; first < end; first += BLOCK_ITEMS)
        cull_block(&cull, shape, first, NULL);
    return cull.count;
}

size_t WIDE(bounds_cull_range)(const Bounds *bounds, const Frustum *frustum, size_t first, size_t end,
                               uint32_t *visible) {
    FloatPlane planes[MAX_FRUSTUM_PLANES];
    float_planes(planes, frustum->planes, frustum->count);
    Cull cull = {bounds, frustum, planes, visible, 0};
    return bounds->shape == SPHERES ? cull_range(cull, SPHERES, first, end)
                                    : cull_range(cull, BOXES, first, end);
}

// Copies each block's worth of candidates into a set of its own, and culls that.
INLINE size_t cull_listed(Cull cull, BoundsShape shape, const uint32_t *candidates, size_t count) {
    _Alignas(ALIGNMENT) float block[BOXES * BLOCK_ITEMS] = {0};
    uint32_t names[BLOCK_ITEMS] = {0};
    const Bounds *source = cull.bounds;
    Bounds chosen = {shape, 0, block};
    cull.bounds = &chosen;
    for (size_t first = 0; first < count; first += BLOCK_ITEMS) {
        chosen.count = (uint32_t)MIN(count - first, BLOCK_ITEMS);
        for (size_t lane = 0; lane < chosen.count; lane += LANES) {
            wfloat numbers[BOXES];
            wi_store(names + lane,
                     gather_items(source, shape, candidates + first + lane, chosen.count - lane, numbers));
            UNROLL for (size_t i = 0; i < shape; i++) {
                wf_store(block + i * BLOCK_ITEMS + lane, numbers[i]);
            }
        }
        cull_block(&cull, shape, 0, names);
    }
    return cull.count;
}

size_t WIDE(bounds_cull_listed)(const Bounds *bounds, const Frustum *frustum, const uint32_t *candidates,
                                size_t count, uint32_t *visible) {
    FloatPlane planes[MAX_FRUSTUM_PLANES];
    float_planes(planes, frustum->planes, frustum->count);
    Cull cull = {bounds, frustum, planes, visible, 0};
    return bounds->shape == SPHERES ? cull_listed(cull, SPHERES, candidates, count)
                                    : cull_listed(cull, BOXES, candidates, count);
}
