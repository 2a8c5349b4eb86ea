// Builds the tree, and keeps it in step with its set.
#include "cull/bvh.h"

#include "cull/spatial_sort.h"

#include <float.h>
#include <string.h>

// Sorting a block's items takes about as long as opening the block this many times.
#define SORT_COST 60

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

static void sort(Bvh *bvh) {
    const Bounds *source = &bvh->set->bounds;
    SortItem *items = (SortItem *)bvh->levels[0].blocks;
    for (uint32_t i = 0; i < source->count; i++) {
        for (size_t axis = 0; axis < 3; axis++)
            items[i].center[axis] = sort_center(bounds_item(source, i), axis, source->shape);
        items[i].item = i;
    }
    spatial_sort(items, source->count);
    for (uint32_t position = 0; position < source->count; position++) {
        bvh->indices[position] = items[position].item + 1;
        bvh->positions[items[position].item] = position;
    }
}

// Each item is packed at its position and the blocks are then turned round, since writing straight into the
// blocks would touch a cache line for every number.
INLINE void pack_items(Bvh *bvh, BoundsShape shape) {
    const Bounds source = {shape, bvh->set->bounds.count, bvh->set->bounds.blocks};
    float *packed = bvh->levels[0].blocks;
    const uint32_t *positions = bvh->positions;
    bool has_cleared = false;
    for (size_t i = 0; i < source.count; i++) {
        __builtin_prefetch(packed + (size_t)positions[MIN(i + 32, source.count - 1)] * shape, 1);
        float *to = packed + (size_t)positions[i] * shape;
        const float *from = bounds_item(&source, i);
        UNROLL for (size_t number = 0; number < shape; number++) {
            to[number] = from[number * BLOCK_ITEMS];
        }
        has_cleared |= from[3 * BLOCK_ITEMS] == -INFINITY;
    }
    bvh->has_cleared = has_cleared;
    memset(packed + (size_t)source.count * shape, 0,
           (round_up(source.count, BLOCK_ITEMS) - source.count) * shape * sizeof(float));
}

static double node_size(const Bvh *bvh, size_t node) {
    const float *box = bounds_item(&bvh->levels[1], node);
    Vec3 sides = vec3_sub(bounds_vec3(box + 3 * BLOCK_ITEMS), bounds_vec3(box));
    double size = sides.x + sides.y + sides.z;
    return fabs(size) < FLT_MAX ? size : 0;
}

static void refit_all(Bvh *bvh) {
    Bounds *items = &bvh->levels[0];
    if (items->shape == SPHERES)
        pack_items(bvh, SPHERES);
    else
        pack_items(bvh, BOXES);
    DISPATCH(bounds_store_blocks)(items, items->blocks, bounds_block_count(items));
    for (int level = 1; level <= bvh->top; level++)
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
