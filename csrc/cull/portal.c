// The new sides are the portal's own edges and the old sides, less those that bound nothing. They are never
// taken from the clipped outline, whose edges can be too short to give a direction.
#include "cull/portal.h"

#include "cull/clip.h"
#include "cull/intersect.h"

#define OUTLINE_CAPACITY (2 * (MAX_PORTAL_POINTS + MAX_FRUSTUM_PLANES))

typedef struct {
    const Vec3 *points;
    int count;
    Vec3 center;
    Vec3 normal;     // the points run counter-clockwise around it
    double rounding; // a distance too small to trust
    double leeway;   // how far from flat and convex the points may be, as they may have been floats
} Portal;

static Portal measure_portal(const Frustum *frustum, const Vec3 *points, int count) {
    Portal portal = {.points = points, .count = count};
    double size = 0;
    for (int i = 0; i < count; i++) {
        Vec3 spoke = vec3_sub(points[i], points[0]), next = vec3_sub(points[(i + 1) % count], points[0]);
        portal.center = vec3_add(portal.center, vec3_divide(points[i], count));
        portal.normal = vec3_add(portal.normal, vec3_cross(spoke, next));
        size = fmax(size, vec3_length(spoke));
    }
    portal.rounding = 0x1p-44 * (size + vec3_length(portal.center) + vec3_length(vec4_xyz(frustum->eye)));
    portal.leeway = size * (1e-3 + fmin(0x1p-22 * vec3_length(portal.center) / size, 0.02));
    bool has_area = vec3_length(portal.normal) > portal.rounding * size;
    portal.normal = has_area ? vec3_normalize(portal.normal) : (Vec3){0, 0, 0};
    return portal;
}

static double least_distance(Plane plane, const Vec3 *points, int count) {
    double least = INFINITY;
    for (int i = 0; i < count; i++)
        least = fmin(least, plane_distance(plane, points[i]));
    return least;
}

// The plane through edge i that also runs along `direction`, facing the center. Fails for a repeated point.
static bool edge_plane(const Portal *portal, int i, Vec3 direction, Plane *plane) {
    Vec3 start = portal->points[i], edge = vec3_sub(portal->points[(i + 1) % portal->count], start);
    *plane = plane_through(vec3_normalize(vec3_cross(direction, edge)), start);
    if (plane_distance(*plane, portal->center) < 0)
        *plane = vec4_negate(*plane);
    return vec3_length(edge) > 1024 * portal->rounding && !vec3_is_zero(vec4_xyz(*plane));
}

// How far inside the portal's edges the points are, at the least, seen along its normal.
static double least_margin(const Portal *portal, const Vec3 *points, int count) {
    double least = INFINITY;
    Plane edge;
    for (int i = 0; i < portal->count; i++) {
        if (edge_plane(portal, i, portal->normal, &edge))
            least = fmin(least, least_distance(edge, points, count));
    }
    return least;
}

// The part of the portal within the frustum's sides. Gives the count of its points.
static int clip_outline(const Frustum *frustum, const Portal *portal, Vec3 outline[OUTLINE_CAPACITY]) {
    Vec4 buffers[2][OUTLINE_CAPACITY];
    ClipPolygon polygon = {(double *)buffers[0], (double *)buffers[1], (size_t)portal->count,
                           OUTLINE_CAPACITY, 4};
    for (int i = 0; i < portal->count; i++)
        buffers[0][i] = vec4_from(portal->points[i], 1);
    if (!clip_polygon(&polygon, frustum->planes, frustum->side_count))
        return 0;
    for (size_t i = 0; i < polygon.count; i++)
        outline[i] = vec4_xyz(*clip_position(&polygon, i));
    return (int)polygon.count;
}

// Leaves room for the near and far planes.
static void add_optional_plane(Frustum *frustum, Plane plane) {
    if (frustum->count < MAX_FRUSTUM_PLANES - 2)
        frustum->planes[frustum->count++] = plane;
}

static void add_sides(const Frustum *frustum, const Portal *portal, const Vec3 *outline, int count,
                      Frustum *out) {
    double touching = 1024 * portal->rounding;
    for (int i = 0; i < portal->count; i++) {
        Vec3 sight = vec3_sub(vec3_scale(portal->points[i], frustum->eye.w), vec4_xyz(frustum->eye));
        Plane side;
        if (!edge_plane(portal, i, sight, &side))
            continue;
        side.w -= fmin(least_distance(side, portal->points, portal->count), 0); // takes in a slight dent
        if (least_distance(side, outline, count) <= touching + portal->leeway)
            add_optional_plane(out, side);
    }
    for (int i = 0; i < frustum->side_count; i++) {
        Plane side = frustum->planes[i];
        if (least_distance(side, portal->points, portal->count) < -portal->rounding &&
            least_distance(side, outline, count) <= touching)
            add_optional_plane(out, side);
    }
    out->side_count = out->count;
}

static PortalResult narrow(const Frustum *frustum, const Portal *portal, Plane opening, Frustum *out) {
    Vec3 outline[OUTLINE_CAPACITY];
    int count = clip_outline(frustum, portal, outline), near_index = frustum_near_index(frustum);
    if (count == 0)
        return PORTAL_UNSEEN;
    // A doorway between the eye and its near plane still shows the room beyond. One that a mirror or an
    // earlier portal cuts away does not.
    if (!frustum->starts_at_eye &&
        least_distance(vec4_negate(frustum->planes[near_index]), outline, count) > portal->rounding)
        return PORTAL_UNSEEN;

    out->count = 0;
    add_sides(frustum, portal, outline, count, out);
    for (int i = frustum->side_count; i <= near_index; i++) {
        if (least_distance(frustum->planes[i], outline, count) < -portal->rounding)
            add_optional_plane(out, frustum->planes[i]);
    }
    out->planes[out->count++] = opening;
    if (frustum->has_far)
        out->planes[out->count++] = frustum->planes[frustum->count - 1];
    out->has_far = frustum->has_far;
    out->is_narrowed = true;
    out->is_nameless = false;
    out->starts_at_eye = false;
    out->eye = frustum->eye;
    return frustum_is_empty(out) ? PORTAL_UNSEEN : PORTAL_SEEN;
}

PortalResult frustum_through(const Frustum *frustum, const Vec3 *points, int count, Frustum *out) {
    Portal portal = measure_portal(frustum, points, count);
    if (vec3_is_zero(portal.normal))
        return PORTAL_UNSEEN;
    Plane opening = plane_through(portal.normal, portal.center);
    if (vec4_dot(opening, frustum->eye) > 0)
        opening = vec4_negate(opening);
    double nearest = least_distance(opening, points, count);
    if (fmin(nearest, least_distance(vec4_negate(opening), points, count)) < -portal.leeway)
        return PORTAL_NOT_FLAT;
    if (least_margin(&portal, points, count) < -portal.leeway)
        return PORTAL_NOT_CONVEX;

    opening.w -= nearest;
    if (vec4_dot(opening, frustum->eye) < (frustum->eye.w == 0 ? -0x1p-44 : -portal.rounding))
        return narrow(frustum, &portal, opening, out);

    // The portal is edge on. An eye that stands in it sees into both rooms.
    Vec3 eye = vec4_xyz(frustum->eye);
    if (frustum->eye.w == 0 || least_margin(&portal, &eye, 1) < -portal.rounding)
        return PORTAL_UNSEEN;
    frustum_copy(out, frustum);
    return PORTAL_SEEN;
}
