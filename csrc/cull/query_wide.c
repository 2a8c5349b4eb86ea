// Walks a tree for a query, a block of children at a time.
#include "cull/bounds_wide.h"
#include "cull/query.h"
#include "math/rounding.h"

// A gap's error, as a share of the gap and of the probe's coordinates.
#define GAP_ERROR 0x1p-20f
#define SMALLEST_GAP 1e-18f // whose square a float can hold

typedef struct {
    QueryTree *tree;
    const Probe *probe;
    float min[3], max[3], radius, error;
    uint32_t *found;
    size_t count, room;
} OverlapWalk;

static bool overlaps_exactly(const Probe *probe, BoundsShape shape, const float *item) {
    const float *fourth = item + 3 * BLOCK_ITEMS;
    Vec3 min = bounds_vec3(item), max = shape == BOXES ? bounds_vec3(fourth) : min;
    double gaps[3], reach = probe->radius + (shape == BOXES ? 0 : *fourth);
    for (int axis = 0; axis < 3; axis++)
        gaps[axis] = fmax(0, fmax(vec3_at(min, axis) - vec3_at(probe->box.max, axis),
                                  vec3_at(probe->box.min, axis) - vec3_at(max, axis)));
    return !isnan(*item) && vec3_length((Vec3){gaps[0], gaps[1], gaps[2]}) <= reach;
}

// Gives the lanes that may overlap the probe, and in `certain` those that do.
INLINE unsigned near_lanes(const OverlapWalk *walk, BoundsShape shape, const float *item, unsigned *certain) {
    wfloat square = wf(0), widest = wf(-INFINITY);
    UNROLL for (size_t axis = 0; axis < 3; axis++) {
        wfloat min = load_number(item, axis), max = shape == BOXES ? load_number(item, 3 + axis) : min;
        wfloat gap = wf_max(min - walk->max[axis], walk->min[axis] - max), apart = wf_max(wf(0), gap);
        square = wf_fma(apart, apart, square);
        widest = wf_max(widest, gap);
    }
    wfloat reach = shape == BOXES ? wf(walk->radius) : load_number(item, 3) + walk->radius;
    wfloat outer = reach * (1 + GAP_ERROR) + walk->error,
           inner = wf_max(reach * (1 - GAP_ERROR) - walk->error, wf(0));
    wmask is_inside = wf_lt(square, inner * inner) | (wf_lt(widest, wf(-walk->error)) & wf_eq(square, wf(0)));
    *certain = mask_bits(is_inside);
    return ~mask_bits(wf_lt(outer * outer, square));
}

INLINE void overlap_items(OverlapWalk *walk, BoundsShape shape, size_t first, size_t end) {
    for (const uint32_t *indices = walk->tree->indices; first < end; first += LANES) {
        const float *item = bounds_item(walk->tree->levels, first);
        unsigned certain = 0, bits = near_lanes(walk, shape, item, &certain) & first_lanes(end - first);
        if (!bits)
            continue;
        bits &= ~cleared_lanes(item);
        for (unsigned doubtful = bits & ~certain; doubtful; doubtful &= doubtful - 1) {
            int lane = __builtin_ctz(doubtful);
            bits ^= (unsigned)!overlaps_exactly(walk->probe, shape, item + lane) << lane;
        }
        wint names = indices ? wi_load(indices + first) : wi_lanes() + (int32_t)(first + 1);
        walk->count = append_lanes(walk->count < walk->room ? walk->found : NULL, walk->count, names, bits);
    }
}

static void overlap_nodes(OverlapWalk *walk, int level, size_t first, size_t end) {
    const Bounds *nodes = &walk->tree->levels[level];
    end = MIN(end, nodes->count);
    if (level == 0) {
        walk->tree->opened++;
        if (nodes->shape == SPHERES)
            overlap_items(walk, SPHERES, first, end);
        else
            overlap_items(walk, BOXES, first, end);
        return;
    }
    for (; first < end; first += LANES) {
        unsigned certain = 0, bits = near_lanes(walk, BOXES, bounds_item(nodes, first), &certain);
        for (bits &= first_lanes(end - first); bits; bits &= bits - 1) {
            size_t child = (first + (size_t)__builtin_ctz(bits)) * BLOCK_ITEMS;
            overlap_nodes(walk, level - 1, child, child + BLOCK_ITEMS);
        }
    }
}

size_t WIDE(query_overlapping_range)(QueryTree *tree, const Probe *probe, size_t first, size_t end,
                                     uint32_t *found, size_t room) {
    OverlapWalk walk = {tree,           probe,       .radius = (float)probe->radius, .error = SMALLEST_GAP,
                        .found = found, .room = room};
    for (int axis = 0; axis < 3; axis++) {
        double min = vec3_at(probe->box.min, axis), max = vec3_at(probe->box.max, axis);
        walk.min[axis] = (float)min;
        walk.max[axis] = (float)max;
        walk.error += (float)((isfinite(min) ? fabs(min) : 0) + (isfinite(max) ? fabs(max) : 0)) * GAP_ERROR;
    }
    overlap_nodes(&walk, tree->top, first, end);
    return walk.count;
}

// Floats choose the candidates, erring towards a hit, and doubles test them.
#define T_LEEWAY (1 + 0x1p-20f)

typedef struct {
    QueryTree *tree;
    RayQuery query; // unless it wants all, its range ends at the best hit so far
    size_t count;
    // The float ray has a unit direction, so its t is `speed` times the real one.
    double speed;
    float entry_origin[3], exit_origin[3], inverse[3];
    bool rises[3];
} RayWalk;

static double enter_item(const RayWalk *walk, size_t position) {
    const Bounds *items = &walk->tree->levels[0];
    const float *item = bounds_item(items, position), *fourth = item + 3 * BLOCK_ITEMS;
    RaySpan span = WHOLE_RAY;
    if (bounds_is_cleared(item))
        return NAN;
    bool hits = items->shape == SPHERES
                    ? ray_sphere(walk->query.ray, bounds_vec3(item), *fourth, &span)
                    : ray_box(walk->query.ray, bounds_vec3(item), bounds_vec3(fourth), &span);
    return hits ? span.enter : NAN;
}

static void hit_item(RayWalk *walk, size_t position) {
    RayQuery *query = &walk->query;
    uint32_t index = walk->tree->indices ? walk->tree->indices[position] : (uint32_t)position + 1;
    double t = enter_item(walk, position);
    if (!(t >= query->range.enter && t <= query->range.exit))
        return;
    if (query->wants_all) {
        if (walk->count < query->room)
            query->hits[walk->count] = (RayHit){t, index};
        walk->count++;
    } else if (walk->count == 0 || t < query->range.exit || index < query->hits->index) {
        *query->hits = (RayHit){t, index};
        query->range.exit = t;
        walk->count = 1;
    }
}

static float latest_entry(const RayWalk *walk) {
    return (float)(walk->query.range.exit * walk->speed) * T_LEEWAY + FLT_MIN;
}

// Where the ray enters each box that it may meet in range, and a bit for each of those.
INLINE unsigned enter_boxes(const RayWalk *walk, const wfloat box[BOXES], float *entries) {
    wfloat enter = wf((float)(walk->query.range.enter * walk->speed)), exit = wf(latest_entry(walk));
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
    const Bounds *nodes = &walk->tree->levels[level];
    size_t start = block * BLOCK_ITEMS, count = MIN(BLOCK_ITEMS, nodes->count - start);
    float entries[BLOCK_ITEMS];
    unsigned pending = 0;
    for (size_t lane = 0; lane < count; lane += LANES) {
        wfloat box[BOXES];
        load_boxes(bounds_item(nodes, start + lane), nodes->shape, box);
        pending |= (enter_boxes(walk, box, entries + lane) & first_lanes(count - lane)) << lane;
    }
    walk->tree->opened += level == 0;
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

size_t WIDE(query_ray)(QueryTree *tree, const RayQuery *query) {
    RayWalk walk = {tree, *query, .speed = vec3_length(query->ray.direction)};
    for (int axis = 0; axis < 3; axis++) {
        double origin = vec3_at(query->ray.origin, axis);
        walk.inverse[axis] = (float)(walk.speed / vec3_at(query->ray.direction, axis));
        walk.rises[axis] = walk.inverse[axis] > 0;
        walk.entry_origin[axis] = walk.rises[axis] ? float_above(origin) : float_below(origin);
        walk.exit_origin[axis] = walk.rises[axis] ? float_below(origin) : float_above(origin);
    }
    for (size_t block = 0; block < bounds_block_count(&tree->levels[tree->top]); block++)
        cast_block(&walk, tree->top, block);
    return walk.count;
}
