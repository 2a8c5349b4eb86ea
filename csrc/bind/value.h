// Reads and pushes single values: vectors, quaternions, matrices, planes and projections. Reading never
// allocates or runs Lua code. A test_ function gives false or NULL where its check_ function raises.
#pragma once

#include "bind/object.h"
#include "math/projection.h"
#include "math/quat.h"

// vec2, vec3, vec4 and quat all hold a Vec4, whose unused components are 0.
extern const Type VEC2_TYPE, VEC3_TYPE, VEC4_TYPE, QUAT_TYPE;
extern const Type MAT4_TYPE, PLANE_TYPE, PROJECTION_TYPE;

static inline int vector_size(const Type *type) {
    return type == &VEC2_TYPE ? 2 : type == &VEC3_TYPE ? 3 : 4;
}

// With the components past `size` set to 0.
INLINE Vec4 vector_of_size(Vec4 value, int size) {
    return (Vec4){value.x, value.y, size > 2 ? value.z : 0, size > 3 ? value.w : 0};
}

// Userdata of any of the four vector types, or NULL.
INLINE Userdata *test_any_vector(lua_State *L, int index) {
    Userdata *userdata = lua_touserdata(L, index);
    if (!LIKELY(userdata && lua_rawlen(L, index) >= sizeof(Userdata) + sizeof(Vec4)))
        return NULL;
    const Type *type = userdata->type;
    return LIKELY(type == &VEC3_TYPE) || type == &VEC4_TYPE || type == &VEC2_TYPE || type == &QUAT_TYPE
               ? userdata
               : NULL;
}

// Which of them the value has, or NULL.
static inline const Type *vector_type(lua_State *L, int index) {
    const Userdata *userdata = test_any_vector(L, index);
    return userdata ? userdata->type : NULL;
}

// {1, 2, 3} or {x = 1, y = 2, z = 3}, with exactly `size` components.
bool test_vector_table(lua_State *L, int index, int size, Vec4 *vector);
Vec4 check_vector_table(lua_State *L, int index, const char *name, const Type *type);

// Userdata of one of the four vector types, or a table.
INLINE bool test_vector(lua_State *L, int index, const Type *type, Vec4 *vector) {
    const Vec4 *object = test_object(L, index, type);
    if (object)
        *vector = *object;
    return object || test_vector_table(L, index, vector_size(type), vector);
}

INLINE Vec4 check_vector(lua_State *L, int index, const char *name, const Type *type) {
    const Vec4 *object = test_object(L, index, type);
    return LIKELY(object) ? *object : check_vector_table(L, index, name, type);
}

static inline bool test_vec3(lua_State *L, int index, Vec3 *vector) {
    Vec4 all = {0};
    bool found = test_vector(L, index, &VEC3_TYPE, &all);
    *vector = vec4_xyz(all);
    return found;
}

static inline bool test_vec4(lua_State *L, int index, Vec4 *vector) {
    return test_vector(L, index, &VEC4_TYPE, vector);
}

// RGBA, or RGB with an alpha of 1.
static inline bool test_color(lua_State *L, int index, Vec4 *color) {
    if (lua_rawlen(L, index) == 4 || !test_vector(L, index, &VEC3_TYPE, color))
        return test_vec4(L, index, color);
    color->w = 1;
    return true;
}

static inline Vec2 check_vec2(lua_State *L, int index, const char *name) {
    Vec4 all = check_vector(L, index, name, &VEC2_TYPE);
    return (Vec2){all.x, all.y};
}

INLINE Vec3 check_vec3(lua_State *L, int index, const char *name) {
    return vec4_xyz(check_vector(L, index, name, &VEC3_TYPE));
}

INLINE Vec4 check_vec4(lua_State *L, int index, const char *name) {
    return check_vector(L, index, name, &VEC4_TYPE);
}

Vec3 check_finite_vec3(lua_State *L, int index, const char *name);
Vec3 check_direction(lua_State *L, int index, const char *name); // finite and not zero; not normalized
Quat check_rotation(lua_State *L, int index, const char *name);  // a quat that is not zero, normalized

// Any number but a negative one.
static inline double check_radius(lua_State *L, int index) {
    double radius = check_number(L, index, "radius");
    if (radius < 0)
        bad_value(L, index, "radius", "non-negative number");
    return radius;
}

// Reads a quat, or an axis and an angle in either order, or an angle and x, y, z. Moves `index` past them.
Quat check_turn(lua_State *L, int *index);

// Reads x, y, z or a vec3, or else one number for all three if `may_be_even`. Moves `index` past them.
Vec3 check_spread_vec3(lua_State *L, int *index, const char *name, bool may_be_even);

// The optional argument `tolerance`.
double opt_tolerance(lua_State *L, int index);

// A number stands for all three components.
Vec3 check_vec3_or_number(lua_State *L, int index, const char *name);

// Reads a number, vector, quat, plane, matrix or projection, row by row, and gives the count of its numbers.
// Gives 0 for anything else, such as a list.
size_t read_single_value(lua_State *L, int index, Mat4 *numbers);

// The arguments `origin` and `direction`, at `index` and the next.
Ray check_ray(lua_State *L, int index);

// A plane, or its four coefficients as a vec4 or a table. The result is normalized.
bool test_plane(lua_State *L, int index, Plane *plane);
Plane check_plane(lua_State *L, int index, const char *name);

static inline Mat4 *test_mat4(lua_State *L, int index) {
    return test_object(L, index, &MAT4_TYPE);
}

INLINE Mat4 *check_mat4(lua_State *L, int index, const char *name) {
    return check_object(L, index, name, &MAT4_TYPE);
}

const Mat4 *check_affine(lua_State *L, int index, const char *name);

// The matrix's elements in the order that the argument `layout`, "rows" or "columns", names. As that is
// either a copy or a transpose, it also turns elements in that order into a matrix.
Mat4 check_layout(lua_State *L, int layout, const Mat4 *matrix);

static inline Projection *test_projection(lua_State *L, int index) {
    return test_object(L, index, &PROJECTION_TYPE);
}

static inline Projection *check_projection(lua_State *L, int index, const char *name) {
    return check_object(L, index, name, &PROJECTION_TYPE);
}

// "minus_one_to_one" and "zero_to_one", then NULL.
extern const char *const DEPTH_CONVENTIONS[];

// Raises unless the argument at `out` is nil or has that type. A call with several results checks every `out`
// before it writes the first.
void check_out(lua_State *L, int out, const Type *type);

// Pushes the object at `out`, or a new one if that is nil or `out` is 0, for the caller to fill. If the call
// has pushed anything, it must have used lua_settop first, so that an absent `out` is nil.
INLINE void *push_out(lua_State *L, int out, const Type *type) {
    void *object = out ? test_object(L, out, type) : NULL;
    if (LIKELY(object)) {
        lua_pushvalue(L, out);
        return object;
    }
    if (out)
        check_out(L, out, type);
    return new_object(L, type);
}

// These give 1, so that a binding can end with `return push_vec3(L, 3, result)`.
INLINE int push_vector(lua_State *L, int out, const Type *type, Vec4 value) {
    *(Vec4 *)push_out(L, out, type) = vector_of_size(value, vector_size(type));
    return 1;
}

INLINE int push_vec3(lua_State *L, int out, Vec3 value) {
    return push_vector(L, out, &VEC3_TYPE, vec4_from(value, 0));
}

INLINE int push_vec4(lua_State *L, int out, Vec4 value) {
    return push_vector(L, out, &VEC4_TYPE, value);
}

INLINE int push_quat(lua_State *L, int out, Quat value) {
    return push_vector(L, out, &QUAT_TYPE, value);
}

INLINE int push_plane(lua_State *L, int out, Plane normalized) {
    return push_vector(L, out, &PLANE_TYPE, normalized);
}

INLINE int push_mat4(lua_State *L, int out, Mat4 value) {
    *(Mat4 *)push_out(L, out, &MAT4_TYPE) = value;
    return 1;
}

// Pushes each number as a result of its own, and gives their count.
int push_numbers(lua_State *L, const double *numbers, int count);

// Pushes "name(1, 2, 3)", the same in every locale and runtime. Rows of four are set apart if there are more.
int push_value_text(lua_State *L, const char *name, const double *numbers, int count);

// For an operator whose right operand is none of ours: lets that operand's own metamethod answer, as a
// shader's symbolic values need, or else raises.
int defer_operator(lua_State *L, const char *metamethod, const char *expected);

// Gives the stack index of the table at `out`, or of a new one if that is nil, and pushes it.
int push_out_table(lua_State *L, int out, size_t length);

// Makes the table on top of the stack a list of exactly these numbers.
void set_numbers(lua_State *L, const double *numbers, size_t count);

// Item `key` of the list at `list` as a vec3.
Vec3 check_listed_point(lua_State *L, int list, size_t key, const char *name);

// Makes item `key` of the list on top of the stack this vec3, vec4 or plane, reusing one that is there.
void set_listed_value(lua_State *L, size_t key, const Type *type, Vec4 value);

// Drops the items of the list at `index` that come after `length`.
void truncate_list(lua_State *L, int index, size_t length);

// Registers a vector type with its own methods and those that vectors share.
void register_vector_type(lua_State *L, const Type *type, const luaL_Reg own_methods[]);
