// A compiled shader: its programs, and how a draw's uniforms become the bindings that they read.
//
// The *sources* are doubles: the PassConstants, then the uniforms. Once for each draw, the setup program does
// all the work that depends on them alone, and keeps what the other programs need. Bindings are a pointer for
// each *map*, which is a Texture, a Grid or NULL, and then those values, as floats.
#pragma once

#include "image/texture.h"
#include "shade/executable.h"
#include "shade/program.h"
#include "volume/grid.h"

#define MAX_MAPS 32
#define MAX_UNIFORM_VALUES 4096 // bounds the sources, the kept floats and the constants
#define MAX_NESTING 16          // of steps within steps
#define MAX_WORK (1 << 26) // instructions and steps that a program runs, if its loops take all their turns

#define SETUP_VALUES (MAX_UNIFORM_VALUES + MAX_ROWS) // the sources, the setup's constants, and its rows

typedef enum { STAGE_FRAGMENT, STAGE_POSITION, STAGE_VERTEX, STAGE_COUNT } Stage;

// A whole vector of one number, so that an instruction can read it as it would a row.
typedef struct {
    _Alignas(ALIGNMENT) float lanes[MAX_LANES];
} Constant;

// What all the variants of a shader share.
typedef struct {
    int source_count, map_count;
    uint32_t volumes; // a bit for each map
    Inputs inputs;
} Declarations;

// One variant.
typedef struct ShaderCode {
    Shader shader; // first, so that it leads to the rest
    const Declarations *declared;
    int constant_count, setup_constant_count;
    Constant *constants;
    double *setup_constants;

    // code_load sets `shader` and the rest.
    int kept_count;
    uint32_t compared_maps; // must be FORMAT_R32F
    const int32_t *setup;
    Program programs[STAGE_COUNT];
    Executable machine_code; // while it is empty, the programs are interpreted
} ShaderCode;

void code_set_constant(ShaderCode *code, size_t index, float number);

// Checks the compiler's words, whatever they are, and turns their operands into offsets. They must then live
// as long as `code`. Returns NULL, or what is wrong. After success, `machine_code` is the caller's to free.
//
//     words   = kept_count, the setup's instructions, 0, and for each stage: 0, or 1 and a program
//     program = input count, (slot, 0 | 1 | 2 for value | dx | dy, row)..., steps, 0,
//               output count, (slot, row)...
const char *code_load(ShaderCode *code, int32_t *words, size_t count);

static inline void **bindings_maps(const Bindings *bindings) {
    return (void **)bindings;
}

static inline size_t code_bindings_size(const ShaderCode *code) {
    size_t bytes =
        (size_t)code->declared->map_count * sizeof(void *) + (size_t)code->kept_count * sizeof(float);
    return round_up(MAX(bytes, 1), 16);
}

// `values` starts with the sources, and `bindings` holds the maps.
void setup_run(const ShaderCode *code, double values[SETUP_VALUES], Bindings *bindings);

// The value of one of COMMON_OPS or SETUP_OPS, which is how the compiler folds constants.
double setup_evaluate(int op, const double operands[]);
