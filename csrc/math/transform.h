// Model and view matrices.
#pragma once

#include "math/plane.h"
#include "math/quat.h"

// Scales, then turns by a unit quaternion, then moves.
Mat4 transform_compose(Vec3 translation, Quat rotation, Vec3 scale);

// The reverse. A mirror gives a negative scale on the axis that leaves the smallest turn. Fails if the matrix
// has shear or perspective, which the three parts cannot express.
bool transform_decompose(const Mat4 *a, Vec3 *translation, Quat *rotation, Vec3 *scale);

// In a normalized plane.
Mat4 transform_reflection(Plane plane);

// World to view space, where the unit vector `z_axis` becomes +z. Any `up` gives an orthonormal matrix.
Mat4 transform_view(Vec3 eye, Vec3 z_axis, Vec3 up);

// Replaces a box with the smallest axis-aligned one around its image under an affine matrix.
void transform_box(const Mat4 *a, Vec3 *min, Vec3 *max);

// The most that an affine matrix stretches any vector: its largest singular value, or up to a share `leeway`
// more. A larger leeway is faster.
double transform_largest_scale(const Mat4 *a, double leeway);
