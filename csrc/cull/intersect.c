// The planes are taken into the shape's own space, where it is a plain ball or box. Most shapes are settled
// one plane at a time. For the rest, the point nearest the origin inside the planes that cut the shape is
// found as in Seidel, "Small-Dimensional Linear Programming and Convex Hulls Made Easy", 1991.
#include "cull/intersect.h"

#define PARALLEL 1e-14 // the sine of an angle that is only rounding
#define ENDLESS 1e150  // stands for infinity, which would give NaN when multiplied by 0

static bool violates(Plane plane, Vec3 point) {
    return plane_distance(plane, point) < -DISTANCE_ROUNDING * vec3_sum_of_sizes(point);
}

static bool slide_onto(Plane plane, Vec3 direction, Vec3 *point) {
    double rate = vec3_dot(vec4_xyz(plane), direction);
    *point = vec3_sub(*point, vec3_scale(direction, plane_distance(plane, *point) / rate));
    return fabs(rate) > PARALLEL;
}

// Each of these three moves the point, as little as will do, to the inside of the first `count` planes. If a
// plane makes it move, then the answer lies on that plane, which leaves a problem of one dimension less.
static bool settle_on_line(const Plane *planes, int count, Vec3 line, Vec3 *point) {
    for (int i = 0; i < count; i++) {
        if (violates(planes[i], *point) && !slide_onto(planes[i], line, point))
            return false;
    }
    for (int i = 0; i < count; i++) {
        if (violates(planes[i], *point))
            return false;
    }
    return true;
}

static bool settle_on_plane(const Plane *planes, int count, Vec3 normal, Vec3 *point) {
    Vec3 start = *point;
    for (int i = 0; i < count; i++) {
        if (!violates(planes[i], *point))
            continue;
        Vec3 line = vec3_normalize(vec3_cross(normal, vec4_xyz(planes[i])));
        Vec3 across = vec3_normalize(vec3_cross(line, normal));
        *point = start;
        if (!slide_onto(planes[i], across, point) ||
            !settle_on_line(planes, i, vec3_cross(normal, across), point))
            return false;
    }
    return true;
}

// Whether some point within `radius` of the origin is inside all the planes, which are normalized.
static bool planes_share_point(const Plane *planes, int count, double radius) {
    Vec3 point = {0, 0, 0};
    for (int i = 0; i < count; i++) {
        if (!violates(planes[i], point))
            continue;
        point = vec3_scale(vec4_xyz(planes[i]), -planes[i].w);
        if (!settle_on_plane(planes, i, vec4_xyz(planes[i]), &point) || vec3_length(point) > radius)
            return false;
    }
    return true;
}

bool frustum_is_empty(const Frustum *frustum) {
    return !planes_share_point(frustum->planes, frustum->count, INFINITY);
}

static bool has_nan(Vec3 v) {
    return isnan(v.x) || isnan(v.y) || isnan(v.z);
}

static double make_finite(double value) {
    return CLAMP(value, -ENDLESS, ENDLESS);
}

static Vec3 make_finite_point(Vec3 v) {
    return (Vec3){make_finite(v.x), make_finite(v.y), make_finite(v.z)};
}

// A plane in the shape's space, and the sizes of the terms that made each coefficient.
typedef struct {
    Plane plane;
    Vec4 size;
} LocalPlane;

INLINE LocalPlane local_plane(Plane plane, const Mat4 *model) {
    if (!model)
        return (LocalPlane){plane, vec4_abs(plane)};
    Mat4 sizes = mat4_abs(model);
    return (LocalPlane){mat4_row_times(plane, model), mat4_row_times(vec4_abs(plane), &sizes)};
}

// The most that the distance could be, given rounding.
INLINE double generous_distance(LocalPlane local, Vec3 point) {
    return plane_distance(local.plane, point) +
           DISTANCE_ROUNDING * plane_distance(local.size, vec3_abs(point));
}

// Tests plane by plane. Lists those that cut the ball, with the origin moved to its center.
INLINE Overlap cut_sphere(const Frustum *frustum, Vec3 center, double radius, const Mat4 *model, Plane *cuts,
                          int *count) {
    if (has_nan(center) || isnan(radius) || (model && !mat4_is_finite(model)))
        return PARTLY_INSIDE;
    center = make_finite_point(center);
    radius = make_finite(radius);
    for (int i = 0; i < frustum->count; i++) {
        LocalPlane local = local_plane(frustum->planes[i], model);
        double length = model ? vec3_length(vec4_xyz(local.plane)) : 1, reach = radius * length;
        double distance = generous_distance(local, center) + DISTANCE_ROUNDING * reach;
        if (distance < -reach)
            return OUTSIDE;
        if (distance < reach)
            cuts[(*count)++] = vec4_divide(vec4_from(vec4_xyz(local.plane), distance), length);
    }
    return *count ? PARTLY_INSIDE : WHOLLY_INSIDE;
}

bool plane_rejects_sphere(const Frustum *frustum, Vec3 center, double radius) {
    Plane cuts[MAX_FRUSTUM_PLANES];
    int count = 0;
    return cut_sphere(frustum, center, radius, NULL, cuts, &count) == OUTSIDE;
}

Overlap settle_sphere(const Frustum *frustum, Vec3 center, double radius, const Mat4 *model) {
    Plane cuts[MAX_FRUSTUM_PLANES];
    int count = 0;
    Overlap overlap = cut_sphere(frustum, center, radius, model, cuts, &count);
    return overlap == PARTLY_INSIDE && count > 1 && !planes_share_point(cuts, count, radius) ? OUTSIDE
                                                                                             : overlap;
}

INLINE Vec3 farthest_corner(Plane plane, Vec3 min, Vec3 max) {
    return (Vec3){plane.x > 0 ? max.x : min.x, plane.y > 0 ? max.y : min.y, plane.z > 0 ? max.z : min.z};
}

// Tests plane by plane. Lists those that cut the box.
INLINE Overlap cut_box(const Frustum *frustum, Vec3 min, Vec3 max, const Mat4 *model, Plane *cuts,
                       int *count) {
    if (has_nan(min) || has_nan(max) || (model && !mat4_is_finite(model)))
        return PARTLY_INSIDE;
    min = make_finite_point(min);
    max = make_finite_point(max);
    for (int i = 0; i < frustum->count; i++) {
        LocalPlane local = local_plane(frustum->planes[i], model);
        if (generous_distance(local, farthest_corner(local.plane, min, max)) < 0)
            return OUTSIDE;
        if (generous_distance(local, farthest_corner(local.plane, max, min)) < 0) {
            local.plane.w += DISTANCE_ROUNDING * local.size.w;
            cuts[(*count)++] = local.plane;
        }
    }
    return *count ? PARTLY_INSIDE : WHOLLY_INSIDE;
}

bool plane_rejects_box(const Frustum *frustum, Vec3 min, Vec3 max) {
    Plane cuts[MAX_FRUSTUM_PLANES];
    int count = 0;
    return cut_box(frustum, min, max, NULL, cuts, &count) == OUTSIDE;
}

static __attribute__((noinline)) Overlap settle_box(const Frustum *frustum, Vec3 min, Vec3 max,
                                                    const Mat4 *model) {
    enum { FACES = 6 };
    Plane planes[FACES + MAX_FRUSTUM_PLANES], *cuts = planes + FACES;
    int count = 0;
    Overlap overlap = cut_box(frustum, min, max, model, cuts, &count);
    if (overlap != PARTLY_INSIDE || count < 2)
        return overlap;
    for (int axis = 0; axis < 3; axis++) {
        Vec3 normal = {axis == 0, axis == 1, axis == 2};
        planes[axis] = vec4_from(normal, -make_finite(vec3_at(min, axis)));
        planes[3 + axis] = vec4_from(vec3_scale(normal, -1), make_finite(vec3_at(max, axis)));
    }
    for (int i = 0; i < count; i++)
        plane_normalize(&cuts[i]);
    return planes_share_point(planes, FACES + count, INFINITY) ? PARTLY_INSIDE : OUTSIDE;
}

INLINE bool is_plain_box(const Frustum *frustum, Vec3 min, Vec3 max, const Mat4 *model, Overlap *overlap) {
    Vec3 center = vec3_scale(vec3_add(min, max), 0.5), half = vec3_scale(vec3_sub(max, min), 0.5);
    PlaneReach reach = {INFINITY, INFINITY, INFINITY};
    for (int i = 0; i < frustum->count; i++) {
        Plane plane = model ? mat4_row_times(frustum->planes[i], model) : frustum->planes[i];
        double distance = plane_distance(plane, center), extent = vec3_dot(vec3_abs(vec4_xyz(plane)), half);
        reach = (PlaneReach){MIN(reach.center, distance), MIN(reach.inner, distance + extent),
                             MIN(reach.outer, distance - extent)};
    }
    Vec4 size = vec4_from(vec3_add(vec3_abs(center), half), 1);
    if (model) {
        Mat4 sizes = mat4_abs(model);
        size = mat4_mul_vec4(&sizes, size);
    }
    return is_plain(reach, size.w * (size.x + size.y + size.z), overlap);
}

Overlap intersect_box(const Frustum *frustum, Vec3 min, Vec3 max, const Mat4 *model) {
    Overlap overlap;
    if (model ? is_plain_box(frustum, min, max, model, &overlap)
              : is_plain_box(frustum, min, max, NULL, &overlap))
        return overlap;
    return settle_box(frustum, min, max, model);
}
