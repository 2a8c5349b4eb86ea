// A bounding volume hierarchy over a set. It is a full tree with BLOCK_ITEMS children a node, so it needs no
// links: item i of a level is the box around block i of the level below, and every node's items are adjacent.
#pragma once

#include "cull/query.h"

#define MAX_BVH_LEVELS 7 // enough for MAX_BOUNDS_COUNT

typedef struct {
    const BoundsSet *set;
    uint64_t version; // of the set, when it was last copied
    // levels[0] is a copy of the set in spatial order. levels[top] is a single block.
    Bounds levels[MAX_BVH_LEVELS];
    int top;
    bool has_cleared;    // perhaps
    uint32_t *indices;   // of each item of levels[0] in the set, counted from 1
    uint32_t *positions; // the reverse, counted from 0
    // The summed size of the lowest nodes, when sorted and now, and how many have been opened since the two
    // drifted apart. Sorting again is put off until that wasted work would have paid for it.
    double sorted_size, size;
    size_t wasted_blocks;
} Bvh;

// Needs `set` set.
void bvh_layout(Bvh *bvh, Layout *layout);

void bvh_build(Bvh *bvh);

// Catches up with the set. Costs nothing if that has not changed, and little if few of its items have.
void bvh_refit(Bvh *bvh);

// The queries need a refitted tree. Like bounds_cull, but in no particular order.
KERNEL(size_t, bvh_cull, Bvh *bvh, const Frustum *frustum, uint32_t *visible);

static inline QueryTree bvh_query_tree(const Bvh *bvh) {
    return (QueryTree){bvh->levels, bvh->top, bvh->indices, 0};
}

// Sets items `first` to `end` - 1 of a level above 0 from the level below.
KERNEL(void, bvh_enclose, const Bvh *bvh, int level, size_t first, size_t end);

static inline void bvh_note_work(Bvh *bvh, size_t blocks) {
    if (bvh->size > 2 * bvh->sorted_size)
        bvh->wasted_blocks += blocks;
}
