// What a quat has beyond the methods of vector.c.
#include "bind/module.h"
#include "bind/value.h"
#include "math/transform.h"
#include "math/vector_ops.h"

static Quat check_self(lua_State *L) {
    return check_vector(L, 1, "self", &QUAT_TYPE);
}

static int quat_mul_method(lua_State *L) {
    if (lua_type(L, 1) == LUA_TNUMBER)
        return push_quat(L, 3, vec4_scale(check_vector(L, 2, "b", &QUAT_TYPE), lua_tonumber(L, 1)));
    Quat a = check_vector(L, 1, "a", &QUAT_TYPE), b;
    Vec3 vector;
    if (test_vector(L, 2, &QUAT_TYPE, &b))
        return push_quat(L, 3, quat_mul(a, b));
    if (test_vec3(L, 2, &vector))
        return push_vec3(L, 3, quat_rotate(check_rotation(L, 1, "a"), vector));
    if (lua_type(L, 2) == LUA_TNUMBER)
        return push_quat(L, 3, vec4_scale(a, lua_tonumber(L, 2)));
    return defer_operator(L, "__mul", "quat, vec3 or number");
}

static int quat_conjugate_method(lua_State *L) {
    return push_quat(L, 2, quat_conjugate(check_self(L)));
}

static int quat_inverse_method(lua_State *L) {
    Quat q = check_self(L);
    check_out(L, 2, &QUAT_TYPE);
    if (vec4_length(q) == 0)
        return push_failure(L, "a zero quat has no inverse");
    return push_quat(L, 2, quat_inverse(q));
}

static int quat_slerp_method(lua_State *L) {
    Quat a = check_rotation(L, 1, "self"), b = check_rotation(L, 2, "b");
    return push_quat(L, 4, quat_slerp(a, b, check_finite(L, 3, "t")));
}

static int quat_angle_method(lua_State *L) {
    Quat a = check_rotation(L, 1, "self");
    lua_pushnumber(L, quat_angle(a, check_rotation(L, 2, "b")));
    return 1;
}

static int quat_rotate_towards(lua_State *L) {
    Quat a = check_rotation(L, 1, "self"), b = check_rotation(L, 2, "b");
    double step = check_number(L, 3, "step"), angle = quat_angle(a, b);
    return push_quat(L, 4, angle <= step || angle == 0 ? b : quat_slerp(a, b, step / angle));
}

static int quat_pow(lua_State *L) {
    Quat q = check_rotation(L, 1, "self");
    return push_quat(L, 3, quat_slerp((Quat){0, 0, 0, 1}, q, check_finite(L, 2, "exponent")));
}

static int quat_direction_method(lua_State *L) {
    return push_vec3(L, 2, quat_direction(check_rotation(L, 1, "self")));
}

static int quat_to_axis_angle_method(lua_State *L) {
    Vec3 axis;
    double angle = quat_to_axis_angle(check_rotation(L, 1, "self"), &axis);
    push_vec3(L, 2, axis);
    lua_pushnumber(L, angle);
    return 2;
}

static const int *opt_order(lua_State *L, int index) {
    static const char *const names[] = {"yxz", "xyz", "xzy", "yzx", "zxy", "zyx", NULL};
    static const int orders[][3] = {{1, 0, 2}, {0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    return orders[opt_choice(L, index, "order", names, 0)];
}

static int quat_to_euler_method(lua_State *L) {
    Quat q = check_rotation(L, 1, "self");
    Vec3 angles = quat_to_euler(q, opt_order(L, 2));
    return push_numbers(L, (const double[]){angles.x, angles.y, angles.z}, 3);
}

static int from_euler(lua_State *L) {
    Vec3 angles;
    angles.x = check_finite(L, 1, "x");
    angles.y = check_finite(L, 2, "y");
    angles.z = check_finite(L, 3, "z");
    return push_quat(L, 5, quat_from_euler(angles, opt_order(L, 4)));
}

static int from_axis_angle(lua_State *L) {
    if (lua_type(L, 1) != LUA_TNUMBER)
        check_vec3(L, 1, "axis");
    int out = 1;
    Quat turn = check_turn(L, &out);
    return push_quat(L, out, turn);
}

// A view matrix's rows are the axes of its camera.
static int from_direction(lua_State *L) {
    Vec3 back = vec3_normalize(vec3_sub((Vec3){0, 0, 0}, check_direction(L, 1, "direction")));
    Mat4 view = transform_view((Vec3){0, 0, 0}, back,
                               is_absent(L, 2) ? (Vec3){0, 1, 0} : check_direction(L, 2, "up"));
    Vec3 axes[3] = {vec4_xyz(mat4_row(&view, 0)), vec4_xyz(mat4_row(&view, 1)), back};
    return push_quat(L, 3, quat_from_axes(axes));
}

static int between(lua_State *L) {
    Vec3 from = vec3_normalize(check_direction(L, 1, "from")),
         to = vec3_normalize(check_direction(L, 2, "to"));
    return push_quat(L, 3, quat_between(from, to));
}

static int from_matrix(lua_State *L) {
    const Mat4 *matrix = check_mat4(L, 1, "matrix");
    check_out(L, 2, &QUAT_TYPE);
    Vec3 translation, scale;
    Quat rotation;
    if (!transform_decompose(matrix, &translation, &rotation, &scale))
        return push_failure(L, "the matrix has shear or perspective, or is not finite");
    return push_quat(L, 2, rotation);
}

void open_quat(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"mul", quat_mul_method},
        {"conjugate", quat_conjugate_method},
        {"inverse", quat_inverse_method},
        {"slerp", quat_slerp_method},
        {"angle", quat_angle_method},
        {"rotate_towards", quat_rotate_towards},
        {"pow", quat_pow},
        {"direction", quat_direction_method},
        {"to_axis_angle", quat_to_axis_angle_method},
        {"to_euler", quat_to_euler_method},
        {"__mul", quat_mul_method},
        {NULL, NULL},
    };
    static const luaL_Reg functions[] = {
        {"quat_from_axis_angle", from_axis_angle},
        {"quat_from_euler", from_euler},
        {"quat_from_matrix", from_matrix},
        {"quat_from_direction", from_direction},
        {"quat_between", between},
        {NULL, NULL},
    };
    register_vector_type(L, &QUAT_TYPE, methods);
    luaL_setfuncs(L, functions, 0);
}
