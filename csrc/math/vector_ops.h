// The everyday operations on vectors of any size. Components past the size are 0, and may come back as
// anything.
#pragma once

#include "math/quat.h"

static inline Vec4 vec4_splat(double value) {
    return (Vec4){value, value, value, value};
}

static inline Vec4 vec4_mul(Vec4 a, Vec4 b) {
    return (Vec4){a.x * b.x, a.y * b.y, a.z * b.z, a.w * b.w};
}

static inline Vec4 vec4_div(Vec4 a, Vec4 b) {
    return (Vec4){a.x / b.x, a.y / b.y, a.z / b.z, a.w / b.w};
}

static inline Vec4 vec4_add_scaled(Vec4 a, Vec4 b, double factor) {
    return vec4_add(a, vec4_scale(b, factor));
}

// As fmin and fmax, which compilers will not inline: a number wins over NaN.
static inline double lesser(double a, double b) {
    return a < b || isnan(b) ? a : b;
}

static inline double greater(double a, double b) {
    return a > b || isnan(b) ? a : b;
}

static inline Vec4 vec4_min(Vec4 a, Vec4 b) {
    return (Vec4){lesser(a.x, b.x), lesser(a.y, b.y), lesser(a.z, b.z), lesser(a.w, b.w)};
}

static inline Vec4 vec4_max(Vec4 a, Vec4 b) {
    return (Vec4){greater(a.x, b.x), greater(a.y, b.y), greater(a.z, b.z), greater(a.w, b.w)};
}

static inline Vec4 vec4_clamp(Vec4 v, Vec4 low, Vec4 high) {
    return vec4_min(vec4_max(v, low), high);
}

static inline Vec4 vec4_floor(Vec4 v) {
    return (Vec4){floor(v.x), floor(v.y), floor(v.z), floor(v.w)};
}

// In these two, adding 0 leaves no -0. Halves round away from zero.
static inline Vec4 vec4_ceil(Vec4 v) {
    return (Vec4){ceil(v.x) + 0, ceil(v.y) + 0, ceil(v.z) + 0, ceil(v.w) + 0};
}

static inline Vec4 vec4_round(Vec4 v) {
    return (Vec4){round(v.x) + 0, round(v.y) + 0, round(v.z) + 0, round(v.w) + 0};
}

static inline double vec4_length_squared(Vec4 v) {
    return vec4_dot(v, v);
}

static inline double vec4_distance(Vec4 a, Vec4 b) {
    return vec4_length(vec4_sub(a, b));
}

static inline double vec4_distance_squared(Vec4 a, Vec4 b) {
    return vec4_length_squared(vec4_sub(a, b));
}

// From 0 to pi, and precise near both, where an arc cosine is not. Zero is at right angles to any other
// vector.
static inline double vec4_angle(Vec4 a, Vec4 b) {
    a = vec4_normalize(a);
    b = vec4_normalize(b);
    return 2 * atan2(vec4_distance(a, b), vec4_length(vec4_add(a, b)));
}

// In these three, the second vector may have any length. Nothing lies along zero.
static inline Vec4 vec4_project(Vec4 v, Vec4 onto) {
    Vec4 unit = vec4_normalize(onto);
    return vec4_add_scaled((Vec4){0}, unit, vec4_dot(v, unit));
}

static inline Vec4 vec4_project_on_plane(Vec4 v, Vec4 normal) {
    return vec4_sub(v, vec4_project(v, normal));
}

static inline Vec4 vec4_reflect(Vec4 v, Vec4 normal) {
    return vec4_add_scaled(v, vec4_project(v, normal), -2);
}

// Snell's law, for a normal on the side that `v` comes from. Keeps the length. Zero under total reflection.
static inline Vec4 vec4_refract(Vec4 v, Vec4 normal, double ratio) {
    Vec4 across = vec4_scale(vec4_project_on_plane(v, normal), ratio);
    double square = vec4_length_squared(v) - vec4_length_squared(across);
    return square < 0 ? (Vec4){0} : vec4_add_scaled(across, vec4_normalize(normal), -sqrt(square));
}

static inline Vec4 vec4_clamp_length(Vec4 v, double longest) {
    double length = vec4_length(v);
    return length > longest ? vec4_scale(vec4_divide(v, length), longest) : v;
}

// Arrives exactly.
static inline Vec4 vec4_move_towards(Vec4 from, Vec4 to, double step) {
    Vec4 way = vec4_sub(to, from);
    return vec4_length(way) <= step ? to : vec4_add_scaled(from, vec4_normalize(way), step);
}

// Infinities are close to themselves alone, and NaN to nothing.
static inline bool numbers_are_close(const double *a, const double *b, size_t count, double tolerance) {
    bool are_close = true;
    for (size_t i = 0; i < count; i++)
        are_close &= a[i] == b[i] || fabs(a[i] - b[i]) <= tolerance;
    return are_close;
}

static inline Vec4 vec4_cross(Vec4 a, Vec4 b) {
    return vec4_from(vec3_cross(vec4_xyz(a), vec4_xyz(b)), 0);
}

// A vec2's, counter-clockwise with y up.
static inline Vec4 vec4_turn(Vec4 v, double angle) {
    double cosine = cos(angle), sine = sin(angle);
    return (Vec4){v.x * cosine - v.y * sine, v.x * sine + v.y * cosine, 0, 0};
}

// Of a quat that is not zero.
static inline Quat quat_inverse(Quat q) {
    double length = vec4_length(q);
    return vec4_divide(vec4_divide(quat_conjugate(q), length), length);
}

// Where a unit quat turns -z, the way that a camera looks.
static inline Vec3 quat_direction(Quat q) {
    return quat_rotate(q, (Vec3){0, 0, -1});
}

// Of the shortest turn between two unit quats.
static inline double quat_angle(Quat a, Quat b) {
    return 2 * vec4_angle(a, vec4_dot(a, b) < 0 ? vec4_negate(b) : b);
}

// Fails, leaving it alone, if it is zero or not finite.
static inline bool quat_make_unit(Quat *q) {
    double length = vec4_length(*q);
    if (!(length > 0 && length < INFINITY))
        return false;
    *q = vec4_divide(*q, length);
    return true;
}
