// Projections in one canonical form. Conventions exist only where a matrix comes in or goes out.
#pragma once

#include "math/ray.h"

typedef struct {
    // Rows that take a point of the source space to clip space, with y up and 0 <= z <= w.
    Vec4 x, y, z, w;
    // w - z, formed without cancellation: over w, it is 1 at the near plane and 0 at the far plane.
    Vec4 reversed_z;
    // z and reversed_z as they were before any oblique plane. The far one has no normal if it is at infinity.
    Plane near_plane, far_plane;
    // Their distances along the view's axis, in the units of the space that the projection was made in.
    double near_distance, far_distance;
    bool is_oblique;
    bool is_mirrored; // the matrices multiplied on have a negative determinant
    bool left_handed, zero_to_one, reversed, flip_y;
} Projection;

// A view volume: its rectangle on the near plane, and the distances of the near and far planes.
typedef struct {
    double left, right, bottom, top, near_distance, far_distance;
} ViewVolume;

// These three fill in a projection whose four conventions are set and whose other flags are false.
void projection_perspective(Projection *p, const ViewVolume *volume);
void projection_orthographic(Projection *p, const ViewVolume *volume);
void projection_wrap(Projection *p, const Mat4 *matrix);

// To clip space in the projection's own conventions.
Mat4 projection_matrix(const Projection *p);

bool projection_equal(const Projection *a, const Projection *b);

// p * a. `out` may be `p`.
void projection_mul(const Projection *p, const Mat4 *a, Projection *out);

// Narrows the picture to a rectangle of NDC, y up.
void projection_crop(Projection *p, double left, double right, double bottom, double top);

// The row that gives a point's distance along the view's axis.
Vec4 projection_distance_row(const Projection *p);

static inline bool projection_is_parallel(const Projection *p) {
    return vec3_is_zero(vec4_xyz(p->w));
}

// Replaces the near plane, even an oblique one, and the far plane with those at two distances.
void projection_slice(Projection *p, double near_distance, double far_distance);

// A point with w = 1 or, for a parallel projection, the unit direction towards the eye with w = 0.
Vec4 projection_eye(const Projection *p);

// Makes a normalized plane the near plane. Returns NULL, or why it cannot, leaving `p` alone.
const char *projection_make_oblique(Projection *p, Plane plane);

// Below, NDC has y up and depth runs from 0 to 1, whatever the conventions.

static inline Vec2 ndc_from_pixel(double x, double y, double width, double height) {
    return (Vec2){2 * x / width - 1, 1 - 2 * y / height};
}

// The depth at which a ray meets the original far plane.
double projection_depth_span(const Projection *p, Vec2 ndc);

// These fail if the projection is singular. The first also fails for a depth that the ray never reaches.
bool projection_unproject(const Projection *p, Vec2 ndc, double depth, Vec3 *point);
bool projection_ray(const Projection *p, Vec2 ndc, Ray *ray); // from the original near plane; unit direction
