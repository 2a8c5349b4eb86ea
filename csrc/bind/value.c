#include "bind/value.h"

#include "bind/module.h"
#include "math/vector_ops.h"

#include <stdio.h>
#include <string.h>

const Type VEC2_TYPE = {"vec2", sizeof(Vec4), true};
const Type VEC3_TYPE = {"vec3", sizeof(Vec4), true};
const Type VEC4_TYPE = {"vec4", sizeof(Vec4), true};
const Type QUAT_TYPE = {"quat", sizeof(Quat), true};
const Type MAT4_TYPE = {"mat4", sizeof(Mat4), true};
const Type PLANE_TYPE = {"plane", sizeof(Plane), true};
const Type PROJECTION_TYPE = {"projection", sizeof(Projection), true};

const char *const DEPTH_CONVENTIONS[] = {"minus_one_to_one", "zero_to_one", NULL};

// The registry holds each of these as a string, because pushing a string afresh could run the collector.
static const char COMPONENT_NAMES[4] = {'x', 'y', 'z', 'w'};

void open_values(lua_State *L) {
    for (int i = 0; i < 4; i++) {
        lua_pushlstring(L, &COMPONENT_NAMES[i], 1);
        lua_rawsetp(L, LUA_REGISTRYINDEX, &COMPONENT_NAMES[i]);
    }
}

// Reads the leading components that are numbers, by position or else by name, and gives their count.
static int read_components(lua_State *L, int table, size_t length, Vec4 *vector) {
    table = table > 0 ? table : lua_absindex(L, table);
    double values[4] = {0};
    int count = 0, wanted = length == 0 ? 4 : (int)MIN(length, 4);
    for (; count < wanted; count++) {
        if (length == 0)
            lua_rawgetp(L, LUA_REGISTRYINDEX, &COMPONENT_NAMES[count]);
        if ((length == 0 ? lua_rawget(L, table) : lua_rawgeti(L, table, count + 1)) != LUA_TNUMBER)
            break;
        values[count] = lua_tonumber(L, -1);
    }
    lua_pop(L, MIN(count + 1, wanted));
    *vector = (Vec4){values[0], values[1], values[2], values[3]};
    return count;
}

bool test_vector_table(lua_State *L, int index, int size, Vec4 *vector) {
    if (!lua_istable(L, index))
        return false;
    size_t length = lua_rawlen(L, index);
    return length <= (size_t)size && read_components(L, index, length, vector) == size;
}

static bool has_type_name(lua_State *L, int index) {
    int top = lua_gettop(L);
    bool is_named = luaL_getmetafield(L, index, "__name");
    lua_settop(L, top);
    return is_named;
}

Vec4 check_vector_table(lua_State *L, int index, const char *name, const Type *type) {
    Vec4 vector;
    int size = vector_size(type);
    if (test_vector_table(L, index, size, &vector))
        return vector;
    if (!lua_istable(L, index) || has_type_name(L, index))
        bad_value(L, index, name, type->name);
    int count = read_components(L, index, lua_rawlen(L, index), &vector);
    if (count >= size)
        count = MAX(count, (int)MIN(lua_rawlen(L, index), INT32_MAX));
    bad_argument(L, name, "%s expected, got a table of %d %s", type->name, count,
                 count == 1 ? "number" : "numbers");
}

static _Noreturn void bad_vector(lua_State *L, const char *name, const char *expected, const Type *type,
                                 Vec4 value) {
    push_value_text(L, type->name, (const double[]){value.x, value.y, value.z, value.w}, vector_size(type));
    bad_argument(L, name, "%s expected, got %s", expected, lua_tostring(L, -1));
}

Vec3 check_finite_vec3(lua_State *L, int index, const char *name) {
    Vec3 vector = check_vec3(L, index, name);
    if (!vec3_is_finite(vector))
        bad_vector(L, name, "finite vec3", &VEC3_TYPE, vec4_from(vector, 0));
    return vector;
}

Vec3 check_direction(lua_State *L, int index, const char *name) {
    Vec3 vector = check_finite_vec3(L, index, name);
    if (vec3_is_zero(vector))
        bad_vector(L, name, "non-zero vec3", &VEC3_TYPE, vec4_from(vector, 0));
    return vector;
}

Quat check_rotation(lua_State *L, int index, const char *name) {
    Quat q = check_vector(L, index, name, &QUAT_TYPE);
    if (!quat_make_unit(&q))
        bad_vector(L, name, "finite non-zero quat", &QUAT_TYPE, q);
    return q;
}

Vec3 check_spread_vec3(lua_State *L, int *index, const char *name, bool may_be_even) {
    int first = (*index)++;
    if (lua_type(L, first) != LUA_TNUMBER)
        return check_vec3(L, first, name);
    if (lua_type(L, first + 1) != LUA_TNUMBER) {
        if (!may_be_even)
            bad_value(L, first, name, "vec3 or three numbers");
        return check_vec3_or_number(L, first, name);
    }
    *index += 2;
    return (Vec3){lua_tonumber(L, first), lua_tonumber(L, first + 1), check_number(L, first + 2, "z")};
}

Quat check_turn(lua_State *L, int *index) {
    int first = (*index)++;
    Vec3 axis;
    double angle = 0;
    if (lua_type(L, first) == LUA_TNUMBER) {
        angle = check_finite(L, first, "angle");
        axis = check_spread_vec3(L, index, "axis", false);
    } else if (lua_type(L, first + 1) == LUA_TNUMBER || test_vec3(L, first, &axis)) {
        axis = check_vec3(L, first, "axis");
        angle = check_finite(L, (*index)++, "angle");
    } else {
        return check_rotation(L, first, "rotation");
    }
    if (!vec3_is_finite(axis) || vec3_is_zero(axis))
        bad_vector(L, "axis", vec3_is_zero(axis) ? "non-zero vec3" : "finite vec3", &VEC3_TYPE,
                   vec4_from(axis, 0));
    return quat_from_axis_angle(vec3_normalize(axis), angle);
}

double opt_tolerance(lua_State *L, int index) {
    double tolerance = opt_finite(L, index, "tolerance", 1e-6);
    if (tolerance < 0)
        bad_value(L, index, "tolerance", "non-negative number");
    return tolerance;
}

Vec3 check_vec3_or_number(lua_State *L, int index, const char *name) {
    if (lua_type(L, index) != LUA_TNUMBER)
        return check_vec3(L, index, name);
    double number = lua_tonumber(L, index);
    return (Vec3){number, number, number};
}

size_t read_single_value(lua_State *L, int index, Mat4 *numbers) {
    const Mat4 *matrix = test_mat4(L, index);
    const Projection *projection = matrix ? NULL : test_projection(L, index);
    if (matrix || projection) {
        *numbers = matrix ? *matrix : projection_matrix(projection);
        return 16;
    }
    if (lua_type(L, index) == LUA_TNUMBER) {
        numbers->m[0][0] = lua_tonumber(L, index);
        return 1;
    }
    const Type *type = test_object(L, index, &PLANE_TYPE) ? &PLANE_TYPE : vector_type(L, index);
    if (type) {
        memcpy(numbers, test_object(L, index, type), sizeof(Vec4));
        return (size_t)vector_size(type);
    }
    for (int size = 2; size <= 4 && lua_rawlen(L, index) == 0; size++) {
        if (test_vector_table(L, index, size, (Vec4 *)numbers))
            return (size_t)size;
    }
    return 0;
}

Ray check_ray(lua_State *L, int index) {
    Vec3 origin = check_finite_vec3(L, index, "origin");
    return (Ray){origin, check_direction(L, index + 1, "direction")};
}

bool test_plane(lua_State *L, int index, Plane *plane) {
    const Plane *object = test_object(L, index, &PLANE_TYPE);
    if (object)
        *plane = *object;
    return object || (test_vec4(L, index, plane) && plane_normalize(plane));
}

Plane check_plane(lua_State *L, int index, const char *name) {
    Plane plane;
    if (test_plane(L, index, &plane))
        return plane;
    if (test_vec4(L, index, &plane))
        bad_vector(L, name, "finite plane with a normal", &PLANE_TYPE, plane);
    bad_value(L, index, name, "plane");
}

const Mat4 *check_affine(lua_State *L, int index, const char *name) {
    const Mat4 *matrix = check_mat4(L, index, name);
    if (!mat4_is_model(matrix))
        bad_vector(L, name, "affine mat4 with the last row 0, 0, 0, 1", &VEC4_TYPE, mat4_row(matrix, 3));
    return matrix;
}

Mat4 check_layout(lua_State *L, int layout, const Mat4 *matrix) {
    bool columns = check_choice(L, layout, "layout", (const char *const[]){"rows", "columns", NULL});
    return columns ? mat4_transpose(matrix) : *matrix;
}

void check_out(lua_State *L, int out, const Type *type) {
    if (!is_absent(L, out))
        check_object(L, out, "out", type);
}

int push_numbers(lua_State *L, const double *numbers, int count) {
    for (int i = 0; i < count; i++)
        lua_pushnumber(L, numbers[i]);
    return count;
}

static void add_number(luaL_Buffer *buffer, double number) {
    char text[48] = "nan";
    if (!isnan(number))
        (void)snprintf(text, sizeof text, "%.14g", number + 0.0);
    // Whatever else it holds is the locale's decimal point.
    size_t before = strspn(text, "0123456789+-einfa");
    luaL_addlstring(buffer, text, before);
    if (text[before]) {
        luaL_addchar(buffer, '.');
        luaL_addstring(buffer, text + before + strcspn(text + before, "0123456789"));
    }
}

int push_value_text(lua_State *L, const char *name, const double *numbers, int count) {
    luaL_Buffer buffer;
    luaL_buffinit(L, &buffer);
    luaL_addstring(&buffer, name);
    luaL_addchar(&buffer, '(');
    for (int i = 0; i < count; i++) {
        luaL_addstring(&buffer, i == 0 ? "" : i % 4 == 0 ? "; " : ", ");
        add_number(&buffer, numbers[i]);
    }
    luaL_addchar(&buffer, ')');
    luaL_pushresult(&buffer);
    return 1;
}

int defer_operator(lua_State *L, const char *metamethod, const char *expected) {
    bool has_out = !is_absent(L, 3);
    lua_settop(L, 2);
    if (has_out || !lua_istable(L, 2) || !luaL_getmetafield(L, 2, metamethod))
        bad_value(L, 2, "b", expected);
    lua_insert(L, 1);
    lua_call(L, 2, 1);
    return 1;
}

int push_out_table(lua_State *L, int out, size_t length) {
    if (is_absent(L, out)) {
        lua_createtable(L, (int)length, 0);
    } else {
        check_table(L, out, "out");
        lua_pushvalue(L, out);
    }
    return lua_gettop(L);
}

void set_numbers(lua_State *L, const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        lua_pushnumber(L, numbers[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    truncate_list(L, -1, count);
}

Vec3 check_listed_point(lua_State *L, int list, size_t key, const char *name) {
    Vec3 point;
    lua_rawgeti(L, list, (lua_Integer)key);
    if (!test_vec3(L, -1, &point))
        bad_argument(L, name, "vec3 expected at item %I, got %s", (lua_Integer)key, luaL_typename(L, -1));
    lua_pop(L, 1);
    return point;
}

void set_listed_value(lua_State *L, size_t key, const Type *type, Vec4 value) {
    lua_rawgeti(L, -1, (lua_Integer)key);
    push_vector(L, test_object(L, -1, type) ? lua_gettop(L) : 0, type, value);
    lua_rawseti(L, -3, (lua_Integer)key);
    lua_pop(L, 1);
}

void truncate_list(lua_State *L, int index, size_t length) {
    index = lua_absindex(L, index);
    for (lua_Integer key = (lua_Integer)length + 1; lua_rawgeti(L, index, key) != LUA_TNIL; key++) {
        lua_pop(L, 1);
        lua_pushnil(L);
        lua_rawseti(L, index, key);
    }
    lua_pop(L, 1);
}
