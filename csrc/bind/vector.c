// vec2, vec3, vec4 and quat. They hold the same struct, so most methods are written once for all four.
#include "bind/module.h"
#include "bind/value.h"
#include "math/vector_ops.h"

typedef struct {
    const Type *type;
    Vec4 *value;
} Self;

INLINE Self check_self(lua_State *L) {
    Userdata *userdata = test_any_vector(L, 1);
    if (!userdata)
        bad_value(L, 1, "self", "vector");
    return (Self){userdata->type, (Vec4 *)userdata->body};
}

// A vector to copy or to shorten, or one that lacks only the number that follows it.
static Vec4 check_other_vector(lua_State *L, int first, const Type *type, int *next) {
    const Userdata *other = test_any_vector(L, first);
    int size = vector_size(type);
    *next = first + 1;
    if (size > 2 && lua_type(L, first + 1) == LUA_TNUMBER) {
        Vec4 value = check_vector(L, first, "x", size == 3 ? &VEC2_TYPE : &VEC3_TYPE);
        ((double *)&value)[size - 1] = lua_tonumber(L, (*next)++);
        return value;
    }
    if (other && vector_size(other->type) >= size)
        return vector_of_size(*(const Vec4 *)other->body, size);
    if (other)
        bad_argument(L, "x", "%s, or %s and a number, expected, got %s alone", type->name,
                     size == 3 ? "vec2" : "vec3", other->type->name);
    return check_vector(L, first, "x", type);
}

// Reads numbers or another vector, from `first` on. Gives the index after them in `next`.
static Vec4 check_components(lua_State *L, int first, const Type *type, int *next) {
    int size = vector_size(type), kind = lua_type(L, first);
    if (kind == LUA_TUSERDATA || kind == LUA_TTABLE)
        return check_other_vector(L, first, type, next);
    static const char *const names[] = {"x", "y", "z", "w"};
    double values[4] = {0};
    for (int i = 0; i < size; i++)
        values[i] = check_number(L, first + i, names[i]);
    *next = first + size;
    return (Vec4){values[0], values[1], values[2], values[3]};
}

static int construct(lua_State *L, const Type *type) {
    if (lua_gettop(L) == 1 && lua_type(L, 1) == LUA_TNUMBER && type != &QUAT_TYPE)
        return push_vector(L, 0, type, vec4_splat(lua_tonumber(L, 1)));
    int out = 0;
    Vec4 value =
        lua_gettop(L) == 0 ? (Vec4){0, 0, 0, type == &QUAT_TYPE} : check_components(L, 1, type, &out);
    return push_vector(L, out, type, value);
}

static int vec2_new(lua_State *L) {
    return construct(L, &VEC2_TYPE);
}

static int vec3_new(lua_State *L) {
    return construct(L, &VEC3_TYPE);
}

static int vec4_new(lua_State *L) {
    return construct(L, &VEC4_TYPE);
}

static int quat_new(lua_State *L) {
    return construct(L, &QUAT_TYPE);
}

static int vector_set(lua_State *L) {
    Self self = check_self(L);
    int next = 0;
    *self.value = check_components(L, 2, self.type, &next);
    lua_settop(L, 1);
    return 1;
}

static int vector_unpack(lua_State *L) {
    Self self = check_self(L);
    return push_numbers(L, (const double *)self.value, vector_size(self.type));
}

static int vector_count(lua_State *L) {
    lua_pushinteger(L, vector_size(check_self(L).type));
    return 1;
}

static int vector_copy(lua_State *L) {
    Self self = check_self(L);
    return push_vector(L, 2, self.type, *self.value);
}

static int vector_tostring(lua_State *L) {
    Self self = check_self(L);
    return push_value_text(L, self.type->name, (const double *)self.value, vector_size(self.type));
}

enum { NO_COMPONENT = 4 };

INLINE int letter_component(char letter) {
    return letter >= 'w' && letter <= 'z' ? (letter - 'w' + 3) % 4 : NO_COMPONENT;
}

// Lists the components that the key names, such as "x", "zyx" or 1 for the first, and gives their count, or
// 0.
INLINE int key_components(lua_State *L, int components[4]) {
    int type = lua_type(L, 2);
    if (type == LUA_TNUMBER) {
        double key = lua_tonumber(L, 2);
        components[0] = key == 1 || key == 2 || key == 3 || key == 4 ? (int)key - 1 : NO_COMPONENT;
        return 1;
    }
    size_t length = 0;
    const char *key = type == LUA_TSTRING ? lua_tolstring(L, 2, &length) : "";
    for (size_t i = 0; i < length; i++) {
        if (i == 4 || letter_component(key[i]) == NO_COMPONENT)
            return 0;
        components[i] = letter_component(key[i]);
    }
    return (int)length;
}

static void check_components_exist(lua_State *L, const Type *type, const int *components, int count) {
    int size = vector_size(type);
    bool all_exist = count > 0;
    for (int i = 0; i < count; i++)
        all_exist &= components[i] < size;
    if (!all_exist)
        bad_value(L, 2, "key", size == 2 ? "x or y" : size == 3 ? "x, y or z" : "x, y, z or w");
}

static const Type *type_of_size(int size) {
    return size == 2 ? &VEC2_TYPE : size == 3 ? &VEC3_TYPE : &VEC4_TYPE;
}

// One component past the end is nil, as in a table.
static int vector_index(lua_State *L) {
    int components[4] = {0}, count = key_components(L, components);
    if (count == 0)
        return push_method(L);
    Self self = check_self(L);
    const double *numbers = (const double *)self.value;
    if (LIKELY(count == 1))
        return components[0] < vector_size(self.type) ? push_numbers(L, numbers + components[0], 1) : 0;
    check_components_exist(L, self.type, components, count);
    Vec4 chosen = {0};
    for (int i = 0; i < count; i++)
        ((double *)&chosen)[i] = numbers[components[i]];
    return push_vector(L, 0, type_of_size(count), chosen);
}

static int vector_newindex(lua_State *L) {
    Self self = check_self(L);
    int components[4] = {0}, count = key_components(L, components);
    check_components_exist(L, self.type, components, count);
    Vec4 given = LIKELY(count == 1) ? (Vec4){.x = check_number(L, 3, "value")}
                                    : check_vector(L, 3, "value", type_of_size(count));
    for (int i = 0; i < count; i++)
        ((double *)self.value)[components[i]] = ((const double *)&given)[i];
    return 0;
}

static int vector_equal(lua_State *L) {
    const Type *type = vector_type(L, 1);
    bool equal = type && type == vector_type(L, 2);
    if (equal) {
        const Vec4 *a = test_object(L, 1, type), *b = test_object(L, 2, type);
        equal = vec4_equal(*a, *b);
    }
    lua_pushboolean(L, equal);
    return 1;
}

typedef enum { ADD, SUB, MUL, DIV } Operator;

// A factor or a divisor may be a number too.
INLINE bool test_operand(lua_State *L, int index, const Type *type, Operator op, Vec4 *operand) {
    if (test_vector(L, index, type, operand))
        return true;
    if (op < MUL || lua_type(L, index) != LUA_TNUMBER)
        return false;
    *operand = vec4_splat(lua_tonumber(L, index));
    return true;
}

// Component by component. Either operand may be the one that gives the type.
INLINE int arithmetic(lua_State *L, Operator op) {
    static const char *const metamethods[] = {"__add", "__sub", "__mul", "__div"};
    const Userdata *left = test_any_vector(L, 1);
    const Type *type = LIKELY(left) ? left->type : vector_type(L, 2);
    Vec4 a, b;
    if (LIKELY(left))
        a = *(const Vec4 *)left->body;
    else if (!type || !test_operand(L, 1, type, op, &a))
        bad_value(L, 1, "a", type ? type->name : "vector");
    if (!test_operand(L, 2, type, op, &b))
        return defer_operator(L, metamethods[op], type->name);
    Vec4 result = op == ADD   ? vec4_add(a, b)
                  : op == SUB ? vec4_sub(a, b)
                  : op == MUL ? vec4_mul(a, b)
                              : vec4_div(a, b);
    return push_vector(L, 3, type, result);
}

static int vector_add(lua_State *L) {
    return arithmetic(L, ADD);
}

static int vector_sub(lua_State *L) {
    return arithmetic(L, SUB);
}

static int vector_mul(lua_State *L) {
    return arithmetic(L, MUL);
}

static int vector_div(lua_State *L) {
    return arithmetic(L, DIV);
}

// Each of these defines the method vector_NAME by the function vec4_NAME.
#define METHOD(name, body)                                                                                   \
    static int vector_##name(lua_State *L) {                                                                 \
        Self self = check_self(L);                                                                           \
        return body;                                                                                         \
    }
#define OTHER check_vector(L, 2, "b", self.type)
#define UNARY(name) METHOD(name, push_vector(L, 2, self.type, vec4_##name(*self.value)))
#define BINARY(name) METHOD(name, push_vector(L, 3, self.type, vec4_##name(*self.value, OTHER)))
#define STEPPED(name, number) METHOD(name, push_stepped(L, self, vec4_##name, number))
#define MEASURE(name) METHOD(name, push_number(L, vec4_##name(*self.value)))
#define COMPARE(name) METHOD(name, push_number(L, vec4_##name(*self.value, OTHER)))

INLINE int push_number(lua_State *L, double number) {
    lua_pushnumber(L, number);
    return 1;
}

INLINE int push_stepped(lua_State *L, Self self, Vec4 (*step)(Vec4, Vec4, double), const char *name) {
    Vec4 other = OTHER;
    return push_vector(L, 4, self.type, step(*self.value, other, check_number(L, 3, name)));
}

UNARY(negate)
UNARY(normalize)
UNARY(abs)
UNARY(floor)
UNARY(ceil)
UNARY(round)
BINARY(min)
BINARY(max)
BINARY(reflect)
BINARY(project)
BINARY(project_on_plane)
BINARY(cross)
STEPPED(lerp, "t")
STEPPED(add_scaled, "factor")
STEPPED(move_towards, "step")
STEPPED(refract, "ratio")
MEASURE(length)
MEASURE(length_squared)
COMPARE(dot)
COMPARE(distance)
COMPARE(distance_squared)
COMPARE(angle)

// Lua passes the operand twice, and the second is no `out`.
static int vector_unm(lua_State *L) {
    lua_settop(L, 1);
    return vector_negate(L);
}

// A bound may be one number for all.
static Vec4 check_bound(lua_State *L, int index, const char *name, const Type *type) {
    return lua_type(L, index) == LUA_TNUMBER ? vec4_splat(lua_tonumber(L, index))
                                             : check_vector(L, index, name, type);
}

static int vector_clamp(lua_State *L) {
    Self self = check_self(L);
    Vec4 low = check_bound(L, 2, "low", self.type), high = check_bound(L, 3, "high", self.type);
    return push_vector(L, 4, self.type, vec4_clamp(*self.value, low, high));
}

static int vector_clamp_length(lua_State *L) {
    Self self = check_self(L);
    double longest = check_number(L, 2, "longest");
    if (!(longest >= 0))
        bad_value(L, 2, "longest", "non-negative number");
    return push_vector(L, 3, self.type, vec4_clamp_length(*self.value, longest));
}

// A quat and its negation are the same rotation.
static int vector_is_close(lua_State *L) {
    Self self = check_self(L);
    Vec4 other = OTHER;
    if (self.type == &QUAT_TYPE && vec4_dot(*self.value, other) < 0)
        other = vec4_negate(other);
    lua_pushboolean(
        L, numbers_are_close((const double *)self.value, (const double *)&other, 4, opt_tolerance(L, 3)));
    return 1;
}

static int vector_is_finite(lua_State *L) {
    lua_pushboolean(L, vec4_is_finite(*check_self(L).value));
    return 1;
}

static Vec4 check_flat_self(lua_State *L) {
    return check_vector(L, 1, "self", &VEC2_TYPE);
}

static int vec2_cross_method(lua_State *L) {
    Vec4 a = check_flat_self(L);
    return push_number(L, vec4_cross(a, check_vector(L, 2, "b", &VEC2_TYPE)).z);
}

static int vec2_signed_angle(lua_State *L) {
    Vec4 a = vec4_normalize(check_flat_self(L)), b = vec4_normalize(check_vector(L, 2, "b", &VEC2_TYPE));
    return push_number(L, atan2(vec4_cross(a, b).z + 0, vec4_dot(a, b)));
}

static int vec2_to_polar(lua_State *L) {
    Vec4 v = check_flat_self(L);
    return push_numbers(L, (const double[]){vec4_length(v), atan2(v.y, v.x)}, 2);
}

static int vec2_from_polar(lua_State *L) {
    Vec4 along_x = {.x = check_number(L, 1, "length")};
    return push_vector(L, 3, &VEC2_TYPE, vec4_turn(along_x, check_finite(L, 2, "angle")));
}

static int vec2_rotate(lua_State *L) {
    Vec4 v = check_flat_self(L);
    return push_vector(L, 3, &VEC2_TYPE, vec4_turn(v, check_finite(L, 2, "angle")));
}

static int vec2_perpendicular(lua_State *L) {
    Vec4 v = check_flat_self(L);
    return push_vector(L, 2, &VEC2_TYPE, (Vec4){0 - v.y, v.x, 0, 0});
}

static int vec3_signed_angle(lua_State *L) {
    Vec4 a = check_vector(L, 1, "self", &VEC3_TYPE), b = check_vector(L, 2, "b", &VEC3_TYPE);
    Vec4 axis = vec4_from(vec3_normalize(check_direction(L, 3, "axis")), 0);
    a = vec4_normalize(vec4_project_on_plane(a, axis));
    b = vec4_normalize(vec4_project_on_plane(b, axis));
    return push_number(L, atan2(vec4_dot(vec4_cross(a, b), axis) + 0, vec4_dot(a, b)));
}

static int vec3_rotate(lua_State *L) {
    int out = 2;
    Vec3 v = check_vec3(L, 1, "self");
    Quat turn = check_turn(L, &out);
    return push_vec3(L, out, quat_rotate(turn, v));
}

static int vec3_perpendicular_method(lua_State *L) {
    return push_vec3(L, 2, vec3_perpendicular(check_direction(L, 1, "self")));
}

static const luaL_Reg SHARED_METHODS[] = {
    {"set", vector_set},
    {"unpack", vector_unpack},
    {"copy", vector_copy},
    {"add", vector_add},
    {"sub", vector_sub},
    {"neg", vector_negate},
    {"dot", vector_dot},
    {"length", vector_length},
    {"normalize", vector_normalize},
    {"lerp", vector_lerp},
    {"add_scaled", vector_add_scaled},
    {"length_squared", vector_length_squared},
    {"is_close", vector_is_close},
    {"is_finite", vector_is_finite},
    {"__add", vector_add},
    {"__sub", vector_sub},
    {"__unm", vector_unm},
    {"__eq", vector_equal},
    {"__len", vector_count},
    {"__index", vector_index},
    {"__newindex", vector_newindex},
    {"__tostring", vector_tostring},
    {NULL, NULL},
};

static const luaL_Reg COMPONENTWISE_METHODS[] = {
    {"mul", vector_mul},
    {"div", vector_div},
    {"min", vector_min},
    {"max", vector_max},
    {"abs", vector_abs},
    {"floor", vector_floor},
    {"ceil", vector_ceil},
    {"round", vector_round},
    {"clamp", vector_clamp},
    {"clamp_length", vector_clamp_length},
    {"distance", vector_distance},
    {"distance_squared", vector_distance_squared},
    {"angle", vector_angle},
    {"reflect", vector_reflect},
    {"refract", vector_refract},
    {"project", vector_project},
    {"project_on_plane", vector_project_on_plane},
    {"move_towards", vector_move_towards},
    {"__mul", vector_mul},
    {"__div", vector_div},
    {NULL, NULL},
};

static luaL_Reg *append(luaL_Reg *end, const luaL_Reg *functions) {
    while (functions->name)
        *end++ = *functions++;
    return end;
}

void register_vector_type(lua_State *L, const Type *type, const luaL_Reg own_methods[]) {
    luaL_Reg methods[64] = {{NULL, NULL}};
    luaL_Reg *end = append(append(methods, SHARED_METHODS), own_methods);
    if (type != &QUAT_TYPE)
        append(end, COMPONENTWISE_METHODS);
    register_type(L, type, methods);
}

void open_vector(lua_State *L) {
    static const luaL_Reg vec2_methods[] = {
        {"cross", vec2_cross_method}, {"signed_angle", vec2_signed_angle},   {"to_polar", vec2_to_polar},
        {"rotate", vec2_rotate},      {"perpendicular", vec2_perpendicular}, {NULL, NULL},
    };
    static const luaL_Reg vec3_methods[] = {
        {"cross", vector_cross},
        {"signed_angle", vec3_signed_angle},
        {"rotate", vec3_rotate},
        {"perpendicular", vec3_perpendicular_method},
        {NULL, NULL},
    };
    register_vector_type(L, &VEC2_TYPE, vec2_methods);
    register_vector_type(L, &VEC3_TYPE, vec3_methods);
    register_vector_type(L, &VEC4_TYPE, (const luaL_Reg[]){{NULL, NULL}});
    static const luaL_Reg functions[] = {
        {"vec2", vec2_new},
        {"vec3", vec3_new},
        {"vec4", vec4_new},
        {"quat", quat_new},
        {"vec2_from_polar", vec2_from_polar},
        {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
