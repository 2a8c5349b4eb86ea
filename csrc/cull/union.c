// The hull of two frustums. Each is the hull of its corners and its endless edges, which are homogeneous
// points. Every plane of the result is moved out until it holds them all, so leaving a plane out only makes
// it larger.
#include "cull/intersect.h"

#define MAX_EDGES MAX_FRUSTUM_CORNERS
#define MAX_BRIDGED_POINTS 32   // beyond this, trying every three takes too long
#define FLOAT_ROUNDING 1e-6     // the eyes' matrices may have been floats
#define BRIDGE_ROUNDING 0x1p-36 // any more lets in planes that only nearly touch the hull
#define EDGE_ROUNDING 0x1p-42
#define SAME_NORMAL 0.99995 // the cosine of an angle too small to be worth another plane

typedef struct {
    Vec4 points[2 * (MAX_FRUSTUM_CORNERS + MAX_EDGES)];
    int count;
    double size;
} UnionHull;

// Fails if the frustum has no corner, as a slab has none, or too many to list.
static bool add_points(UnionHull *hull, const Frustum *frustum) {
    Vec3 corners[MAX_FRUSTUM_CORNERS], edges[MAX_EDGES];
    int corner_count = frustum_corners(frustum, corners);
    int edge_count = frustum_endless_edges(frustum, edges, MAX_EDGES);
    for (int i = 0; i < corner_count; i++) {
        hull->points[hull->count++] = vec4_from(corners[i], 1);
        hull->size = fmax(hull->size, vec3_length(corners[i]));
    }
    for (int i = 0; i < edge_count; i++)
        hull->points[hull->count++] = vec4_from(edges[i], 0);
    return corner_count > 0 && corner_count < MAX_FRUSTUM_CORNERS && edge_count < MAX_EDGES;
}

// Adds a normalized plane, unless it must move more than `leeway` to hold the hull or is much like another.
static bool add_plane(const UnionHull *hull, Plane plane, double leeway, Frustum *out) {
    double least = 0;
    for (int i = 0; i < hull->count; i++) {
        double distance = vec4_dot(plane, hull->points[i]);
        if (distance < (hull->points[i].w == 0 ? -EDGE_ROUNDING : -leeway))
            return false;
        least = hull->points[i].w == 0 ? least : fmin(least, distance);
    }
    for (int i = 0; i < out->count; i++) {
        if (vec3_dot(vec4_xyz(plane), vec4_xyz(out->planes[i])) > SAME_NORMAL)
            return false;
    }
    if (out->count == MAX_FRUSTUM_PLANES)
        return false;
    plane.w -= least;
    out->planes[out->count++] = plane;
    return true;
}

// From the finite point `from` to a homogeneous one.
static Vec3 towards(Vec4 from, Vec4 to) {
    return vec3_normalize(vec3_sub(vec4_xyz(to), vec3_scale(vec4_xyz(from), to.w)));
}

// Tries the plane through each three points, facing either way.
static void add_bridges(const UnionHull *hull, double leeway, Frustum *out) {
    const Vec4 *points = hull->points;
    Vec3 spokes[MAX_BRIDGED_POINTS];
    for (int i = 0; i < hull->count; i++) {
        int count = 0;
        for (int j = 0; points[i].w != 0 && j < hull->count; j++) {
            if (j > i || points[j].w == 0)
                spokes[count++] = towards(points[i], points[j]);
        }
        for (int j = 0; j < count; j++) {
            for (int k = 0; k < j; k++) {
                Plane plane = plane_through(vec3_cross(spokes[j], spokes[k]), vec4_xyz(points[i]));
                if (vec3_sum_of_sizes(vec4_xyz(plane)) > 1e-9 && plane_normalize(&plane) &&
                    !add_plane(hull, plane, leeway, out))
                    add_plane(hull, vec4_negate(plane), leeway, out);
            }
        }
    }
}

void frustum_union(const Frustum *a, const Frustum *b, Frustum *out) {
    UnionHull hull = {.count = 0};
    bool is_listed = add_points(&hull, a) && add_points(&hull, b);
    if (!is_listed && (frustum_is_empty(a) || frustum_is_empty(b))) {
        frustum_copy(out, frustum_is_empty(a) ? b : a);
        return;
    }
    out->count = 0;
    bool can_bridge = hull.count <= MAX_BRIDGED_POINTS;
    bool has_names = !a->is_nameless && !a->is_narrowed && !b->is_nameless && !b->is_narrowed;
    double leeway = can_bridge ? FLOAT_ROUNDING * hull.size : INFINITY;
    // Taking the two frustums' planes in step keeps the order that gives them names, if one of each pair will
    // do.
    for (int i = 0; is_listed && i < MAX(a->count, b->count); i++) {
        int added = i < a->count && add_plane(&hull, a->planes[i], leeway, out);
        added += i < b->count && add_plane(&hull, b->planes[i], leeway, out);
        has_names &= added == 1 || (i == 5 && added == 0);
    }
    int own_count = out->count;
    if (is_listed && can_bridge)
        add_bridges(&hull, BRIDGE_ROUNDING * hull.size, out);
    frustum_from_planes(out, !has_names || out->count != own_count);
}
