// What a box does. Touching counts as overlapping. A box is empty if a min is above its max, and every empty
// box that these functions take or give is EMPTY_EXTENT.
#pragma once

#include "math/extent.h"

static inline bool box_is_empty(Extent box) {
    return box.min.x > box.max.x || box.min.y > box.max.y || box.min.z > box.max.z;
}

// Whether no component of `a` is above that of `b`. False with a NaN.
static inline bool vec3_is_at_most(Vec3 a, Vec3 b) {
    return a.x <= b.x && a.y <= b.y && a.z <= b.z;
}

// With a NaN in `b`, these two keep a's component.
static inline Vec3 vec3_lower(Vec3 a, Vec3 b) {
    return (Vec3){MIN(b.x, a.x), MIN(b.y, a.y), MIN(b.z, a.z)};
}

static inline Vec3 vec3_higher(Vec3 a, Vec3 b) {
    return (Vec3){MAX(b.x, a.x), MAX(b.y, a.y), MAX(b.z, a.z)};
}

// Ignores a `b` with a NaN in it.
static inline Extent box_merge(Extent a, Extent b) {
    return vec3_is_at_most(b.min, b.max) ? (Extent){vec3_lower(a.min, b.min), vec3_higher(a.max, b.max)} : a;
}

static inline Extent box_or_empty(Extent box) {
    return box_is_empty(box) ? EMPTY_EXTENT : box;
}

static inline Extent box_intersection(Extent a, Extent b) {
    return box_or_empty((Extent){vec3_higher(a.min, b.min), vec3_lower(a.max, b.max)});
}

static inline bool box_overlaps(Extent a, Extent b) {
    return vec3_is_at_most(a.min, b.max) && vec3_is_at_most(b.min, a.max) && !box_is_empty(a) &&
           !box_is_empty(b);
}

static inline bool box_contains(Extent outer, Extent inner) {
    return vec3_is_at_most(outer.min, inner.min) && vec3_is_at_most(inner.max, outer.max);
}

// These two are zero for an empty box.
static inline Vec3 box_center(Extent box) {
    return box_is_empty(box) ? (Vec3){0, 0, 0} : vec3_add(vec3_scale(box.min, 0.5), vec3_scale(box.max, 0.5));
}

static inline Vec3 box_size(Extent box) {
    return box_is_empty(box) ? (Vec3){0, 0, 0} : vec3_sub(box.max, box.min);
}

static inline Vec3 box_closest_point(Extent box, Vec3 point) {
    return vec3_lower(vec3_higher(point, box.min), box.max);
}

// 0 inside, and infinite from an empty box.
static inline double box_distance(Extent box, Vec3 point) {
    return vec3_length(vec3_sub(box_closest_point(box, point), point));
}
