// Tests a vector of spheres or boxes against a frustum. Floats settle nearly every item. One that is within
// their error of a plane is tested again in doubles, so every instruction set gives the same, exact answer.
#pragma once

#include "base/wide.h"
#include "cull/bounds.h"

#include <float.h>

// Planes are scaled down by this, so that no distance overflows.
#define PLANE_SCALE 0.125f

// A distance's error, over the item's largest coordinate. Where the sign is in doubt, its four terms add up
// to under 3 sqrt(3) times that coordinate, and each goes through at most five roundings of 2^-24.
#define DISTANCE_ERROR (0x1p-19f * PLANE_SCALE)

typedef struct {
    float normal[3], offset;
    // Where in a block to find the coordinates of the box's corner that is farthest inside, and its opposite.
    uint32_t inner[3], outer[3];
} FloatPlane;

INLINE void float_planes(FloatPlane *out, const Plane *planes, int count) {
    out[0] = (FloatPlane){0}; // read even if there are none, when it leaves each item to the exact test
    for (int i = 0; i < count; i++) {
        UNROLL for (int axis = 0; axis < 3; axis++) {
            double component = vec3_at(vec4_xyz(planes[i]), axis);
            out[i].normal[axis] = (float)(component * PLANE_SCALE);
            out[i].inner[axis] = (uint32_t)(component > 0 ? 3 + axis : axis) * BLOCK_ITEMS;
            out[i].outer[axis] = (uint32_t)(component > 0 ? axis : 3 + axis) * BLOCK_ITEMS;
        }
        out[i].offset = (float)(planes[i].w * PLANE_SCALE);
    }
}

INLINE wfloat load_number(const float *item, size_t number) {
    return wf_load(item + number * BLOCK_ITEMS);
}

// The numbers of LANES packed items, a vector for each. Reads nothing past the last item.
INLINE void load_packed(const float *items, BoundsShape shape, wfloat numbers[BOXES]) {
    wf_gather4(items, IN_ORDER, shape, numbers);
    if (shape == BOXES)
        wf_gather4(items + 2, IN_ORDER, shape, numbers + 2);
}

// The float before a finite one, other than +0.
INLINE wfloat next_below(wfloat value) {
    return (wfloat)((wuint)value - (wuint)((wint)value >> 31 | 1));
}

// As bounds_is_cleared.
INLINE unsigned cleared_lanes(const float *item) {
    return mask_bits(wf_eq(load_number(item, 3), wf(-INFINITY)) & wf_lt(wf(-INFINITY), load_number(item, 0)));
}

// Boxes around a vector of items. Around a sphere, it allows for its own rounding.
INLINE void load_boxes(const float *item, BoundsShape shape, wfloat box[BOXES]) {
    UNROLL for (size_t axis = 0; axis < 3; axis++) {
        wfloat low = load_number(item, axis);
        if (shape == BOXES) {
            box[axis] = low;
            box[3 + axis] = load_number(item, 3 + axis);
        } else {
            wfloat radius = load_number(item, 3), reach = radius + (wf_abs(low) + radius) * 0x1p-22f;
            box[axis] = low - reach;
            box[3 + axis] = low + reach;
        }
    }
}

// The numbers of up to LANES items, listed from 1. Spare lanes repeat the first. Gives the indices.
INLINE wint gather_items(const Bounds *bounds, BoundsShape shape, const uint32_t *indices, size_t count,
                         wfloat numbers[BOXES]) {
    uint32_t few[LANES];
    for (size_t lane = 0; count < LANES && lane < LANES; lane++)
        few[lane] = indices[lane < count ? lane : 0];
    wint listed = wi_load(count < LANES ? few : indices), item = listed - 1;
    wint at = (item & -BLOCK_ITEMS) * (int32_t)shape + (item & (BLOCK_ITEMS - 1));
    UNROLL for (size_t i = 0; i < shape; i++) {
        numbers[i] = wf_gather(bounds->blocks + i * BLOCK_ITEMS, at);
    }
    return listed;
}

INLINE wfloat distance_to(const FloatPlane *plane, wfloat x, wfloat y, wfloat z) {
    return wf_fma(x, wf(plane->normal[0]),
                  wf_fma(y, wf(plane->normal[1]), wf_fma(z, wf(plane->normal[2]), wf(plane->offset))));
}

INLINE wfloat corner_distance(const FloatPlane *plane, const float *box, const uint32_t corner[3]) {
    return distance_to(plane, wf_load(box + corner[0]), wf_load(box + corner[1]), wf_load(box + corner[2]));
}

// NaN or infinite if the item is, which leaves it in doubt. A cleared item's is -infinity, as is its distance
// unless that is NaN, so it is never kept.
INLINE wfloat distance_error(const float *item, BoundsShape shape) {
    wfloat x = load_number(item, 0), y = load_number(item, 1), z = load_number(item, 2),
           fourth = load_number(item, 3);
    wfloat largest = shape == SPHERES
                         ? wf_max(wf_max(wf_abs(x), wf_abs(y)), wf_abs(z)) + fourth
                         : wf_max(-wf_min(wf_min(x, y), z),
                                  wf_max(wf_max(fourth, load_number(item, 4)), load_number(item, 5)));
    return wf_fma(largest, wf(DISTANCE_ERROR), wf(FLT_MIN));
}

// Adds the chosen lanes to a list, which is NULL if it is only counted. Gives its new length.
INLINE size_t append_lanes(uint32_t *list, size_t length, wint values, unsigned bits) {
    if (list)
        wi_store(list + length, wi_compress(values, bits));
    return length + (size_t)__builtin_popcount(bits);
}

// Twice as wide as a register, so it is never passed to a function.
typedef double wdouble __attribute__((vector_size(LANES * 8)));
#define WIDEN(floats) __builtin_convertvector(floats, wdouble)
#define NARROW(doubles) __builtin_convertvector(doubles, wfloat)
typedef int64_t wlong __attribute__((vector_size(LANES * 8)));
#define WIDE_ABS(doubles) ((wdouble)((wlong)(doubles)&INT64_MAX))

// What a cull needs as it goes, and what it has found.
typedef struct {
    const Bounds *bounds;
    const Frustum *frustum;
    const FloatPlane *planes;
    uint32_t *visible; // NULL to count only
    size_t count;
} Cull;

// Each plane is loaded once for this many vectors of items: loads are what limits the speed.
#define MAX_CULL_VECTORS 4
#define BLOCK_VECTORS (BLOCK_ITEMS / LANES)

INLINE const float *vector_of_items(const float *block, BoundsShape shape, size_t vector) {
    return block + vector / BLOCK_VECTORS * BLOCK_ITEMS * shape + vector % BLOCK_VECTORS * LANES;
}

// Of a sphere's center, or of the corner of a box that is farthest inside.
INLINE wfloat item_distance(const FloatPlane *plane, const float *item, BoundsShape shape) {
    return shape == BOXES
               ? corner_distance(plane, item, plane->inner)
               : distance_to(plane, load_number(item, 0), load_number(item, 1), load_number(item, 2));
}

// Bit i is set if no single plane rejects item `first` + i, which is one of `lanes`.
INLINE unsigned visible_lanes(const Cull *cull, BoundsShape shape, const float *item, wfloat least_distance,
                              size_t first, unsigned lanes) {
    wfloat reach =
        shape == BOXES ? least_distance : wf_fma(load_number(item, 3), wf(PLANE_SCALE), least_distance);
    wfloat error = distance_error(item, shape);
    unsigned kept = mask_bits(wf_lt(error, reach)) & lanes, certain = mask_bits(wf_lt(error, wf_abs(reach)));
    if (__builtin_expect(certain == ALL_LANES, 1))
        return kept;
    unsigned doubtful = ~certain & ~cleared_lanes(item) & lanes;
    return doubtful ? kept | bounds_cull_exactly(cull->bounds, cull->frustum, first, doubtful) : kept;
}

// Culls `count` items from `first`, which starts a block. They fill at most `vectors`, a constant. An item is
// listed as its entry in `indices` or, if that is NULL, as its position counted from 1.
INLINE void cull_vectors(Cull *cull, BoundsShape shape, size_t first, size_t count, size_t vectors,
                         const uint32_t *indices) {
    const float *block = cull->bounds->blocks + first * shape;
    wfloat least[MAX_CULL_VECTORS];
    UNROLL for (size_t v = 0; v < vectors; v++) {
        least[v] = item_distance(cull->planes, vector_of_items(block, shape, v), shape);
    }
    for (int i = 1; i < cull->frustum->count; i++) {
        UNROLL for (size_t v = 0; v < vectors; v++) {
            least[v] =
                wf_min(least[v], item_distance(&cull->planes[i], vector_of_items(block, shape, v), shape));
        }
    }
    UNROLL for (size_t v = 0; v < vectors; v++) {
        size_t start = first + v * LANES;
        if (v * LANES >= count)
            break;
        unsigned bits = visible_lanes(cull, shape, vector_of_items(block, shape, v), least[v], start,
                                      first_lanes(count - v * LANES));
        wint names = indices ? wi_load(indices + start) : wi_lanes() + (int32_t)(start + 1);
        cull->count = append_lanes(cull->visible, cull->count, names, bits);
    }
}

INLINE void cull_block(Cull *cull, BoundsShape shape, size_t first, const uint32_t *indices) {
    cull_vectors(cull, shape, first, MIN(BLOCK_ITEMS, cull->bounds->count - first), BLOCK_VECTORS, indices);
}
