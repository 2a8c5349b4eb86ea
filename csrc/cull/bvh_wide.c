// Refits and walks a bvh, a block of children at a time.
#include "cull/bounds_wide.h"
#include "cull/bvh.h"
#include "math/rounding.h"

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
        parent[i * BLOCK_ITEMS] = i < 3 ? least_of_lanes(least[i]) : -least_of_lanes(least[i]);
    }
}

void WIDE(bvh_enclose)(Bvh *bvh, int level, size_t first, size_t end) {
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

// Floats choose the candidates, erring towards a hit, and doubles test them.
#define T_LEEWAY (1 + 0x1p-20f)

typedef struct {
    const Bvh *bvh;
    Ray ray;
    RaySpan range; // ends at the best hit so far
    BvhItemTest *test;
    void *context;
    uint32_t best;
    size_t opened;
    // The float ray has a unit direction, so its t is `speed` times the real one.
    double speed;
    float entry_origin[3], exit_origin[3], inverse[3];
    bool rises[3];
} RayWalk;

static double enter_item(const RayWalk *walk, size_t position) {
    const Bounds *items = &walk->bvh->levels[0];
    const float *item = bounds_item(items, position), *fourth = item + 3 * BLOCK_ITEMS;
    RaySpan span = WHOLE_RAY;
    bool hits = items->shape == SPHERES ? ray_sphere(walk->ray, bounds_vec3(item), *fourth, &span)
                                        : ray_box(walk->ray, bounds_vec3(item), bounds_vec3(fourth), &span);
    return hits ? span.enter : NAN;
}

static void hit_item(RayWalk *walk, size_t position) {
    uint32_t index = walk->bvh->indices[position];
    double t = walk->test ? walk->test(walk->context, index) : enter_item(walk, position);
    bool wins_tie = t == walk->range.exit && (walk->best == 0 || index < walk->best);
    if (t >= walk->range.enter && (t < walk->range.exit || wins_tie)) {
        walk->best = index;
        walk->range.exit = t;
    }
}

static float latest_entry(const RayWalk *walk) {
    return (float)(walk->range.exit * walk->speed) * T_LEEWAY + FLT_MIN;
}

// Where the ray enters each box that it may meet in range, and a bit for each of those.
INLINE unsigned enter_boxes(const RayWalk *walk, const wfloat box[BOXES], float *entries) {
    wfloat enter = wf((float)(walk->range.enter * walk->speed)), exit = wf(latest_entry(walk));
    UNROLL for (int axis = 0; axis < 3; axis++) {
        wfloat entry_side = walk->rises[axis] ? box[axis] : box[3 + axis];
        wfloat exit_side = walk->rises[axis] ? box[3 + axis] : box[axis];
        // A ray along a face gives NaN here, which narrows nothing.
        enter = wf_max((entry_side - walk->entry_origin[axis]) * walk->inverse[axis], enter);
        exit = wf_min((exit_side - walk->exit_origin[axis]) * walk->inverse[axis], exit);
    }
    wf_store(entries, enter);
    return mask_bits(wf_le(enter, exit * T_LEEWAY + FLT_MIN));
}

static void cast_block(RayWalk *walk, int level, size_t block) {
    const Bounds *nodes = &walk->bvh->levels[level];
    size_t start = block * BLOCK_ITEMS, count = MIN(BLOCK_ITEMS, nodes->count - start);
    float entries[BLOCK_ITEMS];
    unsigned pending = 0;
    for (size_t lane = 0; lane < count; lane += LANES) {
        wfloat box[BOXES];
        load_boxes(bounds_item(nodes, start + lane), nodes->shape, box);
        pending |= (enter_boxes(walk, box, entries + lane) & first_lanes(count - lane)) << lane;
    }
    walk->opened += level == 0;
    while (pending) {
        int nearest = __builtin_ctz(pending);
        for (unsigned rest = pending & (pending - 1); rest; rest &= rest - 1)
            nearest = entries[__builtin_ctz(rest)] < entries[nearest] ? __builtin_ctz(rest) : nearest;
        if (entries[nearest] > latest_entry(walk))
            return;
        pending &= ~(1u << nearest);
        if (level == 0)
            hit_item(walk, start + (size_t)nearest);
        else
            cast_block(walk, level - 1, start + (size_t)nearest);
    }
}

uint32_t WIDE(bvh_raycast)(Bvh *bvh, Ray ray, RaySpan range, BvhItemTest *test, void *context, double *t) {
    RayWalk walk = {.bvh = bvh,
                    .ray = ray,
                    .range = range,
                    .test = test,
                    .context = context,
                    .speed = vec3_length(ray.direction)};
    for (int axis = 0; axis < 3; axis++) {
        double origin = vec3_at(ray.origin, axis);
        walk.inverse[axis] = (float)(walk.speed / vec3_at(ray.direction, axis));
        walk.rises[axis] = walk.inverse[axis] > 0;
        walk.entry_origin[axis] = walk.rises[axis] ? float_above(origin) : float_below(origin);
        walk.exit_origin[axis] = walk.rises[axis] ? float_below(origin) : float_above(origin);
    }
    cast_block(&walk, bvh->top, 0);
    bvh_note_work(bvh, walk.opened);
    *t = walk.range.exit;
    return walk.best;
}
