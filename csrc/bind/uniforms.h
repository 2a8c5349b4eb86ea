// How Lua values become a draw's sources, and those its bindings.
#pragma once

#include "bind/shader_object.h"

// By UniformType, then NULL.
extern const char *const UNIFORM_TYPE_NAMES[];

void read_uniform(lua_State *L, int index, const Uniform *uniform, double *sources, void **maps);

// tolerate(names) gives the set of keys that any draw may hold, whether or not its shader declares them.
int tolerate_uniforms(lua_State *L);

// One draw's values. It is large, and need not be cleared.
typedef struct {
    const ShaderObject *shader;
    void *maps[MAX_MAPS]; // which the shader or the tables keep alive
    bool is_set[MAX_UNIFORMS];
    double sources[SETUP_VALUES];
} DrawUniforms;

// `draw_uniforms` and `pass_uniforms` are the stack indices of tables or nils; only in the first is an
// undeclared key misuse. Like all that follows, it never allocates or runs Lua code unless it raises.
void gather_uniforms(lua_State *L, const Shader *shader, int draw_uniforms, int pass_uniforms,
                     DrawUniforms *out);

// Raises what gather_uniforms would, and does nothing else. Unless `is_complete`, required uniforms may be
// missing.
void check_uniforms(lua_State *L, const Shader *shader, int draw_uniforms, int pass_uniforms,
                    bool is_complete);

// A multiple of 16.
size_t bindings_size(const Shader *variant);

// Fills `out`, and refreshes the textures. Sampling an image of `target` is misuse.
void write_bindings(lua_State *L, const Shader *variant, DrawUniforms *uniforms,
                    const PassConstants *constants, const void *target, Bindings *out);
