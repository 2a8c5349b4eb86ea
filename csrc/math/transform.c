#include "math/transform.h"

#include "base/ranges.h"

#define FEWEST_TRANSFORMED_POINTS 32768 // by one thread

// Loose enough for a rotation that has been rounded to three decimals, or has drifted in float32.
#define SHEAR_TOLERANCE 2e-3

// Each sweep of Jacobi's method doubles the number of right digits.
#define MAX_SWEEPS 8

Mat4 transform_compose(Vec3 translation, Quat rotation, Vec3 scale) {
    Mat4 a = quat_to_mat4(rotation);
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++)
            a.m[row][column] *= vec3_at(scale, column);
        a.m[row][3] = vec3_at(translation, row);
    }
    return a;
}

// Gives the axes that were scaled to nothing a direction, so that all three are right-handed.
static void complete_axes(Vec3 axes[3]) {
    int known = 0;
    while (known < 3 && vec3_is_zero(axes[known]))
        known++;
    if (known == 3) {
        known = 0;
        axes[0] = (Vec3){1, 0, 0};
    }
    Vec3 *second = &axes[(known + 1) % 3], *third = &axes[(known + 2) % 3];
    if (vec3_is_zero(*second))
        *second = vec3_is_zero(*third) ? vec3_perpendicular(axes[known]) : vec3_cross(*third, axes[known]);
    if (vec3_is_zero(*third))
        *third = vec3_cross(axes[known], *second);
}

// Averaging nearly orthonormal axes with their inverse transpose doubles the right digits of the nearest
// such.
static void straighten_axes(Vec3 axes[3]) {
    for (int step = 0; step < 3; step++) {
        Vec3 duals[3];
        for (int i = 0; i < 3; i++)
            duals[i] = vec3_cross(axes[(i + 1) % 3], axes[(i + 2) % 3]);
        double determinant = vec3_dot(axes[0], duals[0]);
        for (int i = 0; i < 3; i++)
            axes[i] = vec3_scale(vec3_add(axes[i], vec3_divide(duals[i], determinant)), 0.5);
    }
}

bool transform_decompose(const Mat4 *a, Vec3 *translation, Quat *rotation, Vec3 *scale) {
    if (!mat4_is_nearly_affine(a) || !mat4_is_finite(a))
        return false;
    Vec3 axes[3];
    double lengths[3];
    for (int i = 0; i < 3; i++) {
        lengths[i] = vec3_length(mat4_axis(a, i));
        axes[i] = vec3_normalize(mat4_axis(a, i));
    }
    double shear = 0;
    for (int i = 0; i < 3; i++)
        shear = fmax(shear, fabs(vec3_dot(axes[i], axes[(i + 1) % 3])));
    if (shear > SHEAR_TOLERANCE)
        return false;
    complete_axes(axes);
    if (shear > 1e-15)
        straighten_axes(axes);
    if (vec3_dot(axes[0], vec3_cross(axes[1], axes[2])) < 0) {
        int flipped = 0;
        for (int i = 1; i < 3; i++) {
            if (vec3_at(axes[i], i) < vec3_at(axes[flipped], flipped))
                flipped = i;
        }
        axes[flipped] = vec3_scale(axes[flipped], -1);
        lengths[flipped] = -lengths[flipped];
    }
    *translation = mat4_axis(a, 3);
    *rotation = quat_from_axes(axes);
    *scale = (Vec3){lengths[0], lengths[1], lengths[2]};
    return true;
}

Mat4 transform_reflection(Plane plane) {
    return mat4_from_rows(vec4_sub((Vec4){1, 0, 0, 0}, vec4_scale(plane, 2 * plane.x)),
                          vec4_sub((Vec4){0, 1, 0, 0}, vec4_scale(plane, 2 * plane.y)),
                          vec4_sub((Vec4){0, 0, 1, 0}, vec4_scale(plane, 2 * plane.z)), (Vec4){0, 0, 0, 1});
}

Mat4 transform_view(Vec3 eye, Vec3 z_axis, Vec3 up) {
    Vec3 x_axis = vec3_cross(vec3_normalize(up), z_axis);
    // Looking along `up`, keep the world's x on the right, as a camera that has tilted there would.
    if (vec3_length(x_axis) < 1e-12)
        x_axis = fabs(z_axis.x) < 0.9 ? (Vec3){1, 0, 0} : (Vec3){0, 1, 0};
    Vec3 y_axis = vec3_normalize(vec3_cross(z_axis, x_axis));
    x_axis = vec3_cross(y_axis, z_axis);
    return mat4_from_rows(plane_through(x_axis, eye), plane_through(y_axis, eye), plane_through(z_axis, eye),
                          (Vec4){0, 0, 0, 1});
}

typedef struct {
    const Mat4 *matrix;
    const char *points;
    char *out;
    bool are_floats;
} PointsJob;

static size_t transform_range(const void *context, size_t first, size_t end, uint32_t *list) {
    (void)list;
    const PointsJob *job = context;
    size_t offset = first * 3 * (job->are_floats ? sizeof(float) : sizeof(double));
    DISPATCH(mat4_transform_points)
    (job->matrix, job->points + offset, end - first, job->are_floats, job->out + offset);
    return 0;
}

void transform_points(const Mat4 *a, const void *points, size_t count, bool are_floats, void *out) {
    run_in_ranges(transform_range, &(PointsJob){a, points, out, are_floats}, count, FEWEST_TRANSFORMED_POINTS,
                  NULL);
}

// Arvo, "Transforming Axis-Aligned Bounding Boxes", Graphics Gems, 1990.
void transform_box(const Mat4 *a, Vec3 *min, Vec3 *max) {
    double low[3], high[3];
    UNROLL for (int row = 0; row < 3; row++) {
        low[row] = high[row] = a->m[row][3];
        UNROLL for (int axis = 0; axis < 3; axis++) {
            double factor = a->m[row][axis];
            if (factor == 0) // so that an endless box gives no NaN
                continue;
            double from_min = factor * vec3_at(*min, axis), from_max = factor * vec3_at(*max, axis);
            low[row] += MIN(from_max, from_min); // in this order, each passes on its own corner's NaN
            high[row] += MAX(from_min, from_max);
        }
    }
    *min = (Vec3){low[0], low[1], low[2]};
    *max = (Vec3){high[0], high[1], high[2]};
}

// A symmetric 3x3 matrix. across[i] is the element that is in neither row i nor column i.
typedef struct {
    double diagonal[3], across[3];
} Symmetric;

// One step of Jacobi's method: turns about an axis until across[axis] is 0, which keeps the eigenvalues.
INLINE void turn_about(Symmetric *s, int axis) {
    int i = (axis + 1) % 3, j = (axis + 2) % 3;
    double gap = s->diagonal[j] - s->diagonal[i], twice = 2 * s->across[axis];
    double side = gap + copysign(sqrt(gap * gap + twice * twice), gap);
    if (side == 0)
        return;
    double tangent = twice / side, cosine = 1 / sqrt(1 + tangent * tangent);
    s->diagonal[i] -= tangent * s->across[axis];
    s->diagonal[j] += tangent * s->across[axis];
    double with_i = s->across[j], with_j = s->across[i];
    s->across[j] = cosine * (with_i - tangent * with_j);
    s->across[i] = cosine * (with_j + tangent * with_i);
    s->across[axis] = 0;
}

// Its square is the largest eigenvalue of the axes' dot products, which exceeds the largest element on their
// diagonal by no more than the sum of those across it.
double transform_largest_scale(const Mat4 *a, double leeway) {
    Vec3 x = mat4_axis(a, 0), y = mat4_axis(a, 1), z = mat4_axis(a, 2);
    double size = vec3_sum_of_sizes(x) + vec3_sum_of_sizes(y) + vec3_sum_of_sizes(z), unit = 1;
    if (!isnormal(size))
        return size;
    if (size < 1e-50 || size > 1e50) { // fourth powers must neither overflow nor vanish
        unit = size;
        x = vec3_divide(x, unit);
        y = vec3_divide(y, unit);
        z = vec3_divide(z, unit);
    }
    Symmetric s = {{vec3_dot(x, x), vec3_dot(y, y), vec3_dot(z, z)},
                   {vec3_dot(y, z), vec3_dot(z, x), vec3_dot(x, y)}};
    for (int sweep = 0;; sweep++) {
        double largest = MAX(s.diagonal[0], MAX(s.diagonal[1], s.diagonal[2]));
        double rest = fabs(s.across[0]) + fabs(s.across[1]) + fabs(s.across[2]);
        if (rest <= 2 * leeway * largest || sweep == MAX_SWEEPS)
            return unit * sqrt(largest + rest);
        UNROLL for (int axis = 0; axis < 3; axis++) {
            turn_about(&s, axis);
        }
    }
}
