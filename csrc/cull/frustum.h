// Frustums: convex regions, bounded or not, seen from an eye.
#pragma once

#include "math/projection.h"

#define MAX_FRUSTUM_PLANES 80
#define MAX_FRUSTUM_CORNERS (2 * MAX_FRUSTUM_PLANES)

typedef struct {
    int count;      // of planes
    int side_count; // of those that pass through the eye
    bool has_far;
    bool is_narrowed;   // by a portal, so that its sides have no names
    bool is_nameless;   // its planes came in no known order
    bool starts_at_eye; // only a perspective's own near plane lies between it and the eye
    Vec4 eye;           // as projection_eye gives it, or zero if there is none
    // Normalized: the sides, any earlier near planes that still cut something off, near, and far if it
    // exists.
    Plane planes[MAX_FRUSTUM_PLANES];
} Frustum;

static inline int frustum_near_index(const Frustum *frustum) {
    return frustum->count - 1 - frustum->has_far;
}

// Copies only the planes in use.
void frustum_copy(Frustum *to, const Frustum *from);

// These fail, spoiling `out`, if the projection or the affine matrix is singular.
bool frustum_from_projection(const Projection *projection, Frustum *out);
bool frustum_transform(const Frustum *frustum, const Mat4 *matrix, Frustum *out);

// Fills in the rest of a frustum whose count and normalized planes are set. Five or six are taken to be in
// the order of a projection's, unless `is_nameless`, and it then has an eye if the sides meet in one.
void frustum_from_planes(Frustum *frustum, bool is_nameless);

static inline bool frustum_has_eye(const Frustum *frustum) {
    return !vec4_equal(frustum->eye, (Vec4){0});
}

// Lists up to `room` of the unit directions of its endless edges, and gives their count.
int frustum_endless_edges(const Frustum *frustum, Vec3 *edges, int room);

// The convex hull of both, or a little more. `out` is neither.
void frustum_union(const Frustum *a, const Frustum *b, Frustum *out);

bool frustum_is_bounded(const Frustum *frustum);

// Gives their count. For six planes that make eight corners: near then far, bottom then top, left then right.
int frustum_corners(const Frustum *frustum, Vec3 corners[MAX_FRUSTUM_CORNERS]);
