// Shader objects, and frustum.shader.backend: what the compiler in lua/frustum/shader needs of C.
#include "bind/shader.h"

#include "bind/bulk.h"
#include "bind/mesh.h"
#include "bind/module.h"
#include "bind/shader_inputs.h"
#include "bind/variants.h"
#include "shade/ops.h"

#include <string.h>

const Type SHADER_TYPE = {"shader", sizeof(ShaderObject), false};

#define PASS_SOURCES (sizeof(PassConstants) / sizeof(double))

static void push_module(lua_State *L, const char *name) {
    lua_getglobal(L, "require");
    lua_pushstring(L, name);
    lua_call(L, 1, 1);
}

void push_default_shader(lua_State *L) {
    push_module(L, "frustum.materials");
    lua_getfield(L, -1, "unlit");
    lua_remove(L, -2);
}

static void lay_out_shader(ShaderObject *shader, Layout *layout, size_t uniforms, size_t sources) {
    shader->uniforms = LAYOUT_ARRAY(layout, Uniform, uniforms);
    shader->sources = LAYOUT_ARRAY(layout, double, sources);
}

// Reads the description on top of the stack into the shader at `index`, which keeps its name and default.
static void add_uniform(lua_State *L, int index, ShaderObject *shader) {
    enum { NAME, TYPE, FIRST, DEFAULT, IS_OPTIONAL };
    static const char *const KEYS[] = {"name", "type", "first", "default", "is_optional", NULL};
    int fields = push_options(L, -1, "uniform", KEYS);
    Declarations *declared = &shader->declared;
    Uniform uniform = {.name = "captured value", .name_length = SIZE_MAX};
    if (lua_type(L, fields + NAME) == LUA_TSTRING)
        uniform.name = lua_tolstring(L, fields + NAME, &uniform.name_length);
    uniform.type = check_choice(L, fields + TYPE, "type", UNIFORM_TYPE_NAMES);
    bool is_optional = lua_toboolean(L, fields + IS_OPTIONAL), has_default = !is_absent(L, fields + DEFAULT);
    if (uniform.type >= UNIFORM_TEXTURE) {
        int next = declared->map_count++;
        uniform.first = (int)check_integer(L, fields + FIRST, "first", next, MIN(next, MAX_MAPS - 1));
        shader->optional_maps |= (uint32_t)is_optional << uniform.first;
        declared->volumes |= (uint32_t)(uniform.type == UNIFORM_VOLUME) << uniform.first;
    } else {
        int last = declared->source_count - uniform_source_count(uniform.type);
        uniform.first = (int)check_integer(L, fields + FIRST, "first", PASS_SOURCES, last);
    }
    if (has_default)
        read_uniform(L, fields + DEFAULT, &uniform, shader->sources, shader->maps);
    uniform.is_required = !has_default && !is_optional;
    shader->required_count += uniform.is_required;
    shader->uniforms[shader->uniform_count++] = uniform;

    lua_pushvalue(L, fields + NAME);
    keep_value(L, index, 2 * shader->uniform_count - 1);
    lua_pushvalue(L, fields + DEFAULT);
    keep_value(L, index, 2 * shader->uniform_count);
}

static void read_traits(lua_State *L, int index, ShaderObject *shader) {
    enum { READS_COLOR, MOVES_VERTICES, DISCARDS };
    int traits = push_options(L, index, "traits",
                              (const char *const[]){"reads_color", "moves_vertices", "discards", NULL});
    shader->reads_color = lua_toboolean(L, traits + READS_COLOR);
    shader->shader = (Shader){.moves_vertices = lua_toboolean(L, traits + MOVES_VERTICES),
                              .discards = lua_toboolean(L, traits + DISCARDS),
                              .inputs = &shader->declared.inputs};
    lua_settop(L, traits - 1);
}

// new(compile, traits, sources, uniforms, attributes, retrace) makes a shader. It trusts none of them.
static int new_shader(lua_State *L) {
    enum { COMPILE = 1, TRAITS, SOURCES, UNIFORMS, ATTRIBUTES, RETRACE };
    lua_settop(L, RETRACE);
    Bulk sources = check_bulk(L, SOURCES, "sources", NUMBER_F64);
    check_table(L, UNIFORMS, "uniforms");
    size_t uniform_count = lua_rawlen(L, UNIFORMS);
    if (sources.count < PASS_SOURCES || sources.count > MAX_UNIFORM_VALUES || uniform_count > MAX_UNIFORMS)
        bad_argument(L, "sources", "too many or too few uniforms");

    Layout layout = {0};
    lay_out_shader(&(ShaderObject){0}, &layout, uniform_count, sources.count);
    ShaderObject *shader = new_object_with_buffers(L, &SHADER_TYPE, &layout);
    int index = lua_gettop(L);
    lay_out_shader(shader, &layout, uniform_count, sources.count);
    bulk_read(L, &sources, 0, sources.count, NUMBER_F64, shader->sources);
    shader->declared.source_count = (int)sources.count;
    read_traits(L, TRAITS, shader);
    lua_pushvalue(L, COMPILE);
    keep_value(L, index, KEPT_COMPILER);
    for (size_t i = 1; i <= uniform_count; i++) {
        lua_rawgeti(L, UNIFORMS, (lua_Integer)i);
        add_uniform(L, index, shader);
        lua_settop(L, index);
    }
    read_shader_inputs(L, index, ATTRIBUTES, RETRACE, &shader->declared.inputs);
    return 1;
}

static int form_for(lua_State *L) {
    check_shader(L, 1, "shader");
    push_shader_form(L, 1, check_mesh(L, 2, "mesh"));
    return 1;
}

static int call_upvalue(lua_State *L) {
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_insert(L, 1);
    lua_call(L, lua_gettop(L) - 1, LUA_MULTRET);
    return lua_gettop(L);
}

static int call_from_c(lua_State *L) {
    lua_settop(L, 1);
    lua_pushcclosure(L, call_upvalue, 1);
    return 1;
}

typedef struct {
    const char *name;
    int value;
} NamedInteger;

static void push_integers(lua_State *L, const NamedInteger fields[]) {
    lua_newtable(L);
    for (; fields->name; fields++) {
        lua_pushinteger(L, fields->value);
        lua_setfield(L, -2, fields->name);
    }
}

static void push_ops(lua_State *L) {
    lua_createtable(L, 0, OP_COUNT);
    for (int op = OP_END + 1; op < OP_COUNT; op++) {
        lua_pushinteger(L, op);
        lua_setfield(L, -2, OP_INFO[op].name);
    }
}

static void push_steps(lua_State *L) {
    lua_createtable(L, 0, STEP_COUNT);
    for (int kind = STEP_END + 1; kind < STEP_COUNT; kind++) {
        lua_pushinteger(L, kind);
        lua_setfield(L, -2, STEP_INFO[kind].name);
    }
}

// evaluate(op, ...) gives what the setup program would.
static int evaluate(lua_State *L) {
    int op = (int)check_integer(L, 1, "op", FIRST_COMMON_OP, OP_keep - 1);
    double operands[MAX_OPERANDS];
    for (int k = 0; k < OP_INFO[op].operand_count; k++)
        operands[k] = check_number(L, k + 2, "operand");
    lua_pushnumber(L, setup_evaluate(op, operands));
    return 1;
}

static int open_backend(lua_State *L) {
    static const NamedInteger LIMITS[] = {
        {"MAX_ATTRIBUTES", MAX_ATTRIBUTES - BUILT_IN_ATTRIBUTES},
        {"MAX_ROWS", MAX_ROWS},
        {"MAX_MAPS", MAX_MAPS},
        {"MAX_NESTING", MAX_NESTING},
        {"MAX_WORK", MAX_WORK},
        {"MAX_UNIFORMS", MAX_UNIFORMS},
        {"MAX_UNIFORM_VALUES", MAX_UNIFORM_VALUES},
        {NULL, 0},
    };
    static const NamedInteger SLOTS[] = {
        {"position", SLOT_POSITION}, {"normal", SLOT_NORMAL},   {"uv", SLOT_UV},
        {"color", SLOT_COLOR},       {"varying", SLOT_VARYING}, {"pixel", SLOT_PIXEL},
        {"depth", SLOT_DEPTH},       {"front", SLOT_FRONT},     {"count", SLOT_COUNT},
        {"discard", OUTPUT_DISCARD}, {"tint", OUTPUT_TINT},     {NULL, 0},
    };
    static const NamedInteger SOURCES[] = {
        {"eye", offsetof(PassConstants, eye) / sizeof(double)},
        {"size", offsetof(PassConstants, width) / sizeof(double)},
        {"origin", offsetof(PassConstants, origin) / sizeof(double)},
        {"front_sign", offsetof(PassConstants, front_sign) / sizeof(double)},
        {"count", PASS_SOURCES},
        {NULL, 0},
    };
    static const NamedInteger OPERANDS[] = {
        {"row", OPERAND_ROW},           {"last_use", OPERAND_LAST_USE}, {"uniform", OPERAND_UNIFORM},
        {"constant", OPERAND_CONSTANT}, {"count", OPERAND_KINDS},       {NULL, 0},
    };
    push_integers(L, LIMITS);
    push_integers(L, SLOTS);
    lua_setfield(L, -2, "slots");
    push_integers(L, SOURCES);
    lua_setfield(L, -2, "sources");
    push_ops(L);
    lua_setfield(L, -2, "ops");
    push_steps(L);
    lua_setfield(L, -2, "steps");
    push_integers(L, OPERANDS);
    lua_setfield(L, -2, "operands");
    luaL_setfuncs(L,
                  (const luaL_Reg[]){{"new", new_shader},
                                     {"add_bare_variant", add_bare_variant},
                                     {"evaluate", evaluate},
                                     {"form_for", form_for},
                                     {"tolerate", tolerate_uniforms},
                                     {"call_from_c", call_from_c},
                                     {NULL, NULL}},
                  0);
    return 1;
}

static int moves_vertices(lua_State *L) {
    lua_pushboolean(L, check_shader(L, 1, "self")->moves_vertices);
    return 1;
}

static int glsl(lua_State *L) {
    check_shader(L, 1, "self");
    push_module(L, "frustum.glsl");
    lua_insert(L, 1);
    lua_call(L, lua_gettop(L) - 1, 1);
    return 1;
}

void open_shader(lua_State *L) {
    register_variant_type(L);
    register_type(L, &SHADER_TYPE,
                  (const luaL_Reg[]){{"moves_vertices", moves_vertices}, {"glsl", glsl}, {NULL, NULL}});
    lua_pushcfunction(L, open_backend);
    lua_setfield(L, -2, "_shader_backend");
}
