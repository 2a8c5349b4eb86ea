#include "cull/bounds.h"

#include "base/ranges.h"
#include "cull/intersect.h"
#include "math/rounding.h"
#include "math/transform.h"

#include <string.h>

#define FEWEST_GATHERED_ITEMS 16384

void bounds_layout(Bounds *bounds, Layout *layout) {
    bounds->blocks = LAYOUT_ARRAY(layout, float, bounds_block_count(bounds) * BLOCK_ITEMS * bounds->shape);
}

void bounds_set_layout(BoundsSet *set, Layout *layout) {
    bounds_layout(&set->bounds, layout);
    // Catching up with more changes than this, one by one, is slower than starting afresh.
    set->log_size = 1;
    while (set->log_size < set->bounds.count / 64)
        set->log_size *= 2;
    set->log = LAYOUT_ARRAY(layout, uint32_t, set->log_size);
}

void bounds_move_item(BoundsShape shape, double *item, const Mat4 *model) {
    Vec3 *points = (Vec3 *)item;
    if (shape == BOXES) {
        transform_box(model, &points[0], &points[1]);
    } else {
        points[0] = mat4_transform_point(model, points[0]);
        item[3] *= transform_largest_scale(model, SCALE_LEEWAY);
    }
}

void bounds_store(Bounds *bounds, size_t item, const double *values) {
    float *stored = bounds_item(bounds, item);
    bool is_known = true;
    if (bounds->shape == SPHERES) {
        double moved = 0;
        UNROLL for (size_t axis = 0; axis < 3; axis++) {
            stored[axis * BLOCK_ITEMS] = (float)values[axis];
            moved += fabs(values[axis] - (float)values[axis]);
        }
        stored[3 * BLOCK_ITEMS] = float_above(values[3] + moved);
        is_known = values[3] + moved >= 0;
    } else {
        UNROLL for (size_t axis = 0; axis < 3; axis++) {
            stored[axis * BLOCK_ITEMS] = float_below(values[axis]);
            stored[(3 + axis) * BLOCK_ITEMS] = float_above(values[3 + axis]);
            is_known &= values[axis] <= values[3 + axis];
        }
    }
    for (size_t i = 0; !is_known && i < bounds->shape; i++)
        stored[i * BLOCK_ITEMS] = NAN;
}

static float cleared_number(BoundsShape shape, size_t number) {
    return number >= 3 ? -INFINITY : shape == BOXES ? INFINITY : 0;
}

void bounds_clear(Bounds *bounds, size_t item) {
    for (size_t number = 0; number < bounds->shape; number++)
        bounds_item(bounds, item)[number * BLOCK_ITEMS] = cleared_number(bounds->shape, number);
}

void bounds_clear_blocks(Bounds *bounds, size_t first_block) {
    float block[BOXES * BLOCK_ITEMS];
    for (size_t i = 0; i < COUNT_OF(block); i++)
        block[i] = cleared_number(bounds->shape, i / BLOCK_ITEMS);
    for (size_t i = first_block; i < bounds_block_count(bounds); i++)
        memcpy(bounds_item(bounds, i * BLOCK_ITEMS), block, sizeof(float) * BLOCK_ITEMS * bounds->shape);
}

void bounds_set_item(BoundsSet *set, uint32_t item, double *values, const Mat4 *model) {
    if (bounds_inside_out(set->bounds.shape, values)) {
        bounds_clear(&set->bounds, item);
    } else {
        if (model)
            bounds_move_item(set->bounds.shape, values, model);
        bounds_store(&set->bounds, item, values);
    }
    bounds_note_change(set, item);
}

unsigned bounds_cull_exactly(const Bounds *bounds, const Frustum *frustum, size_t first, unsigned bits) {
    for (unsigned rest = bits; rest; rest &= rest - 1) {
        int lane = __builtin_ctz(rest);
        const float *item = bounds_item(bounds, first + (size_t)lane), *fourth = item + 3 * BLOCK_ITEMS;
        if (bounds_is_cleared(item) ||
            (bounds->shape == SPHERES ? plane_rejects_sphere(frustum, bounds_vec3(item), *fourth)
                                      : plane_rejects_box(frustum, bounds_vec3(item), bounds_vec3(fourth))))
            bits &= ~(1u << lane);
    }
    return bits;
}

typedef struct {
    const Bounds *bounds;
    const Frustum *frustum;
    const uint32_t *candidates;
} FrustumCullJob;

static size_t cull_range(const void *context, size_t first, size_t end, uint32_t *visible) {
    const FrustumCullJob *job = context;
    if (job->candidates)
        return DISPATCH(bounds_cull_listed)(job->bounds, job->frustum, job->candidates + first, end - first,
                                            visible);
    return DISPATCH(bounds_cull_range)(job->bounds, job->frustum, first, end, visible);
}

size_t bounds_cull(const Bounds *bounds, const Frustum *frustum, uint32_t *visible, size_t room) {
    FrustumCullJob job = {bounds, frustum, NULL};
    if (visible && room < bounds->count)
        return cull_range(&job, 0, bounds->count, visible);
    return run_in_ranges(cull_range, &job, bounds->count, FEWEST_TESTED_ITEMS, visible);
}

size_t bounds_cull_candidates(const Bounds *bounds, const Frustum *frustum, const uint32_t *candidates,
                              size_t count, uint32_t *visible) {
    return run_in_ranges(cull_range, &(FrustumCullJob){bounds, frustum, candidates}, count,
                         FEWEST_GATHERED_ITEMS, visible);
}
