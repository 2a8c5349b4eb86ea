// Refits and culls a bvh, a block of children at a time.
#include "base/reduce_wide.h"
#include "cull/bounds_wide.h"
#include "cull/bvh.h"

// An unknown item makes its ancestors endless, so that every walk reaches it.
INLINE void enclose(const Bounds *children, BoundsShape shape, size_t block, float *parent) {
    wfloat least[BOXES]; // the max is negated
    size_t end = MIN((block + 1) * BLOCK_ITEMS, children->count);
    UNROLL for (size_t i = 0; i < BOXES; i++) {
        least[i] = wf(INFINITY);
    }
    for (size_t first = block * BLOCK_ITEMS; first < end; first += LANES) {
        wfloat box[BOXES];
        load_boxes(bounds_item(children, first), shape, box);
        wmask is_item = mask_from_bits(first_lanes(end - first));
        UNROLL for (size_t i = 0; i < BOXES; i++) {
            wfloat value = wf_max(i < 3 ? box[i] : -box[i], wf(-INFINITY));
            least[i] = wf_select(is_item, wf_min(least[i], value), least[i]);
        }
    }
    UNROLL for (size_t i = 0; i < BOXES; i++) {
        parent[i * BLOCK_ITEMS] = i < 3 ? wf_least(least[i])[0] : -wf_least(least[i])[0];
    }
}

void WIDE(bvh_enclose)(const Bvh *bvh, int level, size_t first, size_t end) {
    const Bounds *children = &bvh->levels[level - 1];
    for (size_t node = first; node < end; node++) {
        if (children->shape == SPHERES)
            enclose(children, SPHERES, node, bounds_item(&bvh->levels[level], node));
        else
            enclose(children, BOXES, node, bounds_item(&bvh->levels[level], node));
    }
}

// Blocks of items that a plane cuts wait in a queue, so that their memory is fetched side by side.
#define QUEUE_SIZE 64

typedef struct {
    const Bvh *bvh;
    Cull cull;
    size_t opened, queued;
    uint32_t queue[QUEUE_SIZE + BLOCK_ITEMS];
} CullWalk;

INLINE void cull_queued(CullWalk *walk, BoundsShape shape) {
    Cull cull = walk->cull;
    for (size_t i = 0; i < walk->queued; i++)
        cull_block(&cull, shape, (size_t)walk->queue[i] * BLOCK_ITEMS, walk->bvh->indices);
    walk->cull.count = cull.count;
}

static void flush_queue(CullWalk *walk) {
    if (walk->bvh->levels[0].shape == SPHERES)
        cull_queued(walk, SPHERES);
    else
        cull_queued(walk, BOXES);
    walk->opened += walk->queued;
    walk->queued = 0;
}

// Lists every item under a node, whose descendants are `span` items.
INLINE void keep_all(CullWalk *walk, size_t node, size_t span) {
    size_t first = node * span, count = MIN(span, walk->bvh->levels[0].count - first);
    if (walk->bvh->has_cleared) {
        for (size_t i = 0; i < count; i += LANES) {
            unsigned bits =
                ~cleared_lanes(bounds_item(walk->bvh->levels, first + i)) & first_lanes(count - i);
            walk->cull.count = append_lanes(walk->cull.visible, walk->cull.count,
                                            wi_load(walk->bvh->indices + first + i), bits);
        }
        return;
    }
    for (size_t i = 0; walk->cull.visible && i < count; i += LANES)
        wi_store(walk->cull.visible + walk->cull.count + i, wi_load(walk->bvh->indices + first + i));
    walk->cull.count += count;
}

static void cull_nodes(CullWalk *walk, int level, size_t block, size_t span) {
    const Bounds *nodes = &walk->bvh->levels[level];
    size_t end = MIN((block + 1) * BLOCK_ITEMS, nodes->count);
    for (size_t first = block * BLOCK_ITEMS; first < end; first += LANES) {
        const float *box = bounds_item(nodes, first);
        wfloat reach = wf(INFINITY), clearance = reach, error = distance_error(box, BOXES);
        for (int i = 0; i < walk->cull.frustum->count; i++) {
            const FloatPlane *plane = &walk->cull.planes[i];
            reach = wf_min(reach, corner_distance(plane, box, plane->inner));
            clearance = wf_min(clearance, corner_distance(plane, box, plane->outer));
        }
        unsigned lanes = first_lanes(end - first) & ~cleared_lanes(box);
        unsigned inside = mask_bits(wf_lt(error, clearance)) & lanes;
        unsigned cut = ~mask_bits(wf_lt(reach, -error)) & ~inside & lanes;
        for (; inside; inside &= inside - 1)
            keep_all(walk, first + (size_t)__builtin_ctz(inside), span);
        if (level == 1) {
            walk->queued = append_lanes(walk->queue, walk->queued, wi_lanes() + (int32_t)first, cut);
            if (walk->queued >= QUEUE_SIZE)
                flush_queue(walk);
        } else {
            for (; cut; cut &= cut - 1)
                cull_nodes(walk, level - 1, first + (size_t)__builtin_ctz(cut), span / BLOCK_ITEMS);
        }
    }
}

size_t WIDE(bvh_cull)(Bvh *bvh, const Frustum *frustum, uint32_t *visible) {
    FloatPlane planes[MAX_FRUSTUM_PLANES];
    float_planes(planes, frustum->planes, frustum->count);
    CullWalk walk = {.bvh = bvh, .cull = {bvh->levels, frustum, planes, visible, 0}};
    size_t span = 1;
    for (int level = 0; level < bvh->top; level++)
        span *= BLOCK_ITEMS;
    if (bvh->top == 0)
        walk.queued = bounds_block_count(bvh->levels); // the one block, if the set is not empty
    else
        cull_nodes(&walk, bvh->top, 0, span);
    flush_queue(&walk);
    bvh_note_work(bvh, walk.opened);
    return walk.cull.count;
}
