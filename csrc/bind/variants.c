#include "bind/variants.h"

#include "bind/bulk.h"
#include "bind/shader_inputs.h"

// What a draw lacks: a bit for each of the shader's maps, and then one for each of its attributes.
typedef uint64_t Lacks;
_Static_assert(MAX_MAPS + MAX_ATTRIBUTES <= 64, "a bit for each");

struct Variant {
    ShaderCode code;
    Lacks lacks;
    const Variant *next;
};

static const Type VARIANT_TYPE = {"shader variant", sizeof(Variant), false};

static int32_t *lay_out_code(ShaderCode *code, Layout *layout, size_t words) {
    code->constants = LAYOUT_ARRAY(layout, Constant, (size_t)code->constant_count);
    code->setup_constants = LAYOUT_ARRAY(layout, double, (size_t)code->setup_constant_count);
    return LAYOUT_ARRAY(layout, int32_t, words);
}

// Makes a variant of the three values on top of the stack, and trusts none of them.
static Variant *load_variant(lua_State *L, const ShaderObject *shader) {
    Bulk words = check_bulk(L, lua_gettop(L) - 2, "words", NUMBER_I32);
    Bulk constants = check_bulk(L, lua_gettop(L) - 1, "constants", NUMBER_F32);
    Bulk setup_constants = check_bulk(L, lua_gettop(L), "constants", NUMBER_F64);
    if (MAX(constants.count, (size_t)shader->declared.source_count + setup_constants.count) >
        MAX_UNIFORM_VALUES)
        bad_argument(L, "constants", "at most %d expected", MAX_UNIFORM_VALUES);

    ShaderCode measured = {.declared = &shader->declared,
                           .constant_count = (int)constants.count,
                           .setup_constant_count = (int)setup_constants.count};
    Layout layout = {0};
    lay_out_code(&measured, &layout, words.count);
    Variant *variant = new_object_with_buffers(L, &VARIANT_TYPE, &layout);
    ShaderCode *code = &variant->code;
    *code = measured;
    int32_t *stored_words = lay_out_code(code, &layout, words.count);
    bulk_read(L, &words, 0, words.count, NUMBER_I32, stored_words);
    bulk_read(L, &setup_constants, 0, setup_constants.count, NUMBER_F64, code->setup_constants);
    for (size_t i = 0; i < constants.count; i++) {
        float number = 0;
        bulk_read(L, &constants, i, 1, NUMBER_F32, &number);
        code_set_constant(code, i, number);
    }
    const char *fault = code_load(code, stored_words, words.count);
    if (fault)
        bad_argument(L, "words", "valid program expected, got %s", fault);
    return variant;
}

// The compiler takes the set of absent maps, and the value of each slot of the absent attributes.
static void push_lacks(lua_State *L, const Inputs *inputs, Lacks lacks) {
    lua_newtable(L);
    for (int map = 0; map < MAX_MAPS; map++) {
        lua_pushboolean(L, lacks >> map & 1);
        lua_rawseti(L, -2, map);
    }
    lua_newtable(L);
    for (int k = 0; k < inputs->count; k++) {
        const AttributeInput *input = &inputs->attributes[k];
        for (int slot = input->slot; lacks >> (MAX_MAPS + k) & 1 && slot < input->slot + input->size;
             slot++) {
            lua_pushnumber(L, inputs->defaults[slot]);
            lua_rawseti(L, -2, slot);
        }
    }
}

// To the shader on top of the stack, which it pops.
static void add_variant(lua_State *L, Lacks lacks) {
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    int index = lua_gettop(L);
    ShaderObject *shader = (ShaderObject *)check_shader(L, index, "shader");
    push_kept_value(L, index, KEPT_COMPILER);
    push_lacks(L, &shader->declared.inputs, lacks);
    lua_call(L, 2, 3);
    Variant *variant = load_variant(L, shader);
    keep_value(L, index, KEPT_VARIANTS + shader->variant_count);
    shader->variant_count++;
    variant->lacks = lacks;
    variant->next = shader->variants;
    shader->variants = variant;
    lua_settop(L, index - 1);
}

// Absent normals and uvs are not among them: faces have normals of their own, and a map is seldom without
// uvs.
static Lacks lacking_attributes(const ShaderObject *shader, const Attributes *attributes) {
    const Inputs *inputs = &shader->declared.inputs;
    Lacks lacks = 0;
    for (int k = shader->reads_color ? COLORS : COLORS + 1; k < inputs->count; k++) {
        bool is_absent = !inputs->attributes[k].is_required && !input_source(inputs, k, attributes).values;
        lacks |= (Lacks)is_absent << (MAX_MAPS + k);
    }
    return lacks;
}

bool binds_alike(const Shader *shader, const Mesh *a, const Mesh *b) {
    const ShaderObject *object = (const ShaderObject *)shader;
    return a == b || (a->primitive == b->primitive && lacking_attributes(object, &a->attributes) ==
                                                          lacking_attributes(object, &b->attributes));
}

const Shader *find_variant(lua_State *L, int index, const Mesh *mesh, const DrawUniforms *uniforms) {
    Lacks lacks = lacking_attributes(uniforms->shader, &mesh->attributes);
    for (int map = 0; map < uniforms->shader->declared.map_count; map++)
        lacks |= (Lacks)!uniforms->maps[map] << map;
    for (const Variant *variant = uniforms->shader->variants; variant; variant = variant->next) {
        if (variant->lacks == lacks)
            return &variant->code.shader;
    }
    push_shader_form(L, index, mesh);
    add_variant(L, lacks);
    return NULL;
}

int add_bare_variant(lua_State *L) {
    const ShaderObject *shader = (const ShaderObject *)check_shader(L, 1, "shader");
    lua_settop(L, 1);
    add_variant(L, shader->optional_maps | lacking_attributes(shader, &(Attributes){0}));
    return 0;
}

// A finalizer that still holds the shader can go on drawing with it: it is then interpreted.
static int free_machine_code(lua_State *L) {
    Variant *variant = check_object(L, 1, "self", &VARIANT_TYPE);
    executable_free(&variant->code.machine_code);
    return 0;
}

void register_variant_type(lua_State *L) {
    register_type(L, &VARIANT_TYPE, (const luaL_Reg[]){{"__gc", free_machine_code}, {NULL, NULL}});
}
