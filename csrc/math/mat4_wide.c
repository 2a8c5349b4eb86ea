// The matrix work that pays for wide registers. Nothing here is fused, so every set gives the same bits.
#include "base/wide.h"
#include "math/mat4.h"

typedef double Quad __attribute__((vector_size(32)));
typedef float FloatQuad __attribute__((vector_size(16)));
typedef int64_t QuadBits __attribute__((vector_size(32)));

#define SHUFFLE __builtin_shufflevector

// Laplace expansion in 2x2 minors. Lane j works on the cofactors of row j.
bool WIDE(mat4_invert)(const Mat4 *a, double share, Mat4 *out) {
    Quad rows[4], sizes = {0};
    UNROLL for (int i = 0; i < 4; i++) {
        memcpy(&rows[i], a->m[i], sizeof(Quad));
        sizes += (Quad)((QuadBits)rows[i] & INT64_MAX);
    }
    Quad even01 = SHUFFLE(rows[0], rows[1], 0, 4, 2, 6), odd01 = SHUFFLE(rows[0], rows[1], 1, 5, 3, 7);
    Quad even23 = SHUFFLE(rows[2], rows[3], 0, 4, 2, 6), odd23 = SHUFFLE(rows[2], rows[3], 1, 5, 3, 7);
    Quad columns[4] = {SHUFFLE(even01, even23, 0, 1, 4, 5), SHUFFLE(odd01, odd23, 0, 1, 4, 5),
                       SHUFFLE(even01, even23, 2, 3, 6, 7), SHUFFLE(odd01, odd23, 2, 3, 6, 7)};
    Quad mate[4], upper[4], lower[4]; // the other row of the lane's pair, and the rows of the other pair
    UNROLL for (int k = 0; k < 4; k++) {
        mate[k] = SHUFFLE(columns[k], columns[k], 1, 0, 3, 2);
        upper[k] = SHUFFLE(columns[k], columns[k], 2, 3, 0, 1);
        lower[k] = SHUFFLE(columns[k], columns[k], 3, 2, 1, 0);
    }
#define MINOR(i, j) (upper[i] * lower[j] - upper[j] * lower[i])
    Quad adjugate[4] = {mate[1] * MINOR(2, 3) - mate[2] * MINOR(1, 3) + mate[3] * MINOR(1, 2),
                        mate[2] * MINOR(0, 3) - mate[0] * MINOR(2, 3) - mate[3] * MINOR(0, 2),
                        mate[0] * MINOR(1, 3) - mate[1] * MINOR(0, 3) + mate[3] * MINOR(0, 1),
                        mate[1] * MINOR(0, 2) - mate[0] * MINOR(1, 2) - mate[2] * MINOR(0, 1)};
    // Expanded by the last column, and divided into the last row, so that an affine inverse ends in
    // exactly 1.
    Quad terms = adjugate[3] * columns[3];
    double determinant = (terms[0] + terms[1]) + (terms[2] + terms[3]);
    double bound = (sizes[0] * sizes[1]) * (sizes[2] * sizes[3]);
    if (!(fabs(determinant) > share * bound && bound > 1e-100 && bound < 1e100))
        return false;
    double scale = 1 / determinant;
    UNROLL for (int i = 0; i < 4; i++) {
        Quad row = i < 3 ? adjugate[i] * scale : adjugate[i] / determinant;
        memcpy(out->m[i], &row, sizeof row);
    }
    return true;
}

void WIDE(mat4_multiply)(const Mat4 *a, const Mat4 *b, Mat4 *out) {
    Quad right[4];
    UNROLL for (int k = 0; k < 4; k++) {
        memcpy(&right[k], b->m[k], sizeof(Quad));
    }
    UNROLL for (int i = 0; i < 4; i++) {
        const double *row = a->m[i];
        Quad product = right[0] * row[0] + right[1] * row[1] + right[2] * row[2] + right[3] * row[3];
        memcpy(out->m[i], &product, sizeof product);
    }
}

INLINE void move_points(const Mat4 *a, const void *points, size_t count, bool are_floats, void *out) {
    Quad columns[4];
    UNROLL for (int k = 0; k < 4; k++) {
        columns[k] = (Quad){a->m[0][k], a->m[1][k], a->m[2][k], a->m[3][k]};
    }
    bool divides = !mat4_is_affine(a);
    for (size_t i = 0; i < 3 * count; i += 3) {
        const float *floats = points;
        Vec3 p = are_floats ? (Vec3){floats[i], floats[i + 1], floats[i + 2]} : ((const Vec3 *)points)[i / 3];
        Quad moved = columns[0] * p.x + columns[1] * p.y + columns[2] * p.z + columns[3];
        if (divides)
            moved /= moved[3];
        FloatQuad rounded = __builtin_convertvector(moved, FloatQuad);
        UNROLL for (size_t k = 0; k < 3; k++) {
            if (are_floats)
                ((float *)out)[i + k] = rounded[k];
            else
                ((double *)out)[i + k] = moved[k];
        }
    }
}

void WIDE(mat4_transform_points)(const Mat4 *a, const void *points, size_t count, bool are_floats,
                                 void *out) {
    if (are_floats)
        move_points(a, points, count, true, out);
    else
        move_points(a, points, count, false, out);
}
