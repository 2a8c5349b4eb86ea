#include "cull/query.h"

#include "base/ranges.h"

#include <stdlib.h>

typedef struct {
    QueryTree tree;
    Probe probe;
} OverlapJob;

static size_t overlap_range(const void *context, size_t first, size_t end, uint32_t *found) {
    OverlapJob job = *(const OverlapJob *)context;
    return DISPATCH(query_overlapping_range)(&job.tree, &job.probe, first, end, found, end - first);
}

size_t query_overlapping(QueryTree *tree, Probe probe, uint32_t *found, size_t room) {
    size_t count = tree->levels[tree->top].count;
    if (tree->top == 0 && room >= count)
        return run_in_ranges(overlap_range, &(OverlapJob){*tree, probe}, count, FEWEST_TESTED_ITEMS, found);
    return DISPATCH(query_overlapping_range)(tree, &probe, 0, count, found, room);
}

static int compare_hits(const void *left, const void *right) {
    const RayHit *a = left, *b = right;
    return a->t != b->t ? (a->t > b->t) - (a->t < b->t) : (a->index > b->index) - (a->index < b->index);
}

void sort_ray_hits(RayHit *hits, size_t count) {
    qsort(hits, count, sizeof *hits, compare_hits);
}
