// Orders items by their distance along a camera's axis, and finds their sizes in its picture.
#pragma once

#include "cull/bounds.h"

// Items of a set, counted from 1, as a camera sees them.
typedef struct {
    const Bounds *bounds;
    const uint32_t *indices;
    size_t count;
    const Projection *camera;
} SeenItems;

#define MAX_SORT_TASKS 16
#define MAX_DIGIT_BITS 11

typedef struct {
    uint32_t *keys;
    uint64_t *pairs[2];
    uint32_t (*tallies)[1 << MAX_DIGIT_BITS]; // of each task
} DepthSort;

void depth_sort_layout(DepthSort *sort, Layout *layout, size_t count);

// Near to far, keeping the order of ties. Items with no center come last. `sorted` may be the indices.
void depth_sort(const DepthSort *sort, const SeenItems *items, uint32_t *sorted);

// In pixels, for a picture of that height. `sizes` may be written one vector past its end.
void screen_sizes(const SeenItems *items, double height, float *sizes);

// The steps, for items `first` to `end` - 1. As signed integers, keys are in the order of the distances.
KERNEL(void, depth_keys, const SeenItems *items, size_t first, size_t end, uint32_t *keys);
KERNEL(void, screen_sizes_range, const SeenItems *items, double height, size_t first, size_t end,
       float *sizes);

// Puts each key, less the least, above its index, and gives the number of bits that the keys then need. It
// reads the keys to the end of their last vector, which depth_keys has filled.
KERNEL(unsigned, depth_pair_keys, const uint32_t *keys, const uint32_t *indices, size_t count,
       uint64_t *pairs);
