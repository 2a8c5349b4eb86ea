// What a shader object holds, and how a Lua value becomes a uniform's sources.
#pragma once

#include "bind/object.h"
#include "shade/code.h"

#define MAX_UNIFORMS 256

typedef enum {
    UNIFORM_NUMBER,
    UNIFORM_VEC2,
    UNIFORM_VEC3,
    UNIFORM_VEC4,
    UNIFORM_MAT4,       // row by row
    UNIFORM_PROJECTION, // three such matrices: to clip coordinates, to uv and depth, and back from those
    UNIFORM_TEXTURE,
    UNIFORM_VOLUME,
} UniformType;

// By UniformType, then NULL.
extern const char *const UNIFORM_TYPE_NAMES[];

static inline int uniform_source_count(UniformType type) {
    return (const int[]){1, 2, 3, 4, 16, 48, 0, 0}[type];
}

typedef struct {
    const char *name;   // a Lua string that the shader keeps
    size_t name_length; // SIZE_MAX if no draw can set it
    UniformType type;
    int first; // source, or map
    bool is_required;
} Uniform;

typedef struct Variant Variant;

typedef struct {
    Shader shader; // first, so that it leads to the rest
    Declarations declared;
    Uniform *uniforms;
    int uniform_count, required_count;
    double *sources; // with the defaults
    void *maps[MAX_MAPS];
    uint32_t optional_maps; // a bit for each
    bool reads_color;
    const Variant *variants;
    int variant_count;
} ShaderObject;

// The slots of what it keeps. Those from 1 are for the names and defaults of its uniforms.
enum { KEPT_COMPILER = 2 * MAX_UNIFORMS + 1, KEPT_VARIANTS };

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

// Raises what gather_uniforms would, and does nothing else. Unless
// `is_complete`, required uniforms may be missing.
void check_uniforms(lua_State *L, const Shader *shader, int draw_uniforms, int pass_uniforms,
                    bool is_complete);

// A multiple of 16.
size_t bindings_size(const Shader *variant);

// Fills `out`, and refreshes the textures. Sampling an image of `target` is misuse.
void write_bindings(lua_State *L, const Shader *variant, DrawUniforms *uniforms,
                    const PassConstants *constants, const void *target, Bindings *out);
