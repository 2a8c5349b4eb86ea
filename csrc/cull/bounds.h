// Sets of spheres or boxes, laid out for SIMD, and their culling.
#pragma once

#include "base/cpu.h"
#include "base/layout.h"
#include "cull/frustum.h"
#include "math/extent.h"

#define MAX_BOUNDS_COUNT (1 << 27)

// Items lie in blocks. A block holds the first number of each of its items, then the second, and so on.
#define BLOCK_ITEMS MAX_LANES

// A thread takes at least this many items to test. Fewer are done before it has woken.
#define FEWEST_TESTED_ITEMS 131072

// The value is the count of an item's numbers: x, y, z, radius, or min x, y, z, max x, y, z.
typedef enum { SPHERES = 4, BOXES = 6 } BoundsShape;

// No radius is negative and no min is above its max, except in a cleared item: that is a sphere of radius
// -infinity at the origin, or the box from +infinity to -infinity. An item with one NaN is all NaN.
typedef struct {
    BoundsShape shape;
    uint32_t count;
    float *blocks;
} Bounds;

// A set that remembers its latest changes, so that whatever follows it can catch up cheaply.
typedef struct {
    Bounds bounds;
    uint64_t version;  // grows by 1 when one item changes, and by more than log_size when all do
    uint32_t log_size; // a power of two
    uint32_t *log;     // log[v % log_size] is the item whose change ended version v
} BoundsSet;

static inline size_t bounds_block_count(const Bounds *bounds) {
    return divide_up(bounds->count, BLOCK_ITEMS);
}

// The item's first number. Each next one is BLOCK_ITEMS floats further on.
static inline float *bounds_item(const Bounds *bounds, size_t item) {
    return bounds->blocks + item / BLOCK_ITEMS * BLOCK_ITEMS * bounds->shape + item % BLOCK_ITEMS;
}

// Three numbers of an item, starting at that address.
static inline Vec3 bounds_vec3(const float *first) {
    return (Vec3){first[0], first[BLOCK_ITEMS], first[2 * BLOCK_ITEMS]};
}

// The fourth number is a radius, or the max of x, which is otherwise -infinity only if the min is too.
static inline bool bounds_is_cleared(const float *item) {
    return item[3 * BLOCK_ITEMS] == -INFINITY && item[0] > -INFINITY;
}

// Both need the shape and the count set.
void bounds_layout(Bounds *bounds, Layout *layout);
void bounds_set_layout(BoundsSet *set, Layout *layout);

// Whether an item has a negative radius, or a min above its max.
static inline bool bounds_inside_out(BoundsShape shape, const double *item) {
    return shape == SPHERES ? item[3] < 0 : item[0] > item[3] || item[1] > item[4] || item[2] > item[5];
}

#define SCALE_LEEWAY 1e-6 // takes in the shear of a rotation that has been rounded to floats

// Replaces an item with the bounds of its image under an affine matrix.
void bounds_move_item(BoundsShape shape, double *item, const Mat4 *model);

// Rounds outwards, so that the floats hold all that the doubles did.
void bounds_store(Bounds *bounds, size_t item, const double *values);

void bounds_clear(Bounds *bounds, size_t item);

// Clears every lane of the blocks from `first_block` on. A set's spare lanes stay cleared.
void bounds_clear_blocks(Bounds *bounds, size_t first_block);

static inline void bounds_note_change(BoundsSet *set, uint32_t item) {
    set->log[set->version++ & (set->log_size - 1)] = item;
}

// Stores an item, moved by `model` unless that is NULL, and notes the change. One that is inside out is
// cleared.
void bounds_set_item(BoundsSet *set, uint32_t item, double *values, const Mat4 *model);

static inline void bounds_note_all_changed(BoundsSet *set) {
    set->version += (uint64_t)set->log_size + 1;
}

// These two take whole blocks of packed items. The first gives the number of leading blocks that hold no item
// that is inside out. The second stores the items; they may lie in the blocks themselves.
KERNEL(size_t, bounds_check_blocks, BoundsShape shape, const float *items, size_t block_count);
KERNEL(void, bounds_store_blocks, Bounds *bounds, const float *items, size_t block_count);

// Lists the items that are not cleared, from 1, and gives their count. It may write one vector too many.
KERNEL(size_t, bounds_list_in_use, const Bounds *bounds, uint32_t *list);

// The box around the items, less those that are cleared or NaN.
KERNEL(Extent, bounds_extent, const Bounds *bounds);

// Lists the items, counted from 1, that no single plane rejects, and gives their count. `visible` is NULL, to
// count only, or has room for `room` of them, which is enough, and one more vector.
size_t bounds_cull(const Bounds *bounds, const Frustum *frustum, uint32_t *visible, size_t room);

// The same for items `first` to `end` - 1. `first` starts a block, and `end` too unless it is the count.
KERNEL(size_t, bounds_cull_range, const Bounds *bounds, const Frustum *frustum, size_t first, size_t end,
       uint32_t *visible);

// The same for the candidates, counted from 1, whose order it keeps. `visible` has room for all, and may be
// them.
size_t bounds_cull_candidates(const Bounds *bounds, const Frustum *frustum, const uint32_t *candidates,
                              size_t count, uint32_t *visible);
KERNEL(size_t, bounds_cull_listed, const Bounds *bounds, const Frustum *frustum, const uint32_t *candidates,
       size_t count, uint32_t *visible);

// Of the items `first` + i for each bit i, those that no single plane rejects in double precision.
unsigned bounds_cull_exactly(const Bounds *bounds, const Frustum *frustum, size_t first, unsigned bits);
