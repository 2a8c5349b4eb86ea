// A compiled shader: its programs, and how a draw's uniforms become the bindings that they read.
//
// The *sources* are doubles: the PassConstants, then the uniforms and constants. Once for each draw, the
// setup program does all the work that depends on them alone, and keeps what the other programs need.
// Bindings are a pointer for each texture, NULL if it is absent, and then those values, as floats.
#pragma once

#include "image/texture.h"
#include "shade/program.h"

#define MAX_TEXTURES 32
#define MAX_UNIFORM_VALUES 4096 // bounds the sources, and the kept floats

// The bits of a variant's number.
enum { VARIANT_NO_OPTIONAL_TEXTURES = 1, VARIANT_NO_COLORS = 2, VARIANT_COUNT = 4 };

typedef enum { STAGE_FRAGMENT, STAGE_POSITION, STAGE_VERTEX, STAGE_COUNT } Stage;

typedef struct ShaderCode {
    int source_count, texture_count;
    uint32_t optional_textures; // a bit for each
    Inputs inputs;

    // code_load sets the rest.
    int kept_count;
    uint32_t compared_textures; // must be FORMAT_R32F
    const int32_t *setup;
    Shader variants[VARIANT_COUNT];
    Program programs[VARIANT_COUNT][STAGE_COUNT];
} ShaderCode;

// Checks the compiler's words, whatever they are, and turns their operands into offsets. They must then
// live as long as `code`. Returns NULL, or what is wrong.
//
//     words   = kept_count, setup code, and for each variant and stage: 0, or 1 and a program
//     program = input count, (slot, 0 | 1 | 2 for value | dx | dy, row)..., code, output count, (slot,
//     row)... code    = (op, operands)..., OP_END
const char *code_load(ShaderCode *code, int32_t *words, size_t count);

static inline const Texture **bindings_textures(const Bindings *bindings) {
    return (const Texture **)bindings;
}

static inline size_t code_bindings_size(const ShaderCode *code) {
    size_t bytes = (size_t)code->texture_count * sizeof(Texture *) + (size_t)code->kept_count * sizeof(float);
    return round_up(MAX(bytes, 1), 16);
}

void setup_run(const int32_t *code, const double *sources, Bindings *bindings);
