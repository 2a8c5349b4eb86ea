// Planes.
#pragma once

#include "math/mat4.h"

// Keeps the points p where x * p.x + y * p.y + z * p.z + w >= 0.
typedef Vec4 Plane;

// Signed, and in units of the normal's length.
static inline double plane_distance(Plane plane, Vec3 point) {
    return vec3_dot(vec4_xyz(plane), point) + plane.w;
}

static inline Plane plane_through(Vec3 normal, Vec3 point) {
    return vec4_from(normal, 0 - vec3_dot(normal, point));
}

// Fails, leaving the plane alone, if it has no normal or is not finite.
static inline bool plane_normalize(Plane *plane) {
    Plane unit = vec4_divide(*plane, vec3_length(vec4_xyz(*plane)));
    if (!vec4_is_finite(unit))
        return false;
    *plane = unit;
    return true;
}

// The homogeneous point that lies on all three planes, with either sign. w is 0 if they share a direction.
static inline Vec4 planes_meet(Plane a, Plane b, Plane c) {
    Vec3 p = vec4_xyz(a), q = vec4_xyz(b), r = vec4_xyz(c), qr = vec3_cross(q, r);
    Vec3 sum = vec3_add(vec3_scale(vec3_cross(r, p), -b.w), vec3_scale(vec3_cross(p, q), -c.w));
    return vec4_from(vec3_add(vec3_scale(qr, -a.w), sum), vec3_dot(p, qr));
}

// Normalized, keeping the side from which p, q, r run counter-clockwise. Fails if they lie on one line.
static inline bool plane_from_points(Vec3 p, Vec3 q, Vec3 r, Plane *out) {
    Vec3 normal = vec3_cross(vec3_normalize(vec3_sub(q, p)), vec3_normalize(vec3_sub(r, p)));
    if (!(vec3_length(normal) > 1e-14))
        return false;
    *out = plane_through(vec3_normalize(normal), p);
    return true;
}
