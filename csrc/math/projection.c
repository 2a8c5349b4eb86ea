// Points and rays are found by intersecting the rows as planes, so no matrix is ever inverted.
// The oblique near plane generalizes Lengyel, "Oblique View Frustum Depth Projection and Clipping", 2005.
#include "math/projection.h"

#include <float.h>

// A sum is told from zero if it exceeds this share of its terms: room for a long chain of matrix products.
#define ROUNDING 0x1p-42

// Sets the near and far planes, given the row of distances. Over w, depth is linear in 1 / distance or, if
// the projection is parallel, in distance.
static void set_range(Projection *p, Vec4 ahead, double n, double f) {
    if (projection_is_parallel(p)) {
        double depth = (f - n) / p->w.w;
        p->near_plane = vec4_divide(vec4_sub(ahead, (Vec4){0, 0, 0, n}), depth);
        p->far_plane = vec4_divide(vec4_sub((Vec4){0, 0, 0, f}, ahead), depth);
    } else {
        double slope = n / (f - n); // 0 if the far plane is at infinity
        Vec4 offset = {0, 0, 0, n + n * slope};
        p->near_plane = vec4_sub(vec4_add(vec4_scale(ahead, 1 + slope), (Vec4){0}), offset);
        p->far_plane = vec4_sub(offset, vec4_scale(ahead, slope));
    }
    p->z = p->near_plane;
    p->reversed_z = p->far_plane;
    p->near_distance = n;
    p->far_distance = f;
    p->is_oblique = false;
}

void projection_perspective(Projection *p, const ViewVolume *v) {
    double ahead = p->left_handed ? 1 : -1, n = v->near_distance;
    double width = v->right - v->left, height = v->top - v->bottom;
    p->x = (Vec4){2 * n / width, 0, 0 - ahead * (v->right + v->left) / width, 0};
    p->y = (Vec4){0, 2 * n / height, 0 - ahead * (v->top + v->bottom) / height, 0};
    p->w = (Vec4){0, 0, ahead, 0};
    set_range(p, p->w, n, v->far_distance);
}

void projection_orthographic(Projection *p, const ViewVolume *v) {
    double width = v->right - v->left, height = v->top - v->bottom;
    p->x = (Vec4){2 / width, 0, 0, 0 - (v->right + v->left) / width};
    p->y = (Vec4){0, 2 / height, 0, 0 - (v->top + v->bottom) / height};
    p->w = (Vec4){0, 0, 0, 1};
    set_range(p, (Vec4){0, 0, p->left_handed ? 1 : -1, 0}, v->near_distance, v->far_distance);
}

// A perspective's distance is its w. A parallel projection's matrix has no eye, so the origin stands for it.
static void find_range(Projection *p) {
    if (projection_is_parallel(p)) {
        p->near_distance = 0 - p->near_plane.w / vec3_length(vec4_xyz(p->near_plane));
        p->far_distance = p->far_plane.w / vec3_length(vec4_xyz(p->far_plane));
        return;
    }
    Vec4 start = planes_meet(p->x, p->y, p->near_plane), end = planes_meet(p->x, p->y, p->far_plane);
    double far_distance = vec4_dot(p->w, end) / end.w;
    p->near_distance = vec4_dot(p->w, start) / start.w;
    p->far_distance = far_distance > 0 ? far_distance : INFINITY;
}

Vec4 projection_distance_row(const Projection *p) {
    if (!projection_is_parallel(p))
        return p->w;
    Vec4 past_near = vec4_scale(p->near_plane, (p->far_distance - p->near_distance) / p->w.w);
    return vec4_add(past_near, (Vec4){0, 0, 0, p->near_distance});
}

void projection_slice(Projection *p, double near_distance, double far_distance) {
    set_range(p, projection_distance_row(p), near_distance, far_distance);
}

void projection_wrap(Projection *p, const Mat4 *matrix) {
    Vec4 y = mat4_row(matrix, 1), z = mat4_row(matrix, 2), w = mat4_row(matrix, 3);
    Plane low = p->zero_to_one ? z : vec4_scale(vec4_add(w, z), 0.5);
    Plane high = vec4_scale(vec4_sub(w, z), p->zero_to_one ? 1 : 0.5);
    Plane far_plane = p->reversed ? low : high;
    // What rounding leaves of an infinite far plane's normal points anywhere.
    bool subtracted = !(p->reversed && p->zero_to_one);
    if (subtracted && vec3_length(vec4_xyz(far_plane)) <= 2 * DBL_EPSILON * vec3_length(vec4_xyz(w)))
        far_plane = (Plane){0, 0, 0, far_plane.w};
    p->x = mat4_row(matrix, 0);
    p->y = p->flip_y ? vec4_negate(y) : y;
    p->w = w;
    p->z = p->near_plane = p->reversed ? high : low;
    p->reversed_z = p->far_plane = far_plane;
    find_range(p);
}

Mat4 projection_matrix(const Projection *p) {
    Vec4 rising = p->reversed ? p->reversed_z : p->z, falling = p->reversed ? p->z : p->reversed_z;
    return mat4_from_rows(p->x, p->flip_y ? vec4_negate(p->y) : p->y,
                          p->zero_to_one ? rising : vec4_sub(rising, falling), p->w);
}

bool projection_equal(const Projection *a, const Projection *b) {
    Mat4 left = projection_matrix(a), right = projection_matrix(b);
    return mat4_equal(&left, &right) && a->is_oblique == b->is_oblique && a->is_mirrored == b->is_mirrored &&
           a->left_handed == b->left_handed && a->zero_to_one == b->zero_to_one &&
           a->reversed == b->reversed && a->flip_y == b->flip_y;
}

void projection_mul(const Projection *p, const Mat4 *a, Projection *out) {
    Projection result = *p;
    Vec4 *rows[] = {&result.x,          &result.y,          &result.z,        &result.w,
                    &result.reversed_z, &result.near_plane, &result.far_plane};
    UNROLL for (size_t i = 0; i < COUNT_OF(rows); i++) {
        *rows[i] = mat4_row_times(*rows[i], a);
    }
    result.is_mirrored ^= mat4_mirrors(a);
    *out = result;
}

// The plane of the points at which `row` over w is `ndc`.
static Plane plane_at(const Projection *p, Vec4 row, double ndc) {
    return vec4_sub(row, vec4_scale(p->w, ndc));
}

void projection_crop(Projection *p, double left, double right, double bottom, double top) {
    p->x = vec4_scale(plane_at(p, p->x, (left + right) / 2), 2 / (right - left));
    p->y = vec4_scale(plane_at(p, p->y, (bottom + top) / 2), 2 / (top - bottom));
}

Vec4 projection_eye(const Projection *p) {
    Vec4 eye = planes_meet(p->x, p->y, p->w);
    if (eye.w != 0)
        return vec4_divide(eye, eye.w);
    return vec4_normalize(vec4_dot(p->near_plane, eye) > 0 ? vec4_negate(eye) : eye);
}

// How far from a normalized plane rounding could have moved a homogeneous point that was on it.
static double distance_error(Plane plane, Vec4 point) {
    return ROUNDING * (vec3_sum_of_sizes(vec4_xyz(point)) + fabs(plane.w * point.w));
}

// Write the plane as a x + b y + c w + d far. Over w, its highest value in the original frustum is then
// |a| + |b| + c, at a far corner, and dividing by that gives the corner depth 1.
const char *projection_make_oblique(Projection *p, Plane plane) {
    Vec4 eye = projection_eye(p);
    double near_distance = fabs(vec4_dot(p->near_plane, eye)) / vec3_length(vec4_xyz(p->near_plane));
    if (!(vec4_dot(plane, eye) < -distance_error(plane, eye) - ROUNDING * near_distance))
        return "the eye is not on the side that the plane discards";

    // A row's coefficient shows at the point where the other three rows vanish.
    Vec4 along_x = planes_meet(p->y, p->w, p->far_plane), along_y = planes_meet(p->x, p->w, p->far_plane);
    Vec4 far_center = planes_meet(p->x, p->y, p->far_plane);
    far_center = vec4_divide(far_center, vec4_dot(p->w, far_center));
    double reach = fabs(vec4_dot(plane, along_x) / vec4_dot(p->x, along_x)) +
                   fabs(vec4_dot(plane, along_y) / vec4_dot(p->y, along_y));
    double highest = reach + vec4_dot(plane, far_center);
    if (!(highest > ROUNDING * reach + distance_error(plane, far_center)))
        return "the plane leaves nothing of the frustum";

    p->z = vec4_divide(plane, highest);
    p->reversed_z = vec4_sub(p->w, p->z);
    p->is_oblique = true;
    return NULL;
}

double projection_depth_span(const Projection *p, Vec2 ndc) {
    if (!p->is_oblique)
        return 1;
    Vec4 end = planes_meet(plane_at(p, p->x, ndc.x), plane_at(p, p->y, ndc.y), p->far_plane);
    return vec4_dot(p->z, end) / vec4_dot(p->w, end);
}

static bool point_on(Plane a, Plane b, Plane c, Vec3 *point) {
    Vec4 meeting = planes_meet(a, b, c);
    *point = vec3_divide(vec4_xyz(meeting), meeting.w);
    return vec3_is_finite(*point);
}

bool projection_unproject(const Projection *p, Vec2 ndc, double depth, Vec3 *point) {
    Plane at_depth = vec4_sub(vec4_scale(p->z, 1 - depth), vec4_scale(p->reversed_z, depth));
    return point_on(plane_at(p, p->x, ndc.x), plane_at(p, p->y, ndc.y), at_depth, point) &&
           plane_distance(p->w, *point) > 0;
}

bool projection_ray(const Projection *p, Vec2 ndc, Ray *ray) {
    Plane column = plane_at(p, p->x, ndc.x), row = plane_at(p, p->y, ndc.y);
    Vec3 direction = vec3_normalize(vec3_cross(vec4_xyz(column), vec4_xyz(row)));
    // w grows away from the eye. Where it is constant, depth does.
    Vec3 ahead = vec4_xyz(projection_is_parallel(p) ? p->near_plane : p->w);
    ray->direction = vec3_dot(direction, ahead) < 0 ? vec3_sub((Vec3){0, 0, 0}, direction) : direction;
    return point_on(column, row, p->near_plane, &ray->origin);
}
