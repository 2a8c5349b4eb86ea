// Exact tests of one shape against a frustum. Touching, to within rounding, counts as inside. Bounds with a
// NaN in them may be anywhere, so they are PARTLY_INSIDE.
#pragma once

#include "cull/frustum.h"

typedef enum { OUTSIDE, PARTLY_INSIDE, WHOLLY_INSIDE } Overlap;

#define DISTANCE_ROUNDING 0x1p-48 // as a share of the distance's terms

// The least, over the planes, of the distance of a shape's center, innermost point and outermost point.
typedef struct {
    double center, inner, outer;
} PlaneReach;

// Settles the plain cases, given a bound on the size of the shape's coordinates. Never one with NaN in that.
INLINE bool is_plain(PlaneReach reach, double size, Overlap *overlap) {
    double error = 16 * DISTANCE_ROUNDING * size;
    *overlap = reach.outer > error ? WHOLLY_INSIDE : reach.inner < -error ? OUTSIDE : PARTLY_INSIDE;
    return *overlap != PARTLY_INSIDE || (reach.center > error && reach.outer < -error);
}

// Takes two planes at a time. If their count is odd, the last is taken twice.
INLINE double least_plane_distance(const Plane *planes, int count, Vec3 point) {
    typedef double Pair __attribute__((vector_size(16)));
    double least = INFINITY;
    _Pragma("GCC unroll 3") for (int i = 0; i < count; i += 2) {
        const Plane *a = &planes[i], *b = &planes[MIN(i + 1, count - 1)];
        Pair distance = ((Pair){a->x, b->x} * point.x + (Pair){a->y, b->y} * point.y) +
                        ((Pair){a->z, b->z} * point.z + (Pair){a->w, b->w});
        double lesser = MIN(distance[0], distance[1]);
        least = MIN(least, lesser);
    }
    return least;
}

// What intersect_sphere does with a case that is not plain.
Overlap settle_sphere(const Frustum *frustum, Vec3 center, double radius, const Mat4 *model);

// `model` is NULL or an affine matrix, which may be singular, from the shape's space to the frustum's.
INLINE Overlap intersect_sphere(const Frustum *frustum, Vec3 center, double radius, const Mat4 *model) {
    if (LIKELY(!model)) {
        double least = LIKELY(frustum->count == 6)
                           ? least_plane_distance(frustum->planes, 6, center)
                           : least_plane_distance(frustum->planes, frustum->count, center);
        Overlap overlap;
        if (LIKELY(is_plain((PlaneReach){least, least + radius, least - radius},
                            vec3_sum_of_sizes(center) + radius, &overlap)))
            return overlap;
    }
    return settle_sphere(frustum, center, radius, model);
}

Overlap intersect_box(const Frustum *frustum, Vec3 min, Vec3 max, const Mat4 *model);

// Whether one plane alone has the whole shape outside. What these reject, the exact tests do too.
bool plane_rejects_sphere(const Frustum *frustum, Vec3 center, double radius);
bool plane_rejects_box(const Frustum *frustum, Vec3 min, Vec3 max);

bool frustum_is_empty(const Frustum *frustum);
