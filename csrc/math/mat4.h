// 4x4 matrices of doubles, which act on column vectors.
#pragma once

#include "base/cpu.h"
#include "math/vec.h"

typedef struct {
    double m[4][4]; // [row][column]
} Mat4;

static inline Mat4 mat4_from_rows(Vec4 x, Vec4 y, Vec4 z, Vec4 w) {
    return (Mat4){{{x.x, x.y, x.z, x.w}, {y.x, y.y, y.z, y.w}, {z.x, z.y, z.z, z.w}, {w.x, w.y, w.z, w.w}}};
}

// Column by column, as instances and bulk calls hold them.
INLINE Mat4 mat4_from_floats(const float columns[16]) {
    Mat4 a;
    UNROLL for (int k = 0; k < 16; k++) {
        a.m[k % 4][k / 4] = columns[k];
    }
    return a;
}

static inline Mat4 mat4_identity(void) {
    return (Mat4){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};
}

static inline Vec4 mat4_row(const Mat4 *a, int row) {
    return (Vec4){a->m[row][0], a->m[row][1], a->m[row][2], a->m[row][3]};
}

static inline Vec4 mat4_column(const Mat4 *a, int column) {
    return (Vec4){a->m[0][column], a->m[1][column], a->m[2][column], a->m[3][column]};
}

// Columns 0 to 2 are where the axes go, and 3 is where the origin goes.
static inline Vec3 mat4_axis(const Mat4 *a, int column) {
    return vec4_xyz(mat4_column(a, column));
}

static inline Mat4 mat4_transpose(const Mat4 *a) {
    return mat4_from_rows(mat4_column(a, 0), mat4_column(a, 1), mat4_column(a, 2), mat4_column(a, 3));
}

static inline Mat4 mat4_abs(const Mat4 *a) {
    return mat4_from_rows(vec4_abs(mat4_row(a, 0)), vec4_abs(mat4_row(a, 1)), vec4_abs(mat4_row(a, 2)),
                          vec4_abs(mat4_row(a, 3)));
}

// A row vector times a matrix: takes a plane from the matrix's target space back to its source space.
INLINE Vec4 mat4_row_times(Vec4 row, const Mat4 *a) {
    Vec4 xy = vec4_add(vec4_scale(mat4_row(a, 0), row.x), vec4_scale(mat4_row(a, 1), row.y));
    return vec4_add(vec4_add(xy, vec4_scale(mat4_row(a, 2), row.z)), vec4_scale(mat4_row(a, 3), row.w));
}

INLINE Mat4 mat4_mul(const Mat4 *a, const Mat4 *b) {
    return mat4_from_rows(mat4_row_times(mat4_row(a, 0), b), mat4_row_times(mat4_row(a, 1), b),
                          mat4_row_times(mat4_row(a, 2), b), mat4_row_times(mat4_row(a, 3), b));
}

static inline Vec4 mat4_mul_vec4(const Mat4 *a, Vec4 v) {
    return (Vec4){vec4_dot(mat4_row(a, 0), v), vec4_dot(mat4_row(a, 1), v), vec4_dot(mat4_row(a, 2), v),
                  vec4_dot(mat4_row(a, 3), v)};
}

// Divides by w.
static inline Vec3 mat4_transform_point(const Mat4 *a, Vec3 point) {
    Vec4 v = mat4_mul_vec4(a, vec4_from(point, 1));
    return v.w == 1 ? vec4_xyz(v) : vec3_divide(vec4_xyz(v), v.w);
}

static inline Vec3 mat4_transform_direction(const Mat4 *a, Vec3 direction) {
    return (Vec3){vec3_dot(vec4_xyz(mat4_row(a, 0)), direction),
                  vec3_dot(vec4_xyz(mat4_row(a, 1)), direction),
                  vec3_dot(vec4_xyz(mat4_row(a, 2)), direction)};
}

static inline bool mat4_is_affine(const Mat4 *a) {
    return a->m[3][0] == 0 && a->m[3][1] == 0 && a->m[3][2] == 0 && a->m[3][3] == 1;
}

// Allows for a matrix that was inverted in floats.
static inline bool mat4_is_nearly_affine(const Mat4 *a) {
    return fabs(a->m[3][0]) + fabs(a->m[3][1]) + fabs(a->m[3][2]) + fabs(a->m[3][3] - 1) <= 1e-6;
}

bool mat4_equal(const Mat4 *a, const Mat4 *b);
bool mat4_is_finite(const Mat4 *a);
double mat4_determinant(const Mat4 *a);

// A product with a NaN in it has NaN in its last row too. It is still a model, of unknown place.
static inline bool mat4_is_model(const Mat4 *a) {
    return mat4_is_nearly_affine(a) || !mat4_is_finite(a);
}

// Whether the determinant is negative, even if it is too small for a double.
bool mat4_mirrors(const Mat4 *a);

// A determinant that is no more than this share of the sizes of its terms is only rounding error.
#define SINGULAR_SHARE 0x1p-50

// The steps of mat4_inverse. The first fails unless the determinant exceeds `share` of a rough upper bound on
// its terms, and that bound is of a moderate size. The second settles what that leaves in doubt.
KERNEL(bool, mat4_invert, const Mat4 *a, double share, Mat4 *out);
bool mat4_inverse_carefully(const Mat4 *a, Mat4 *out);

// Fails, leaving `out` alone, if the matrix is singular, however its rows and columns are scaled. `out` may
// be `a`.
static inline bool mat4_inverse(const Mat4 *a, Mat4 *out) {
    return LIKELY(DISPATCH(mat4_invert)(a, SINGULAR_SHARE, out)) || mat4_inverse_carefully(a, out);
}

// mat4_mul, to the bit. `out` may be either operand.
KERNEL(void, mat4_multiply, const Mat4 *a, const Mat4 *b, Mat4 *out);

// mat4_transform_point for packed points, which are all floats or all doubles. `out` may be `points`.
KERNEL(void, mat4_transform_points, const Mat4 *a, const void *points, size_t count, bool are_floats,
       void *out);

// The inverse transpose of the upper 3x3 times the size of its determinant. It turns normals, which then need
// normalizing, and exists even for a matrix that flattens.
Mat4 mat4_normal_transform(const Mat4 *a);
