// Distances are summed in doubles, so that they stay precise far from the origin.
#include "cull/bounds_wide.h"
#include "cull/depth.h"

// The row's value at each item's center.
INLINE wfloat at_centers(Vec4 row, BoundsShape shape, const wfloat numbers[BOXES]) {
    wdouble sum = row.w - (wdouble){0};
    UNROLL for (int axis = 0; axis < 3; axis++) {
        double factor = vec3_at(vec4_xyz(row), axis);
        sum += shape == BOXES ? (WIDEN(numbers[axis]) + WIDEN(numbers[3 + axis])) * (factor / 2)
                              : WIDEN(numbers[axis]) * factor;
    }
    return NARROW(sum);
}

INLINE wmask are_cleared(const wfloat numbers[BOXES]) {
    return wf_eq(numbers[3], wf(-INFINITY));
}

// Flips all but the sign of a negative float, so that the integers' order is the floats' order.
INLINE wint ordered_bits(wfloat value) {
    return (wint)value ^ ((wint)value >> 31 & INT32_MAX);
}

INLINE void find_keys(SeenItems items, BoundsShape shape, size_t first, size_t end, uint32_t *keys) {
    Vec4 row = projection_distance_row(items.camera);
    for (; first < end; first += LANES) {
        wfloat numbers[BOXES];
        gather_items(items.bounds, shape, items.indices + first, end - first, numbers);
        wfloat distance = wf_min(at_centers(row, shape, numbers) + 0, wf(INFINITY));
        wi_store(keys + first, ordered_bits(wf_select(are_cleared(numbers), wf(INFINITY), distance)));
    }
}

void WIDE(depth_keys)(const SeenItems *items, size_t first, size_t end, uint32_t *keys) {
    if (items->bounds->shape == SPHERES)
        find_keys(*items, SPHERES, first, end, keys);
    else
        find_keys(*items, BOXES, first, end, keys);
}

unsigned WIDE(depth_pair_keys)(const uint32_t *keys, const uint32_t *indices, size_t count, uint64_t *pairs) {
    wint lows = wi(INT32_MAX), highs = wi(INT32_MIN);
    for (size_t i = 0; i < count; i += LANES) {
        lows = wi_min(lows, wi_load(keys + i));
        highs = wi_max(highs, wi_load(keys + i));
    }
    int32_t least = INT32_MAX, greatest = INT32_MIN;
    for (int lane = 0; lane < LANES; lane++) {
        least = MIN(least, lows[lane]);
        greatest = MAX(greatest, highs[lane]);
    }
    for (size_t i = 0; i < count; i++)
        pairs[i] = (uint64_t)(keys[i] - (uint32_t)least) << 32 | indices[i];
    return 32 - (unsigned)__builtin_clz(((uint32_t)greatest - (uint32_t)least) | 1);
}

INLINE void find_sizes(SeenItems items, BoundsShape shape, double height, size_t first, size_t end,
                       float *sizes) {
    // The part of the y row along the axis only shifts an off-axis picture.
    Vec3 ahead = vec4_xyz(items.camera->w), up = vec4_xyz(items.camera->y), axis = vec3_normalize(ahead);
    float pixels = (float)(height * vec3_length(vec3_sub(up, vec3_scale(axis, vec3_dot(up, axis)))));
    float w_per_unit = (float)vec3_length(ahead);
    for (; first < end; first += LANES) {
        wfloat numbers[BOXES];
        gather_items(items.bounds, shape, items.indices + first, end - first, numbers);
        wfloat radius = numbers[3], w = at_centers(items.camera->w, shape, numbers);
        if (shape == BOXES) {
            wfloat x = numbers[3] - numbers[0], y = numbers[4] - numbers[1], z = numbers[5] - numbers[2];
            radius = wf_sqrt(x * x + y * y + z * z) * 0.5f;
        }
        wfloat reach = radius * w_per_unit,
               size = wf_select(wf_lt(reach, w), radius * pixels / w, wf(INFINITY));
        wf_store(sizes + first, wf_select(wf_lt(w, -reach) | are_cleared(numbers), wf(0), size));
    }
}

void WIDE(screen_sizes_range)(const SeenItems *items, double height, size_t first, size_t end, float *sizes) {
    if (items->bounds->shape == SPHERES)
        find_sizes(*items, SPHERES, height, first, end, sizes);
    else
        find_sizes(*items, BOXES, height, first, end, sizes);
}
