#include "bind/uniforms.h"

#include "bind/image.h"
#include "bind/texture.h"
#include "bind/value.h"
#include "bind/volume.h"

#include <math.h>
#include <string.h>

const char *const UNIFORM_TYPE_NAMES[] = {"number",     "vec2",    "vec3",   "vec4", "mat4",
                                          "projection", "texture", "volume", NULL};

static void store_vector(Vec4 vector, int size, double *to) {
    const double parts[] = {vector.x, vector.y, vector.z, vector.w};
    for (int k = 0; k < size; k++)
        to[k] = parts[k];
}

static void store_matrix(const Mat4 *matrix, double *to) {
    for (int k = 0; k < 16; k++)
        to[k] = matrix->m[k / 4][k % 4];
}

static void store_projection(const Projection *p, double *to) {
    Mat4 to_clip = projection_matrix(p);
    Vec4 u = vec4_scale(vec4_add(p->w, p->x), 0.5), v = vec4_scale(vec4_sub(p->w, p->y), 0.5);
    Mat4 to_texture = mat4_from_rows(u, v, p->z, p->w), from_texture = {0};
    (void)mat4_inverse(&to_texture, &from_texture); // if it is singular, nothing unprojects
    store_matrix(&to_clip, to);
    store_matrix(&to_texture, to + 16);
    store_matrix(&from_texture, to + 32);
}

// As colors are RGB or RGBA, a vec3 also serves as a vec4 whose w is 1, and such a vec4 as a vec3.
static bool test_uniform_vector(lua_State *L, int index, UniformType type, Vec4 *vector) {
    if (type == UNIFORM_VEC2)
        return test_vector(L, index, &VEC2_TYPE, vector);
    if (test_color(L, index, vector))
        return type == UNIFORM_VEC4 || vector->w == 1;
    return type == UNIFORM_VEC4 && test_plane(L, index, vector);
}

void read_uniform(lua_State *L, int index, const Uniform *uniform, double *sources, void **maps) {
    Vec4 vector;
    switch (uniform->type) {
    case UNIFORM_NUMBER:
        sources[uniform->first] =
            lua_isboolean(L, index) ? lua_toboolean(L, index) : check_number(L, index, uniform->name);
        break;
    case UNIFORM_MAT4:
        store_matrix(check_mat4(L, index, uniform->name), sources + uniform->first);
        break;
    case UNIFORM_PROJECTION:
        store_projection(check_projection(L, index, uniform->name), sources + uniform->first);
        break;
    case UNIFORM_TEXTURE:
        maps[uniform->first] = check_object(L, index, uniform->name, &TEXTURE_TYPE);
        break;
    case UNIFORM_VOLUME:
        maps[uniform->first] = check_object(L, index, uniform->name, &VOLUME_TYPE);
        break;
    default:
        if (!test_uniform_vector(L, index, uniform->type, &vector))
            bad_value(L, index, uniform->name, UNIFORM_TYPE_NAMES[uniform->type]);
        store_vector(vector, uniform_source_count(uniform->type), sources + uniform->first);
    }
}

// The position of the uniform that the key at `index` names, or -1.
static int find_uniform(lua_State *L, int index, const ShaderObject *shader) {
    if (lua_type(L, index) != LUA_TSTRING)
        return -1;
    size_t length = 0;
    const char *key = lua_tolstring(L, index, &length);
    for (int i = 0; i < shader->uniform_count; i++) {
        const Uniform *uniform = &shader->uniforms[i];
        if (uniform->name == key || (uniform->name_length == length && uniform->name[0] == key[0] &&
                                     memcmp(uniform->name, key, length) == 0))
            return i;
    }
    return -1;
}

static const char TOLERATED_KEY;

int tolerate_uniforms(lua_State *L) {
    check_table(L, 1, "names");
    lua_settop(L, 1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &TOLERATED_KEY);
    return 0;
}

// Leaves values on the stack.
static bool is_tolerated(lua_State *L, int key) {
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &TOLERATED_KEY) != LUA_TTABLE)
        return false;
    lua_pushvalue(L, key);
    lua_rawget(L, -2);
    return lua_toboolean(L, -1);
}

static _Noreturn void refuse_key(lua_State *L, int key, const ShaderObject *shader) {
    key = lua_absindex(L, key);
    luaL_checkstack(L, 4, NULL);
    lua_pushliteral(L, "unknown uniform: ");
    const char *separator = "";
    for (int i = 0; i < shader->uniform_count && shader->uniforms[i].name_length != SIZE_MAX; i++) {
        lua_pushfstring(L, "%s\"%s\"", separator, shader->uniforms[i].name);
        lua_concat(L, 2);
        separator = ", ";
    }
    lua_pushstring(L, *separator ? "" : "none");
    lua_concat(L, 2);
    bad_value(L, key, "uniforms", lua_tostring(L, -1));
}

static void gather(lua_State *L, int table, bool is_strict, DrawUniforms *draw) {
    if (is_absent(L, table))
        return;
    check_table(L, table, "uniforms");
    table = lua_absindex(L, table);
    lua_pushnil(L);
    for (int value = lua_gettop(L) + 1; lua_next(L, table); lua_settop(L, value - 1)) {
        int found = find_uniform(L, value - 1, draw->shader);
        if (found < 0 && is_strict && !is_tolerated(L, value - 1))
            refuse_key(L, value - 1, draw->shader);
        if (found >= 0 && !draw->is_set[found]) {
            read_uniform(L, value, &draw->shader->uniforms[found], draw->sources, draw->maps);
            draw->is_set[found] = true;
        }
    }
}

static void gather_all(lua_State *L, int draw_uniforms, int pass_uniforms, bool is_complete,
                       DrawUniforms *draw) {
    const ShaderObject *shader = draw->shader;
    memset(draw->is_set, 0, sizeof draw->is_set);
    luaL_checkstack(L, 8, NULL);
    gather(L, draw_uniforms, true, draw);
    gather(L, pass_uniforms, false, draw);
    for (int i = 0; is_complete && shader->required_count > 0 && i < shader->uniform_count; i++) {
        const Uniform *uniform = &shader->uniforms[i];
        if (uniform->is_required && !draw->is_set[i])
            bad_argument(L, uniform->name, "%s expected in 'uniforms', got nil",
                         UNIFORM_TYPE_NAMES[uniform->type]);
    }
}

void check_uniforms(lua_State *L, const Shader *shader, int draw_uniforms, int pass_uniforms,
                    bool is_complete) {
    DrawUniforms draw;
    draw.shader = (const ShaderObject *)shader;
    gather_all(L, draw_uniforms, pass_uniforms, is_complete, &draw);
}

void gather_uniforms(lua_State *L, const Shader *shader, int draw_uniforms, int pass_uniforms,
                     DrawUniforms *out) {
    const ShaderObject *object = out->shader = (const ShaderObject *)shader;
    memcpy(out->sources, object->sources, (size_t)object->declared.source_count * sizeof(double));
    for (int number = 0; number < object->declared.map_count; number++)
        out->maps[number] = object->maps[number];
    gather_all(L, draw_uniforms, pass_uniforms, true, out);
}

static const char *texture_name(const ShaderObject *shader, int number) {
    const Uniform *uniform = shader->uniforms;
    while (uniform->type != UNIFORM_TEXTURE || uniform->first != number)
        uniform++;
    return uniform->name;
}

static void prepare_texture(lua_State *L, const ShaderCode *code, const DrawUniforms *draw, int number,
                            const void *target) {
    const ShaderObject *shader = draw->shader;
    Texture *texture = draw->maps[number];
    const Image *image = texture->image;
    if (target && image->target == target)
        bad_argument(L, texture_name(shader, number),
                     "cannot sample the target that is being drawn: use image:copy() or a second target");
    if (code->compared_maps >> number & 1 && image->format != FORMAT_R32F)
        bad_argument(L, texture_name(shader, number), "sl.sample_compare: r32f texture expected, got %s",
                     FORMAT_NAMES[image->format]);
    texture_refresh(texture);
}

size_t bindings_size(const Shader *variant) {
    return code_bindings_size((const ShaderCode *)variant);
}

void write_bindings(lua_State *L, const Shader *variant, DrawUniforms *uniforms,
                    const PassConstants *constants, const void *target, Bindings *out) {
    const ShaderCode *code = (const ShaderCode *)variant;
    for (int number = 0; number < code->declared->map_count; number++) {
        bindings_maps(out)[number] = uniforms->maps[number];
        if (uniforms->maps[number] && !(code->declared->volumes >> number & 1))
            prepare_texture(L, code, uniforms, number, target);
    }
    memcpy(uniforms->sources, constants, sizeof *constants);
    setup_run(code, uniforms->sources, out);
}
