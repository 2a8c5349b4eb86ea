// Takes rays through the tree. Several take turns, a step each, so that one's memory arrives while the others
// work. The box test is that of Ize, "Robust BVH Ray Traversal", 2013.
#include "base/reduce_wide.h"
#include "mesh/picker_wide.h"

#include <float.h>

#define RAYS_AT_ONCE 16
#define ROUNDING 0x1p-21f // bounds the relative error of a few float operations
// Past this many waiting children the latest is taken, not the nearest, which bounds the stack.
#define ORDERED_STACK (6 * LANES)
#define STACK_SIZE (ORDERED_STACK + (MAX_TREE_DEPTH + 2) * LANES)

// Distances are along the direction's longest axis, so that floats can hold them.
typedef struct {
    // For boxes. The two origins lie on either side of the true one.
    float near_origin[3], far_origin[3], inverse[3];
    int near_sides[3], far_sides[3];
    // For triangles.
    float origin[3], shear[2], origin_error;
    float least, greatest; // the distances that are still of interest
    ShearedRay exact;
    double speed;
    MeshHit *hit;
    int32_t link; // of the child to open next
    int waiting;  // the children on the stack
    float distances[STACK_SIZE];
    int32_t links[STACK_SIZE];
} Traversal;

INLINE void start_ray(Traversal *walk, const Ray *ray, double t_min, MeshHit *hit) {
    const double origin[3] = {ray->origin.x, ray->origin.y, ray->origin.z};
    const double direction[3] = {ray->direction.x, ray->direction.y, ray->direction.z};
    walk->exact = ray_shear(*ray);
    walk->speed = fabs(direction[walk->exact.z_axis]);
    walk->origin_error = 0;
    UNROLL for (int k = 0; k < 3; k++) {
        float rounded = walk->origin[k] = (float)origin[k];
        float error = rounded == origin[k] ? 0 : fabsf(rounded) * FLT_EPSILON + FLT_MIN;
        float inverse = walk->inverse[k] = (float)(walk->speed / direction[k]);
        walk->near_origin[k] = rounded + copysignf(error, inverse);
        walk->far_origin[k] = rounded - copysignf(error, inverse);
        walk->near_sides[k] = k + 3 * (inverse < 0), walk->far_sides[k] = k + 3 * (inverse > 0);
        walk->origin_error += error;
    }
    walk->shear[0] = (float)walk->exact.shear.x, walk->shear[1] = (float)walk->exact.shear.y;
    walk->least = (float)MIN(t_min * walk->speed, FLT_MAX), walk->greatest = INFINITY;
    walk->link = 0, walk->waiting = 0;
    walk->hit = hit;
    *hit = (MeshHit){0, INFINITY};
}

// A NaN, from a ray that runs along a box's side, rules nothing out.
INLINE void open_node(const TriangleTree *tree, Traversal *walk) {
    const TreeNode *node = node_at(tree, walk->link);
    wfloat enter = wf(walk->least), exit = wf(walk->greatest);
    UNROLL for (int k = 0; k < 3; k++) {
        enter = wf_max((node->sides[walk->near_sides[k]] - walk->near_origin[k]) * walk->inverse[k], enter);
        exit = wf_min((node->sides[walk->far_sides[k]] - walk->far_origin[k]) * walk->inverse[k], exit);
    }
    enter *= 1 - ROUNDING;
    unsigned lanes = mask_bits(wf_le(enter, exit) & mask_not(wi_eq(node->links, wi(0))));
    wi_append(walk->distances + walk->waiting, (wint)enter, lanes);
    walk->waiting += wi_append(walk->links + walk->waiting, node->links, lanes);
}

// The triangles that the test of ray_triangle, done in floats, does not surely miss.
INLINE unsigned possible_hits(const Traversal *walk, TreeLeaf leaf) {
    const int axes[3] = {walk->exact.x_axis, walk->exact.y_axis, walk->exact.z_axis};
    wfloat x[3], y[3], z[3], across = wf(0), along = wf(0);
    UNROLL for (size_t corner = 0; corner < 3; corner++) {
        wfloat p[3];
        UNROLL for (int k = 0; k < 3; k++) {
            p[k] = wf_load(leaf.rows + (3 * corner + (size_t)axes[k]) * leaf.count) - walk->origin[axes[k]];
        }
        x[corner] = p[0] - walk->shear[0] * p[2], y[corner] = p[1] - walk->shear[1] * p[2], z[corner] = p[2];
        across = wf_max(across, wf_max(wf_abs(x[corner]), wf_abs(y[corner])));
        along = wf_max(along, wf_abs(z[corner]));
    }
    wfloat error = (across + along) * ROUNDING + walk->origin_error;
    wfloat doubt = 4 * error * (across + error) + FLT_MIN;
    wmask is_left = mask_from_bits(0), is_right = is_left;
    UNROLL for (int k = 0; k < 3; k++) {
        wfloat area = x[k] * y[(k + 1) % 3] - y[k] * x[(k + 1) % 3];
        is_left |= wf_lt(doubt, area), is_right |= wf_lt(area, -doubt);
    }
    UNROLL for (int k = 0; k < 3; k++) {
        z[k] *= walk->inverse[axes[2]]; // 1 or -1
    }
    wmask is_out_of_range = wf_lt(wf_max(wf_max(z[0], z[1]), z[2]) + error, wf(walk->least)) |
                            wf_lt(wf(walk->greatest), wf_min(wf_min(z[0], z[1]), z[2]) - error);
    return ~mask_bits((is_left & is_right) | is_out_of_range) & first_lanes(leaf.count);
}

static void test_triangle(Traversal *walk, TreeLeaf leaf, int lane, double t_min) {
    const float *first = leaf.rows + lane;
    Vec3 corners[3], weights;
    UNROLL for (size_t k = 0; k < 3; k++) {
        corners[k] = (Vec3){first[3 * k * leaf.count], first[(3 * k + 1) * leaf.count],
                            first[(3 * k + 2) * leaf.count]};
    }
    double t = 0;
    if (!ray_triangle(&walk->exact, corners[0], corners[1], corners[2], &t, &weights))
        return;
    keep_nearer_hit(walk->hit, ((const uint32_t *)first)[TRIANGLE_ROW * leaf.count] + 1, t, t_min);
    walk->greatest = (float)(walk->hit->t * walk->speed) * (1 + ROUNDING) + FLT_MIN;
}

// Positive floats sort as their bits do, so the lane's number can ride in the lowest ones.
INLINE int nearest_lane(wfloat distances, wmask lanes) {
    wint keys = wi_select(lanes, ((wint)distances & -LANES) | wi_lanes(), wi(INT32_MAX));
    UNROLL for (int step = LANES / 2; step > 0; step /= 2) {
        keys = wi_min(keys, wi_permute(keys, wi_lanes() ^ step));
    }
    return keys[0] & (LANES - 1);
}

// Takes the nearest of the latest children, and drops those beyond the hit. False if none is left.
INLINE bool take_next(Traversal *walk) {
    while (walk->waiting > 0) {
        int first = MAX(walk->waiting - (walk->waiting > ORDERED_STACK ? 1 : LANES), 0);
        wfloat distances = wf_load(walk->distances + first);
        wint links = wi_load(walk->links + first);
        wmask is_live = wf_le(distances, wf(walk->greatest)) & wi_lt(wi_lanes(), wi(walk->waiting - first));
        walk->waiting = first;
        if (!mask_bits(is_live))
            continue;
        int lane = nearest_lane(distances, is_live);
        unsigned others = mask_bits(is_live) & ~(1u << lane);
        walk->link = walk->links[first + lane];
        wi_append(walk->distances + first, (wint)distances, others);
        walk->waiting += wi_append(walk->links + first, links, others);
        return true;
    }
    return false;
}

INLINE void prefetch_child(const TriangleTree *tree, int32_t link) {
    const char *start = link < 0 ? (const char *)leaf_at(tree, link).rows : (const char *)node_at(tree, link);
    UNROLL for (size_t offset = 0; offset < sizeof(TreeNode); offset += ALIGNMENT) {
        __builtin_prefetch(start + offset);
    }
}

void WIDE(triangle_tree_cast)(const TriangleTree *tree, const Ray *rays, size_t count, double t_min,
                              MeshHit *hits) {
    Traversal walks[RAYS_AT_ONCE], *at_nodes[RAYS_AT_ONCE + 1], *at_leaves[RAYS_AT_ONCE + 1],
        *active[RAYS_AT_ONCE];
    size_t started = 0, node_count = 0, leaf_count = 0;
    for (; started < MIN(count, RAYS_AT_ONCE); started++) {
        start_ray(walks + started, rays + started, t_min, hits + started);
        at_nodes[node_count++] = walks + started;
    }
    while (node_count + leaf_count > 0) {
        size_t active_count = 0;
        for (size_t k = 0; k < node_count; k++)
            open_node(tree, active[active_count++] = at_nodes[k]);
        unsigned lanes[RAYS_AT_ONCE], has_lanes = 0;
        for (size_t k = 0; k < leaf_count; k++) {
            lanes[k] = possible_hits(at_leaves[k], leaf_at(tree, at_leaves[k]->link));
            has_lanes |= (unsigned)(lanes[k] != 0) << k;
            active[active_count++] = at_leaves[k];
        }
        for (; has_lanes; has_lanes &= has_lanes - 1) {
            int k = __builtin_ctz(has_lanes);
            for (; lanes[k]; lanes[k] &= lanes[k] - 1)
                test_triangle(at_leaves[k], leaf_at(tree, at_leaves[k]->link), __builtin_ctz(lanes[k]),
                              t_min);
        }
        node_count = leaf_count = 0;
        for (size_t k = 0; k < active_count; k++) {
            Traversal *walk = active[k];
            if (!take_next(walk)) {
                if (started == count)
                    continue;
                start_ray(walk, rays + started, t_min, hits + started);
                started++;
            }
            prefetch_child(tree, walk->link);
            at_nodes[node_count] = at_leaves[leaf_count] = walk;
            node_count += walk->link >= 0, leaf_count += walk->link < 0;
        }
    }
}
