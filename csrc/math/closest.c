#include "math/closest.h"

#define PARALLEL_SINE 1e-14

static Vec3 along(Segment segment) {
    return vec3_sub(segment.to, segment.from);
}

static double keep_within(double t, bool is_line) {
    return is_line ? t : t < 0 ? 0 : t > 1 ? 1 : t;
}

double closest_on_segment(Segment segment, Vec3 point, bool is_line) {
    double length = vec3_length(along(segment));
    if (length == 0)
        return 0;
    return keep_within(vec3_dot(vec3_sub(point, segment.from), vec3_divide(along(segment), length)) / length,
                       is_line);
}

// The lines' nearest point on `a`, kept within it, is nearest to some point of `b`, and that to the answer on
// `a`.
Vec2 closest_on_segments(Segment a, Segment b, bool are_lines) {
    Vec3 u = vec3_normalize(along(a)), v = vec3_normalize(along(b)), normal = vec3_cross(u, v);
    double square = vec3_dot(normal, normal), s = 0;
    if (square > PARALLEL_SINE * PARALLEL_SINE)
        s = vec3_dot(vec3_cross(vec3_sub(b.from, a.from), v), normal) / square / vec3_length(along(a));
    double t = closest_on_segment(b, segment_at(a, keep_within(s, are_lines)), are_lines);
    return (Vec2){closest_on_segment(a, segment_at(b, t), are_lines), t};
}

// The point's foot on the plane if that is inside, and otherwise the best of the three edges.
Vec3 closest_on_triangle(const Vec3 corners[3], Vec3 point) {
    Vec3 normal =
        vec3_normalize(vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0])));
    Vec3 best = {NAN, NAN, NAN};
    double least = INFINITY;
    bool is_inside = true;
    for (int i = 0; i < 3; i++) {
        Segment edge = {corners[i], corners[(i + 1) % 3]};
        is_inside &= vec3_dot(vec3_cross(along(edge), vec3_sub(point, edge.from)), normal) > 0;
        Vec3 candidate = segment_at(edge, closest_on_segment(edge, point, false));
        double distance = vec3_length(vec3_sub(candidate, point));
        if (distance < least) {
            least = distance;
            best = candidate;
        }
    }
    return is_inside ? vec3_sub(point, vec3_scale(normal, vec3_dot(vec3_sub(point, corners[0]), normal)))
                     : best;
}
