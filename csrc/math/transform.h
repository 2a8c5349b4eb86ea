// Model and view matrices.
#pragma once

#include "math/plane.h"
#include "math/quat.h"

// Scales, then turns by a unit quaternion, then moves.
Mat4 transform_compose(Vec3 translation, Quat rotation, Vec3 scale);

static inline void transform_set_position(Mat4 *a, Vec3 position) {
    for (int row = 0; row < 3; row++)
        a->m[row][3] = vec3_at(position, row);
}

static inline Mat4 transform_translation(Vec3 v) {
    return (Mat4){{{1, 0, 0, v.x}, {0, 1, 0, v.y}, {0, 0, 1, v.z}, {0, 0, 0, 1}}};
}

static inline Mat4 transform_scaling(Vec3 v) {
    return (Mat4){{{v.x, 0, 0, 0}, {0, v.y, 0, 0}, {0, 0, v.z, 0}, {0, 0, 0, 1}}};
}

// a * step: a step in a's own space. `out` may be `a`.
static inline void transform_then(const Mat4 *a, Mat4 step, Mat4 *out) {
    *out = mat4_mul(a, &step);
}

// The unit normal of a surface's image, on the same side of it.
static inline Vec3 transform_normal(const Mat4 *a, Vec3 normal) {
    Mat4 turn = mat4_normal_transform(a);
    return vec3_normalize(mat4_transform_direction(&turn, normal));
}

// The reverse of transform_compose, with the nearest rotation if rounding has bent the axes. A mirror gives a
// negative scale on the axis that leaves the smallest turn. Fails if the matrix has shear or perspective,
// which the three parts cannot express.
bool transform_decompose(const Mat4 *a, Vec3 *translation, Quat *rotation, Vec3 *scale);

// In a normalized plane.
Mat4 transform_reflection(Plane plane);

// World to view space, where the unit vector `z_axis` becomes +z. Any `up` gives an orthonormal matrix.
Mat4 transform_view(Vec3 eye, Vec3 z_axis, Vec3 up);

// mat4_transform_points, shared among the threads.
void transform_points(const Mat4 *a, const void *points, size_t count, bool are_floats, void *out);

// Replaces a box with the smallest axis-aligned one around its image under an affine matrix.
void transform_box(const Mat4 *a, Vec3 *min, Vec3 *max);

// The most that an affine matrix stretches any vector: its largest singular value, or up to a share `leeway`
// more. A larger leeway is faster.
double transform_largest_scale(const Mat4 *a, double leeway);
