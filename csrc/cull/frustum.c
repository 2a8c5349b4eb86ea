// The planes are the rows of the projection, as in Gribb and Hartmann, "Fast Extraction of Viewing Frustum
// Planes from the World-View-Projection Matrix", 2001.
#include "cull/frustum.h"

#include <string.h>

// Corners come from three planes each, so they carry more error than one distance does.
#define CORNER_ROUNDING 0x1p-42

void frustum_copy(Frustum *to, const Frustum *from) {
    memmove(to, from, offsetof(Frustum, planes) + (size_t)from->count * sizeof(Plane));
}

static bool normalize_planes(Frustum *frustum) {
    for (int i = 0; i < frustum->count; i++) {
        if (!plane_normalize(&frustum->planes[i]))
            return false;
    }
    return vec4_is_finite(frustum->eye);
}

bool frustum_from_projection(const Projection *projection, Frustum *out) {
    out->planes[0] = vec4_add(projection->w, projection->x);
    out->planes[1] = vec4_sub(projection->w, projection->x);
    out->planes[2] = vec4_add(projection->w, projection->y);
    out->planes[3] = vec4_sub(projection->w, projection->y);
    out->planes[4] = projection->z;
    out->planes[5] = projection->far_plane;
    out->has_far = plane_normalize(&out->planes[5]);
    out->count = 5;
    out->side_count = 4;
    out->is_narrowed = out->is_nameless = false;
    out->eye = projection_eye(projection);
    out->starts_at_eye = !projection->is_oblique && out->eye.w != 0;
    bool is_regular = normalize_planes(out);
    out->count += out->has_far;
    return is_regular;
}

// The point or direction that the four sides share, to within the rounding of floats, or zero.
static Vec4 find_eye(const Plane planes[5]) {
    Vec4 meeting = planes_meet(planes[0], planes[1], planes[2]);
    Vec3 along = vec3_normalize(vec3_cross(vec4_xyz(planes[0]), vec4_xyz(planes[2])));
    bool is_parallel = fabs(meeting.w) < 1e-7;
    Vec4 eye = is_parallel ? vec4_from(along, 0) : vec4_divide(meeting, meeting.w);
    if (is_parallel && vec4_dot(planes[4], eye) > 0)
        eye = vec4_negate(eye);
    double error = 1e-6 * (vec3_length(vec4_xyz(eye)) + fabs(vec4_dot(planes[4], eye)));
    bool is_shared = fabs(vec4_dot(planes[1], eye)) <= error && fabs(vec4_dot(planes[3], eye)) <= error;
    return is_shared && vec4_dot(planes[4], eye) < 0 ? eye : (Vec4){0};
}

void frustum_from_planes(Frustum *frustum, bool is_nameless) {
    frustum->is_nameless = is_nameless || frustum->count < 5 || frustum->count > 6;
    frustum->is_narrowed = false;
    frustum->has_far = !frustum->is_nameless && frustum->count == 6;
    frustum->eye = frustum->is_nameless ? (Vec4){0} : find_eye(frustum->planes);
    frustum->side_count = frustum_has_eye(frustum) ? 4 : 0;
    frustum->starts_at_eye = frustum->eye.w != 0;
}

bool frustum_transform(const Frustum *frustum, const Mat4 *matrix, Frustum *out) {
    Mat4 inverse;
    if (!mat4_inverse(matrix, &inverse))
        return false;
    frustum_copy(out, frustum);
    for (int i = 0; i < out->count; i++)
        out->planes[i] = mat4_row_times(out->planes[i], &inverse);
    Vec3 eye = vec4_xyz(out->eye);
    out->eye = out->eye.w == 0 ? vec4_from(vec3_normalize(mat4_transform_direction(matrix, eye)), 0)
                               : vec4_from(mat4_transform_point(matrix, eye), 1);
    return normalize_planes(out);
}

// Whether a homogeneous point is inside, or within rounding of it.
static bool holds(const Frustum *frustum, Vec4 point, double error) {
    for (int i = 0; i < frustum->count; i++) {
        if (vec4_dot(frustum->planes[i], point) < -error)
            return false;
    }
    return true;
}

int frustum_endless_edges(const Frustum *frustum, Vec3 *edges, int room) {
    int count = 0;
    for (int i = 0; i < frustum->count; i++) {
        for (int j = 0; j < frustum->count && count < room; j++) {
            Vec3 edge = vec3_cross(vec4_xyz(frustum->planes[i]), vec4_xyz(frustum->planes[j]));
            double sine = vec3_length(edge);
            if (sine > CORNER_ROUNDING &&
                holds(frustum, vec4_from(vec3_divide(edge, sine), 0), CORNER_ROUNDING))
                edges[count++] = vec3_divide(edge, sine);
        }
    }
    return count;
}

// If it goes on for ever, it does so along a line where two planes meet, unless they are all parallel.
bool frustum_is_bounded(const Frustum *frustum) {
    bool has_edge = false;
    for (int i = 1; i < frustum->count; i++)
        has_edge |= vec3_length(vec3_cross(vec4_xyz(frustum->planes[0]), vec4_xyz(frustum->planes[i]))) >
                    CORNER_ROUNDING;
    return has_edge && frustum_endless_edges(frustum, &(Vec3){0}, 1) == 0;
}

static int add_corner(const Frustum *frustum, Plane a, Plane b, Plane c, Vec3 *corners, int count) {
    Vec4 meeting = planes_meet(a, b, c);
    if (fabs(meeting.w) <= CORNER_ROUNDING || count == MAX_FRUSTUM_CORNERS)
        return count;
    Vec3 corner = vec3_divide(vec4_xyz(meeting), meeting.w);
    double strayed =
        fabs(plane_distance(a, corner)) + fabs(plane_distance(b, corner)) + fabs(plane_distance(c, corner));
    double error = CORNER_ROUNDING * vec3_length(corner) + 2 * strayed;
    if (!holds(frustum, vec4_from(corner, 1), error))
        return count;
    for (int i = 0; i < count; i++) {
        if (vec3_length(vec3_sub(corner, corners[i])) <= 4 * error)
            return count;
    }
    corners[count] = corner;
    return count + 1;
}

int frustum_corners(const Frustum *frustum, Vec3 corners[MAX_FRUSTUM_CORNERS]) {
    const Plane *planes = frustum->planes;
    int count = 0;
    for (int k = frustum->side_count; k < frustum->count; k++) { // three sides meet only at the eye
        for (int j = 0; j < k; j++) {
            for (int i = 0; i < j; i++)
                count = add_corner(frustum, planes[i], planes[j], planes[k], corners, count);
        }
    }
    return count;
}
