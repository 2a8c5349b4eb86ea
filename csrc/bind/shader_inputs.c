// Joins a shader's inputs to a mesh's attributes. Nothing tells the size of `v.heat` before a mesh is drawn,
// so a shader has a form for each set of sizes that it has met.
#include "bind/shader_inputs.h"

#include "bind/mesh.h"
#include "bind/shader_object.h"

// Below the slots that keep the uniforms.
enum { KEPT_RETRACE = 0, KEPT_NEXT_FORM = -1, KEPT_NAMES = -2 };

static const Inputs BUILT_IN_INPUTS = {
    .count = BUILT_IN_ATTRIBUTES,
    .attributes = {{"position", 3, SLOT_POSITION, true},
                   {"normal", 3, SLOT_NORMAL, false},
                   {"uv", 2, SLOT_UV, false},
                   {"color", 4, SLOT_COLOR, false}},
    .slots = SLOTS_AT(0, SLOT_VARYING),
    .defaults = {[SLOT_COLOR] = 1, 1, 1, 1},
};

static void add_input(lua_State *L, int shader, Inputs *inputs) {
    enum { NAME, SIZE, SLOT, DEFAULT };
    int fields =
        push_options(L, -1, "attribute", (const char *const[]){"name", "size", "slot", "default", NULL});
    if (lua_type(L, fields + NAME) != LUA_TSTRING)
        bad_value(L, fields + NAME, "name", "string");
    AttributeInput input = {.name = lua_tostring(L, fields + NAME),
                            .is_required = is_absent(L, fields + DEFAULT)};
    input.size = (int)check_integer(L, fields + SIZE, "size", 1, 4);
    input.slot = (int)check_integer(L, fields + SLOT, "slot", SLOT_VARYING, SLOT_PIXEL - input.size);
    for (int k = 0; k < input.size && !input.is_required; k++) {
        check_table(L, fields + DEFAULT, "default");
        lua_rawgeti(L, fields + DEFAULT, k + 1);
        inputs->defaults[input.slot + k] = (float)check_number(L, -1, "default");
    }
    if (input.size >= 3 && strcmp(input.name, "tangent") == 0) {
        inputs->tangent_slot = input.slot;
        inputs->tangent_has_sign = input.size == 4;
    }
    lua_pushvalue(L, fields + NAME);
    keep_value(L, shader, KEPT_NAMES - inputs->count);
    inputs->slots |= SLOTS_AT(input.slot, input.size);
    inputs->attributes[inputs->count++] = input;
}

void read_shader_inputs(lua_State *L, int shader, int list, int retrace, Inputs *inputs) {
    *inputs = BUILT_IN_INPUTS;
    int top = lua_gettop(L);
    lua_pushvalue(L, retrace);
    keep_value(L, shader, KEPT_RETRACE);
    size_t count = is_absent(L, list) ? 0 : check_list(L, list, "attributes");
    if (count > MAX_ATTRIBUTES - BUILT_IN_ATTRIBUTES)
        bad_argument(L, "attributes", "at most %d expected", MAX_ATTRIBUTES - BUILT_IN_ATTRIBUTES);
    for (size_t k = 1; k <= count; k++) {
        lua_rawgeti(L, list, (lua_Integer)k);
        add_input(L, shader, inputs);
        lua_settop(L, top);
    }
    lua_settop(L, top);
}

// The first input that the mesh has at another size, or 0.
static int find_misfit(lua_State *L, const Inputs *inputs, const Mesh *mesh) {
    int misfit = 0;
    for (int k = inputs->count - 1; k >= BUILT_IN_ATTRIBUTES; k--) {
        const AttributeInput *input = &inputs->attributes[k];
        Attribute source = input_source(inputs, k, &mesh->attributes);
        if (!source.values && input->is_required)
            bad_argument(L, "mesh", "attribute '%s' expected, as the shader reads v.%s", input->name,
                         input->name);
        if (source.values && source.size != input->size)
            misfit = k;
    }
    return misfit;
}

// Pushes the form that the shader's functions give when they run on the mesh's own sizes.
static void add_form(lua_State *L, int first, const Mesh *mesh) {
    push_kept_value(L, first, KEPT_RETRACE);
    push_attribute_sizes(L, &mesh->attributes);
    lua_call(L, 1, 1);
    const Inputs *inputs = check_shader(L, -1, "shader")->inputs;
    int misfit = find_misfit(L, inputs, mesh);
    if (misfit)
        bad_argument(L, "mesh", "attribute '%s' of size %d expected, got size %d",
                     inputs->attributes[misfit].name, inputs->attributes[misfit].size,
                     input_source(inputs, misfit, &mesh->attributes).size);
    push_kept_value(L, first, KEPT_NEXT_FORM);
    keep_value(L, -2, KEPT_NEXT_FORM);
    lua_pushvalue(L, -1);
    keep_value(L, first, KEPT_NEXT_FORM);
}

bool push_shader_form(lua_State *L, int index, const Mesh *mesh) {
    index = lua_absindex(L, index);
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    for (lua_pushvalue(L, index); !lua_isnil(L, -1); lua_remove(L, -2)) {
        if (!find_misfit(L, check_shader(L, -1, "shader")->inputs, mesh))
            return true;
        push_kept_value(L, -1, KEPT_NEXT_FORM);
    }
    lua_pop(L, 1);
    add_form(L, index, mesh);
    return false;
}

const Shader *check_shader_for(lua_State *L, int index, const Mesh *mesh) {
    const Shader *shader = check_shader(L, index, "shader");
    if (!find_misfit(L, shader->inputs, mesh))
        return shader;
    shader = push_shader_form(L, index, mesh) ? check_shader(L, -1, "shader") : NULL;
    lua_pop(L, 1);
    return shader;
}
