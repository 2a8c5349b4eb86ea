// Builds the tree, and keeps it in step with its set.
#include "cull/bvh.h"

#include "base/ranges.h"
#include "cull/spatial_sort.h"

#include <float.h>
#include <string.h>

// Sorting a block's items takes about as long as opening the block this many times.
#define SORT_COST 60

#define FEWEST_COPIED_ITEMS 8192 // by one thread

_Static_assert(sizeof(SortItem) <= SPHERES * sizeof(float), "items are sorted in the memory of levels[0]");

void bvh_layout(Bvh *bvh, Layout *layout) {
    Bounds *level = bvh->levels;
    *level = bvh->set->bounds;
    bounds_layout(level, layout);
    for (bvh->top = 0; level->count > BLOCK_ITEMS; bvh->top++, level++) {
        level[1] = (Bounds){BOXES, (uint32_t)bounds_block_count(level), NULL};
        bounds_layout(&level[1], layout);
    }
    bvh->indices = LAYOUT_ARRAY(layout, uint32_t, bvh->levels[0].count);
    bvh->positions = LAYOUT_ARRAY(layout, uint32_t, bvh->levels[0].count);
}

// Endless, unknown and cleared items gather in one corner, where they swell few nodes.
static float sort_center(const float *item, size_t axis, BoundsShape shape) {
    const float *number = item + axis * BLOCK_ITEMS;
    float center = shape == SPHERES ? *number : *number / 2 + number[3 * BLOCK_ITEMS] / 2;
    return isfinite(center) && !bounds_is_cleared(item) ? center : FLT_MAX;
}

// The steps below are each a RangeKernel, whose job is the bvh.
static size_t find_centers(const void *job, size_t first, size_t end, uint32_t *list) {
    (void)list;
    const Bvh *bvh = job;
    const Bounds source = bvh->set->bounds;
    SortItem *items = (SortItem *)bvh->levels[0].blocks;
    for (size_t i = first; i < end; i++) {
        UNROLL for (size_t axis = 0; axis < 3; axis++) {
            items[i].center[axis] = sort_center(bounds_item(&source, i), axis, source.shape);
        }
        items[i].item = (uint32_t)i;
    }
    return 0;
}

static size_t note_positions(const void *job, size_t first, size_t end, uint32_t *list) {
    (void)list;
    const Bvh *bvh = job;
    const SortItem *items = (const SortItem *)bvh->levels[0].blocks;
    for (size_t position = first; position < end; position++) {
        bvh->indices[position] = items[position].item + 1;
        bvh->positions[items[position].item] = (uint32_t)position;
    }
    return 0;
}

// Each item is packed at its position and the blocks are then turned round, since writing straight into the
// blocks would touch a cache line for every number. Gives 1 if any item may be cleared.
INLINE size_t pack_shapes(const Bvh *bvh, BoundsShape shape, size_t first, size_t end) {
    const Bounds source = {shape, bvh->set->bounds.count, bvh->set->bounds.blocks};
    float *packed = bvh->levels[0].blocks;
    const uint32_t *positions = bvh->positions;
    bool has_cleared = false;
    for (size_t i = first; i < end; i++) {
        __builtin_prefetch(packed + (size_t)positions[MIN(i + 32, end - 1)] * shape, 1);
        float *to = packed + (size_t)positions[i] * shape;
        const float *from = bounds_item(&source, i);
        UNROLL for (size_t number = 0; number < shape; number++) {
            to[number] = from[number * BLOCK_ITEMS];
        }
        has_cleared |= from[3 * BLOCK_ITEMS] == -INFINITY;
    }
    return has_cleared;
}

static size_t pack_items(const void *job, size_t first, size_t end, uint32_t *list) {
    (void)list;
    const Bvh *bvh = job;
    return bvh->levels[0].shape == SPHERES ? pack_shapes(bvh, SPHERES, first, end)
                                           : pack_shapes(bvh, BOXES, first, end);
}

// Turns packed items into blocks and, while they are in the cache, finds the nodes above them.
static size_t finish_blocks(const void *job, size_t first, size_t end, uint32_t *list) {
    enum { STEP = 16 * BLOCK_ITEMS };
    (void)list;
    const Bvh *bvh = job;
    for (; first < end; first += STEP) {
        Bounds part = {bvh->levels[0].shape, (uint32_t)MIN(end - first, STEP),
                       bounds_item(bvh->levels, first)};
        DISPATCH(bounds_store_blocks)(&part, part.blocks, bounds_block_count(&part));
        if (bvh->top > 0)
            DISPATCH(bvh_enclose)
        (bvh, 1, first / BLOCK_ITEMS, first / BLOCK_ITEMS + bounds_block_count(&part));
    }
    return 0;
}

static size_t for_all_items(const Bvh *bvh, RangeKernel *step) {
    return run_in_ranges(step, bvh, bvh->levels[0].count, FEWEST_COPIED_ITEMS, NULL);
}

static void sort(Bvh *bvh) {
    for_all_items(bvh, find_centers);
    spatial_sort((SortItem *)bvh->levels[0].blocks, bvh->levels[0].count);
    for_all_items(bvh, note_positions);
}

static double node_size(const Bvh *bvh, size_t node) {
    const float *box = bounds_item(&bvh->levels[1], node);
    Vec3 sides = vec3_sub(bounds_vec3(box + 3 * BLOCK_ITEMS), bounds_vec3(box));
    double size = sides.x + sides.y + sides.z;
    return fabs(size) < FLT_MAX ? size : 0;
}

static void refit_all(Bvh *bvh) {
    const Bounds *items = &bvh->levels[0];
    bvh->has_cleared = for_all_items(bvh, pack_items) > 0;
    memset(items->blocks + (size_t)items->count * items->shape, 0,
           (round_up(items->count, BLOCK_ITEMS) - items->count) * items->shape * sizeof(float));
    for_all_items(bvh, finish_blocks);
    for (int level = 2; level <= bvh->top; level++)
        DISPATCH(bvh_enclose)(bvh, level, 0, bvh->levels[level].count);
    bvh->size = 0;
    for (size_t node = 0; node < bvh->levels[1].count; node++)
        bvh->size += node_size(bvh, node);
    bvh->version = bvh->set->version;
}

static void refit_item(Bvh *bvh, uint32_t item) {
    size_t position = bvh->positions[item], node = position / BLOCK_ITEMS;
    const float *from = bounds_item(&bvh->set->bounds, item);
    float *to = bounds_item(&bvh->levels[0], position);
    for (size_t number = 0; number < bvh->levels[0].shape; number++)
        to[number * BLOCK_ITEMS] = from[number * BLOCK_ITEMS];
    bvh->has_cleared |= bounds_is_cleared(from);
    if (bvh->top == 0)
        return;
    bvh->size -= node_size(bvh, node);
    for (int level = 1; level <= bvh->top; level++) {
        position /= BLOCK_ITEMS;
        DISPATCH(bvh_enclose)(bvh, level, position, position + 1);
    }
    bvh->size += node_size(bvh, node);
}

void bvh_build(Bvh *bvh) {
    // The unused lanes of a level's last block are loaded, though never believed.
    for (int level = 1; level <= bvh->top; level++) {
        const Bounds *nodes = &bvh->levels[level];
        memset(bounds_item(nodes, (bounds_block_count(nodes) - 1) * BLOCK_ITEMS), 0,
               sizeof(float) * BOXES * BLOCK_ITEMS);
    }
    sort(bvh);
    refit_all(bvh);
    bvh->sorted_size = bvh->size;
    bvh->wasted_blocks = 0;
}

void bvh_refit(Bvh *bvh) {
    const BoundsSet *set = bvh->set;
    bool all_changed = set->version - bvh->version > set->log_size;
    bool was_blank = bvh->sorted_size == 0; // sorted before the set was filled in
    if ((all_changed && was_blank) || bvh->wasted_blocks > SORT_COST * bounds_block_count(&set->bounds))
        bvh_build(bvh);
    else if (all_changed)
        refit_all(bvh);
    for (; bvh->version != set->version; bvh->version++)
        refit_item(bvh, set->log[bvh->version & (set->log_size - 1)]);
}
