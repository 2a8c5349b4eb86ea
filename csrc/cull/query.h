// Finds the items of a set or a bvh that overlap a shape or that a ray meets. Floats choose the candidates
// and doubles settle the doubtful ones, so the answers are exact for the items as stored. NaN items are never
// found.
#pragma once

#include "cull/bounds.h"

// What is searched. A plain set is a tree of one level, whose items are named by their positions.
typedef struct {
    const Bounds *levels;
    int top;
    const uint32_t *indices; // of the items of levels[0], or NULL
    size_t opened;           // grows by the blocks of items that a query looks at
} QueryTree;

// The points within `radius` of a box. Either may have no size, so this is a sphere or a box.
typedef struct {
    Extent box;
    double radius;
} Probe;

// Counts the items that overlap the probe, and lists them from 1 if there is `room`, and one vector more.
size_t query_overlapping(QueryTree *tree, Probe probe, uint32_t *found, size_t room);

// The same for the items below the nodes `first` to `end` - 1 of the top level. `first` starts a block.
KERNEL(size_t, query_overlapping_range, QueryTree *tree, const Probe *probe, size_t first, size_t end,
       uint32_t *found, size_t room);

typedef struct {
    double t;
    uint32_t index;
} RayHit;

typedef struct {
    Ray ray;
    RaySpan range;  // in which it must enter an item, which it does at 0 from inside
    bool wants_all; // and not only the nearest
    RayHit *hits;
    size_t room; // at least 1
} RayQuery;

// Counts the hits, and lists them in any order while there is room. Of equals, the nearest has the lowest
// index.
KERNEL(size_t, query_ray, QueryTree *tree, const RayQuery *query);

// Nearest first, and then by index.
void sort_ray_hits(RayHit *hits, size_t count);
