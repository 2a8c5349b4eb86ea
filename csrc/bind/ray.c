// Rays and segments against simple shapes, nearest points, and F.barycentric.
#include "bind/box.h"
#include "bind/module.h"
#include "math/closest.h"

// A ray, and the part of it that counts.
typedef struct {
    Ray ray;
    RaySpan span;
} RayPart;

static Segment check_segment(lua_State *L, int index, const char *from, const char *to) {
    Vec3 start = check_finite_vec3(L, index, from);
    return (Segment){start, check_finite_vec3(L, index + 1, to)};
}

// The first two arguments. The function's upvalue says whether they are a segment's ends. A segment that is
// only a point is the very start of any ray.
static RayPart check_ray_part(lua_State *L) {
    if (!lua_toboolean(L, lua_upvalueindex(1)))
        return (RayPart){check_ray(L, 1), WHOLE_RAY};
    Segment segment = check_segment(L, 1, "from", "to");
    Vec3 direction = vec3_sub(segment.to, segment.from);
    return vec3_is_zero(direction) ? (RayPart){{segment.from, {0, 0, 1}}, {0, 0}}
                                   : (RayPart){{segment.from, direction}, {0, 1}};
}

static int push_hit(lua_State *L, bool hits, const double *numbers, int count) {
    if (hits)
        return push_numbers(L, numbers, count);
    lua_pushnil(L);
    return 1;
}

static int hit_box(lua_State *L) {
    RayPart part = check_ray_part(L);
    Extent box = check_box(L, &(int){3});
    bool hits = ray_box(part.ray, box.min, box.max, &part.span);
    return push_hit(L, hits, (const double[]){part.span.enter, part.span.exit}, 2);
}

static int hit_sphere(lua_State *L) {
    RayPart part = check_ray_part(L);
    Vec3 center = check_vec3(L, 3, "center");
    bool hits = ray_sphere(part.ray, center, check_radius(L, 4), &part.span);
    return push_hit(L, hits, (const double[]){part.span.enter, part.span.exit}, 2);
}

static int hit_plane(lua_State *L) {
    RayPart part = check_ray_part(L);
    double t = 0;
    bool hits = ray_plane(part.ray, check_plane(L, 3, "plane"), &t);
    return push_hit(L, hits && t <= part.span.exit, &t, 1);
}

static void check_triangle(lua_State *L, int index, Vec3 corners[3]) {
    for (int i = 0; i < 3; i++)
        corners[i] = check_vec3(L, index + i, (const char *const[]){"a", "b", "c"}[i]);
}

static int hit_triangle(lua_State *L) {
    RayPart part = check_ray_part(L);
    ShearedRay ray = ray_shear(part.ray);
    Vec3 corners[3], weights = {0};
    check_triangle(L, 3, corners);
    double t = 0;
    bool hits = ray_triangle(&ray, corners[0], corners[1], corners[2], &t, &weights);
    return push_hit(L, hits && t <= part.span.exit, (const double[]){t, weights.x, weights.y, weights.z}, 4);
}

static int closest_point(lua_State *L, bool is_line) {
    Vec3 point = check_vec3(L, 1, "point");
    Segment segment = check_segment(L, 2, "a", "b");
    double t = closest_on_segment(segment, point, is_line);
    push_vec3(L, 4, segment_at(segment, t));
    lua_pushnumber(L, t);
    return 2;
}

static int closest_point_on_segment(lua_State *L) {
    return closest_point(L, false);
}

static int closest_point_on_line(lua_State *L) {
    return closest_point(L, true);
}

static int closest_points(lua_State *L, bool are_lines) {
    lua_settop(L, 6);
    Segment first = check_segment(L, 1, "a", "b"), second = check_segment(L, 3, "c", "d");
    check_out(L, 6, &VEC3_TYPE);
    Vec2 t = closest_on_segments(first, second, are_lines);
    push_vec3(L, 5, segment_at(first, t.x));
    push_vec3(L, 6, segment_at(second, t.y));
    return 2 + push_numbers(L, (const double[]){t.x, t.y}, 2);
}

static int closest_points_on_segments(lua_State *L) {
    return closest_points(L, false);
}

static int closest_points_on_lines(lua_State *L) {
    return closest_points(L, true);
}

static int closest_point_on_triangle(lua_State *L) {
    Vec3 point = check_vec3(L, 1, "point"), corners[3];
    check_triangle(L, 2, corners);
    return push_vec3(L, 5, closest_on_triangle(corners, point));
}

static int barycentric_weights(lua_State *L) {
    Vec2 a = check_vec2(L, 1, "a"), b = check_vec2(L, 2, "b"), c = check_vec2(L, 3, "c");
    Vec3 weights;
    if (!barycentric(a, b, c, check_vec2(L, 4, "p"), &weights))
        return push_failure(L, "the triangle has no area, or a point is not finite");
    return push_numbers(L, (const double[]){weights.x, weights.y, weights.z}, 3);
}

void open_ray(lua_State *L) {
    static const luaL_Reg rays[] = {
        {"ray_box", hit_box},
        {"ray_sphere", hit_sphere},
        {"ray_plane", hit_plane},
        {"ray_triangle", hit_triangle},
        {NULL, NULL},
    };
    static const luaL_Reg segments[] = {
        {"segment_box", hit_box},
        {"segment_sphere", hit_sphere},
        {"segment_plane", hit_plane},
        {"segment_triangle", hit_triangle},
        {NULL, NULL},
    };
    static const luaL_Reg functions[] = {
        {"closest_point_on_segment", closest_point_on_segment},
        {"closest_point_on_line", closest_point_on_line},
        {"closest_point_on_triangle", closest_point_on_triangle},
        {"closest_points_on_segments", closest_points_on_segments},
        {"closest_points_on_lines", closest_points_on_lines},
        {"barycentric", barycentric_weights},
        {NULL, NULL},
    };
    lua_pushboolean(L, false);
    luaL_setfuncs(L, rays, 1);
    lua_pushboolean(L, true);
    luaL_setfuncs(L, segments, 1);
    luaL_setfuncs(L, functions, 0);
}
