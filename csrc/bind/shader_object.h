// What a shader's userdata holds.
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

extern const Type SHADER_TYPE;

static inline const Shader *check_shader(lua_State *L, int index, const char *name) {
    return check_object(L, index, name, &SHADER_TYPE);
}
