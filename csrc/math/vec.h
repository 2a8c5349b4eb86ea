// Vectors of doubles.
#pragma once

#include "base/common.h"

#include <math.h>

#define PI 3.14159265358979323846

typedef struct {
    double x, y;
} Vec2;

typedef struct {
    double x, y, z;
} Vec3;

typedef struct {
    double x, y, z, w;
} Vec4;

static inline Vec3 vec3_add(Vec3 a, Vec3 b) {
    return (Vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline Vec3 vec3_sub(Vec3 a, Vec3 b) {
    return (Vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline Vec3 vec3_scale(Vec3 v, double factor) {
    return (Vec3){v.x * factor, v.y * factor, v.z * factor};
}

static inline Vec3 vec3_divide(Vec3 v, double divisor) {
    return (Vec3){v.x / divisor, v.y / divisor, v.z / divisor};
}

static inline Vec3 vec3_abs(Vec3 v) {
    return (Vec3){fabs(v.x), fabs(v.y), fabs(v.z)};
}

static inline double vec3_sum_of_sizes(Vec3 v) {
    return fabs(v.x) + fabs(v.y) + fabs(v.z);
}

static inline double vec3_dot(Vec3 a, Vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Vec3 vec3_cross(Vec3 a, Vec3 b) {
    return (Vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vec3_at(Vec3 v, int axis) {
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

static inline bool vec3_is_finite(Vec3 v) {
    return isfinite(v.x) && isfinite(v.y) && isfinite(v.z);
}

static inline bool vec3_is_zero(Vec3 v) {
    return v.x == 0 && v.y == 0 && v.z == 0;
}

static inline Vec4 vec4_from(Vec3 v, double w) {
    return (Vec4){v.x, v.y, v.z, w};
}

static inline Vec3 vec4_xyz(Vec4 v) {
    return (Vec3){v.x, v.y, v.z};
}

static inline Vec4 vec4_add(Vec4 a, Vec4 b) {
    return (Vec4){a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
}

static inline Vec4 vec4_sub(Vec4 a, Vec4 b) {
    return (Vec4){a.x - b.x, a.y - b.y, a.z - b.z, a.w - b.w};
}

static inline Vec4 vec4_scale(Vec4 v, double factor) {
    return (Vec4){v.x * factor, v.y * factor, v.z * factor, v.w * factor};
}

static inline Vec4 vec4_divide(Vec4 v, double divisor) {
    return (Vec4){v.x / divisor, v.y / divisor, v.z / divisor, v.w / divisor};
}

static inline Vec4 vec4_negate(Vec4 v) {
    return vec4_sub((Vec4){0, 0, 0, 0}, v); // leaves no -0 to be printed
}

static inline Vec4 vec4_abs(Vec4 v) {
    return (Vec4){fabs(v.x), fabs(v.y), fabs(v.z), fabs(v.w)};
}

static inline double vec4_dot(Vec4 a, Vec4 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

// Exactly a at 0 and b at 1.
static inline Vec4 vec4_lerp(Vec4 a, Vec4 b, double t) {
    return vec4_add(vec4_scale(a, 1 - t), vec4_scale(b, t));
}

static inline bool vec4_equal(Vec4 a, Vec4 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z && a.w == b.w;
}

static inline bool vec4_is_finite(Vec4 v) {
    return vec3_is_finite(vec4_xyz(v)) && isfinite(v.w);
}

// Right even where the square of the length would overflow or vanish.
static inline double vec4_length(Vec4 v) {
    double square = vec4_dot(v, v);
    return square > 1e-290 && square < 1e290 ? sqrt(square) : hypot(hypot(v.x, v.y), hypot(v.z, v.w));
}

// Zero stays zero.
static inline Vec4 vec4_normalize(Vec4 v) {
    double length = vec4_length(v);
    return length == 0 ? v : vec4_divide(v, length);
}

static inline double vec3_length(Vec3 v) {
    return vec4_length(vec4_from(v, 0));
}

static inline Vec3 vec3_normalize(Vec3 v) {
    return vec4_xyz(vec4_normalize(vec4_from(v, 0)));
}

// Some unit vector at right angles to v, which is not zero.
static inline Vec3 vec3_perpendicular(Vec3 v) {
    return vec3_normalize(fabs(v.x) > fabs(v.z) ? (Vec3){-v.y, v.x, 0} : (Vec3){0, -v.z, v.y});
}

static inline void vec3_store(float to[3], Vec3 v) {
    to[0] = (float)v.x, to[1] = (float)v.y, to[2] = (float)v.z;
}

static inline void vec4_store(float to[4], Vec4 v) {
    vec3_store(to, vec4_xyz(v));
    to[3] = (float)v.w;
}
