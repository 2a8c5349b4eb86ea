// vec2, vec3, vec4 and quat. They hold the same struct, so most methods are written once for all four.
#include "bind/module.h"
#include "bind/value.h"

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

// Reads numbers, a vector to copy, or a vec3 and w, from `first` on. Gives the index after them in `next`.
static Vec4 check_components(lua_State *L, int first, const Type *type, int *next) {
    int size = vector_size(type), kind = lua_type(L, first);
    if (kind == LUA_TUSERDATA || kind == LUA_TTABLE) {
        bool extends = type == &VEC4_TYPE && lua_type(L, first + 1) == LUA_TNUMBER;
        *next = first + 1 + extends;
        return extends ? vec4_from(check_vec3(L, first, "x"), lua_tonumber(L, first + 1))
                       : check_vector(L, first, "x", type);
    }
    static const char *const names[] = {"x", "y", "z", "w"};
    double values[4] = {0};
    for (int i = 0; i < size; i++)
        values[i] = check_number(L, first + i, names[i]);
    *next = first + size;
    return (Vec4){values[0], values[1], values[2], values[3]};
}

static int construct(lua_State *L, const Type *type) {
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

// The component that the key names, "x" or 1 for the first, or 4 if it names none.
INLINE int component_key(lua_State *L) {
    int type = lua_type(L, 2);
    if (type == LUA_TSTRING) {
        size_t length = 0;
        const char *key = lua_tolstring(L, 2, &length);
        return length == 1 && key[0] >= 'w' && key[0] <= 'z' ? (key[0] - 'w' + 3) % 4 : 4;
    }
    double key = type == LUA_TNUMBER ? lua_tonumber(L, 2) : 0;
    return key == 1 || key == 2 || key == 3 || key == 4 ? (int)key - 1 : 4;
}

static int vector_index(lua_State *L) {
    int component = component_key(L);
    if (component == 4) {
        lua_settop(L, 2);
        lua_rawget(L, lua_upvalueindex(1));
        return 1;
    }
    Self self = check_self(L);
    return component < vector_size(self.type) ? push_numbers(L, (const double *)self.value + component, 1)
                                              : 0;
}

static int vector_newindex(lua_State *L) {
    Self self = check_self(L);
    int component = component_key(L), size = vector_size(self.type);
    if (component >= size)
        bad_value(L, 2, "key", size == 2 ? "x or y" : size == 3 ? "x, y or z" : "x, y, z or w");
    ((double *)self.value)[component] = check_number(L, 3, "value");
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
    double number = lua_tonumber(L, index);
    *operand = (Vec4){number, number, number, number};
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
                  : op == MUL ? (Vec4){a.x * b.x, a.y * b.y, a.z * b.z, a.w * b.w}
                              : (Vec4){a.x / b.x, a.y / b.y, a.z / b.z, a.w / b.w};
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

static int vector_neg(lua_State *L) {
    Self self = check_self(L);
    return push_vector(L, 2, self.type, vec4_negate(*self.value));
}

// Lua passes the operand twice, and the second is no `out`.
static int vector_unm(lua_State *L) {
    lua_settop(L, 1);
    return vector_neg(L);
}

static int vector_dot(lua_State *L) {
    Self self = check_self(L);
    lua_pushnumber(L, vec4_dot(*self.value, check_vector(L, 2, "b", self.type)));
    return 1;
}

static int vector_length(lua_State *L) {
    lua_pushnumber(L, vec4_length(*check_self(L).value));
    return 1;
}

static int vector_distance(lua_State *L) {
    Self self = check_self(L);
    lua_pushnumber(L, vec4_length(vec4_sub(*self.value, check_vector(L, 2, "b", self.type))));
    return 1;
}

static int vector_normalize(lua_State *L) {
    Self self = check_self(L);
    return push_vector(L, 2, self.type, vec4_normalize(*self.value));
}

static int vector_lerp(lua_State *L) {
    Self self = check_self(L);
    Vec4 b = check_vector(L, 2, "b", self.type);
    return push_vector(L, 4, self.type, vec4_lerp(*self.value, b, check_number(L, 3, "t")));
}

static int choose_components(lua_State *L, double (*choose)(double, double)) {
    Self self = check_self(L);
    Vec4 a = *self.value, b = check_vector(L, 2, "b", self.type);
    return push_vector(L, 3, self.type,
                       (Vec4){choose(a.x, b.x), choose(a.y, b.y), choose(a.z, b.z), choose(a.w, b.w)});
}

static int vector_min(lua_State *L) {
    return choose_components(L, fmin);
}

static int vector_max(lua_State *L) {
    return choose_components(L, fmax);
}

static int vec2_cross_method(lua_State *L) {
    Vec2 a = check_vec2(L, 1, "self"), b = check_vec2(L, 2, "b");
    lua_pushnumber(L, a.x * b.y - a.y * b.x);
    return 1;
}

static int vec3_cross_method(lua_State *L) {
    Vec3 a = check_vec3(L, 1, "self");
    return push_vec3(L, 3, vec3_cross(a, check_vec3(L, 2, "b")));
}

static const luaL_Reg SHARED_METHODS[] = {
    {"set", vector_set},
    {"unpack", vector_unpack},
    {"copy", vector_copy},
    {"add", vector_add},
    {"sub", vector_sub},
    {"neg", vector_neg},
    {"dot", vector_dot},
    {"length", vector_length},
    {"normalize", vector_normalize},
    {"lerp", vector_lerp},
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
    {"mul", vector_mul},           {"div", vector_div},   {"min", vector_min},   {"max", vector_max},
    {"distance", vector_distance}, {"__mul", vector_mul}, {"__div", vector_div}, {NULL, NULL},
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
    register_vector_type(L, &VEC2_TYPE, (const luaL_Reg[]){{"cross", vec2_cross_method}, {NULL, NULL}});
    register_vector_type(L, &VEC3_TYPE, (const luaL_Reg[]){{"cross", vec3_cross_method}, {NULL, NULL}});
    register_vector_type(L, &VEC4_TYPE, (const luaL_Reg[]){{NULL, NULL}});
    static const luaL_Reg functions[] = {
        {"vec2", vec2_new}, {"vec3", vec3_new}, {"vec4", vec4_new}, {"quat", quat_new}, {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
