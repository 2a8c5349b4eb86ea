// Nearest points on segments, lines and triangles, any of which may have shrunk to a point.
#pragma once

#include "math/vec.h"

typedef struct {
    Vec3 from, to;
} Segment;

// Exactly its ends at 0 and 1.
static inline Vec3 segment_at(Segment segment, double t) {
    return vec4_xyz(vec4_lerp(vec4_from(segment.from, 0), vec4_from(segment.to, 0), t));
}

// Gives t. `is_line` lets it run past the ends.
double closest_on_segment(Segment segment, Vec3 point, bool is_line);

// Gives a t for each. Of parallel ones, it is one of the nearest pairs.
Vec2 closest_on_segments(Segment a, Segment b, bool are_lines);

Vec3 closest_on_triangle(const Vec3 corners[3], Vec3 point);
