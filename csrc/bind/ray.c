// F.ray_box and its kin, and F.barycentric.
#include "bind/box.h"
#include "bind/module.h"
#include "bind/value.h"

static int push_miss(lua_State *L) {
    lua_pushnil(L);
    return 1;
}

static int box(lua_State *L) {
    Ray ray = check_ray(L, 1);
    Extent target = check_box(L, &(int){3});
    RaySpan span = WHOLE_RAY;
    return ray_box(ray, target.min, target.max, &span)
               ? push_numbers(L, (const double[]){span.enter, span.exit}, 2)
               : push_miss(L);
}

static int sphere(lua_State *L) {
    Ray ray = check_ray(L, 1);
    Vec3 center = check_vec3(L, 3, "center");
    RaySpan span = WHOLE_RAY;
    if (!ray_sphere(ray, center, check_radius(L, 4), &span))
        return push_miss(L);
    return push_numbers(L, (const double[]){span.enter, span.exit}, 2);
}

static int plane(lua_State *L) {
    Ray ray = check_ray(L, 1);
    double t = 0;
    return ray_plane(ray, check_plane(L, 3, "plane"), &t) ? push_numbers(L, &t, 1) : push_miss(L);
}

static int triangle(lua_State *L) {
    ShearedRay ray = ray_shear(check_ray(L, 1));
    Vec3 a = check_vec3(L, 3, "a"), b = check_vec3(L, 4, "b"), c = check_vec3(L, 5, "c"), weights;
    double t = 0;
    if (!ray_triangle(&ray, a, b, c, &t, &weights))
        return push_miss(L);
    return push_numbers(L, (const double[]){t, weights.x, weights.y, weights.z}, 4);
}

static int barycentric_weights(lua_State *L) {
    Vec2 a = check_vec2(L, 1, "a"), b = check_vec2(L, 2, "b"), c = check_vec2(L, 3, "c");
    Vec3 weights;
    if (!barycentric(a, b, c, check_vec2(L, 4, "p"), &weights))
        return push_failure(L, "the triangle has no area, or a point is not finite");
    return push_numbers(L, (const double[]){weights.x, weights.y, weights.z}, 3);
}

void open_ray(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"ray_box", box},
        {"ray_sphere", sphere},
        {"ray_plane", plane},
        {"ray_triangle", triangle},
        {"barycentric", barycentric_weights},
        {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
