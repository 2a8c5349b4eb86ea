// Planes, which Lua only ever sees normalized.
#include "bind/module.h"
#include "bind/value.h"
#include "math/vector_ops.h"

static Plane *check_self(lua_State *L) {
    return check_object(L, 1, "self", &PLANE_TYPE);
}

// Reads a, b, c, d, or a normal and a point, or a plane to copy. Gives the index after them in `next`.
static Plane check_definition(lua_State *L, int first, int *next) {
    Plane plane;
    if (test_plane(L, first, &plane)) {
        *next = first + 1;
        return plane;
    }
    if (lua_type(L, first) == LUA_TNUMBER) {
        plane.x = check_finite(L, first, "a");
        plane.y = check_finite(L, first + 1, "b");
        plane.z = check_finite(L, first + 2, "c");
        plane.w = check_finite(L, first + 3, "d");
        *next = first + 4;
    } else {
        Vec3 normal = vec3_normalize(check_direction(L, first, "normal"));
        plane = plane_through(normal, check_finite_vec3(L, first + 1, "point"));
        *next = first + 2;
    }
    if (!plane_normalize(&plane))
        bad_argument(L, "normal", "non-zero a, b, c expected, got %f, %f, %f", plane.x, plane.y, plane.z);
    return plane;
}

static int plane_new(lua_State *L) {
    int out = 0;
    Plane plane = check_definition(L, 1, &out);
    return push_plane(L, out, plane);
}

static int from_points(lua_State *L) {
    Vec3 p = check_finite_vec3(L, 1, "p"), q = check_finite_vec3(L, 2, "q"), r = check_finite_vec3(L, 3, "r");
    return plane_from_points(p, q, r, push_out(L, 4, &PLANE_TYPE))
               ? 1
               : push_failure(L, "the points lie on one line");
}

static int plane_set(lua_State *L) {
    Plane *self = check_self(L);
    int next = 0;
    *self = check_definition(L, 2, &next);
    lua_settop(L, 1);
    return 1;
}

static int plane_copy(lua_State *L) {
    return push_plane(L, 2, *check_self(L));
}

static int plane_unpack(lua_State *L) {
    return push_numbers(L, (const double *)check_self(L), 4);
}

static int plane_normal(lua_State *L) {
    return push_vec3(L, 2, vec4_xyz(*check_self(L)));
}

static int plane_distance_method(lua_State *L) {
    const Plane *self = check_self(L);
    lua_pushnumber(L, plane_distance(*self, check_vec3(L, 2, "point")));
    return 1;
}

static int plane_closest_point(lua_State *L) {
    const Plane *self = check_self(L);
    Vec3 point = check_vec3(L, 2, "point");
    return push_vec3(L, 3, vec3_sub(point, vec3_scale(vec4_xyz(*self), plane_distance(*self, point))));
}

static int plane_transform(lua_State *L) {
    Plane plane = *check_self(L);
    const Mat4 *matrix = check_mat4(L, 2, "matrix");
    check_out(L, 3, &PLANE_TYPE);
    Mat4 inverse;
    if (!mat4_inverse(matrix, &inverse))
        return push_failure(L, "the matrix is singular");
    plane = mat4_row_times(plane, &inverse);
    return plane_normalize(&plane) ? push_plane(L, 3, plane) : push_failure(L, "the plane goes to infinity");
}

static int plane_neg(lua_State *L) {
    return push_plane(L, 2, vec4_negate(*check_self(L)));
}

static int plane_unm(lua_State *L) {
    return push_plane(L, 0, vec4_negate(*check_self(L)));
}

static int plane_is_close(lua_State *L) {
    const Plane *self = check_self(L), other = check_plane(L, 2, "b");
    lua_pushboolean(L,
                    numbers_are_close((const double *)self, (const double *)&other, 4, opt_tolerance(L, 3)));
    return 1;
}

// "a" to "d", or 1 to 4. Another number is nil, as in a table.
static int plane_index(lua_State *L) {
    int kind = lua_type(L, 2);
    double position = kind == LUA_TNUMBER                            ? lua_tonumber(L, 2)
                      : kind == LUA_TSTRING && lua_rawlen(L, 2) == 1 ? *lua_tostring(L, 2) - 'a' + 1
                                                                     : 0;
    if (position == 1 || position == 2 || position == 3 || position == 4)
        return push_numbers(L, (const double *)check_self(L) + (int)position - 1, 1);
    return kind == LUA_TNUMBER ? 0 : push_method(L);
}

static int plane_equal(lua_State *L) {
    const Plane *a = test_object(L, 1, &PLANE_TYPE), *b = test_object(L, 2, &PLANE_TYPE);
    lua_pushboolean(L, a && b && vec4_equal(*a, *b));
    return 1;
}

static int plane_tostring(lua_State *L) {
    return push_value_text(L, "plane", (const double *)check_self(L), 4);
}

void open_plane(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"set", plane_set},
        {"copy", plane_copy},
        {"unpack", plane_unpack},
        {"normal", plane_normal},
        {"distance", plane_distance_method},
        {"closest_point", plane_closest_point},
        {"transform", plane_transform},
        {"neg", plane_neg},
        {"is_close", plane_is_close},
        {"__index", plane_index},
        {"__unm", plane_unm},
        {"__eq", plane_equal},
        {"__tostring", plane_tostring},
        {NULL, NULL},
    };
    register_type(L, &PLANE_TYPE, methods);
    luaL_setfuncs(
        L, (const luaL_Reg[]){{"plane", plane_new}, {"plane_from_points", from_points}, {NULL, NULL}}, 0);
}
