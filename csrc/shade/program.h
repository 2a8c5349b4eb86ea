// Shader programs, as the rasterizer sees them. A program runs each of its steps over rows of values. The
// caller fills the rows of its inputs, runs it, and reads the rows of its outputs.
#pragma once

#include "base/cpu.h"
#include "image/image.h"
#include "shade/inputs.h"

#define ROW_LENGTH 256
#define MAX_ROWS 256
#define NO_ROW (-1)

typedef struct {
    _Alignas(ALIGNMENT) float values[ROW_LENGTH + MAX_LANES]; // the spare vector lets a writer overshoot
} Row;

// The outputs of a fragment program. OUTPUT_DISCARD is a whole number from 0 to 15, whose bit k drops
// the samples k and k + 4 of the fragment. The tint is three numbers: the share of the red, green and blue
// from behind that passes besides 1 - alpha. To a tint, a transparent background is white.
enum { OUTPUT_RED, OUTPUT_GREEN, OUTPUT_BLUE, OUTPUT_ALPHA, OUTPUT_DISCARD, OUTPUT_TINT };

// Rows, or NO_ROW for what the program does not read. dx and dy are the changes per pixel, and exist only for
// the interpolated slots and the depth of a fragment program. They come together, and with the value.
typedef struct {
    int16_t value, dx, dy;
} InputRows;

typedef struct {
    InputRows inputs[SLOT_COUNT];
    // By OUTPUT_* for a fragment program, where only the discard and the tint may be NO_ROW. By slot for a
    // vertex program, where NO_ROW leaves the mesh's own value. An output may share its row with another.
    int16_t outputs[SLOT_PIXEL];
    Slots reads, slopes, writes; // those that have a row for their value, for dx and dy, and as an output
    int32_t *steps;              // see ops.h
    const struct ShaderCode *owner;
} Program;

// A shader has programs only as the variant for a draw: see bind/variants.h.
typedef struct {
    const Program *fragment;
    const Program *position; // the vertex function, cut down to its position; NULL unless it moves vertices
    const Program *vertex; // the vertex function, cut down to what `fragment` reads; NULL if that is nothing
    bool moves_vertices, discards;
    const Inputs *inputs;
} Shader;

static inline bool shader_tints(const Shader *shader) {
    return shader->fragment->outputs[OUTPUT_TINT] != NO_ROW;
}

// What a shader knows of its pass.
typedef struct {
    double eye[4];        // as projection_eye gives it
    double width, height; // of the target, in pixels
    double origin[3];     // the view's
    double front_sign;    // the view's for triangles, and 1 for lines and points
} PassConstants;

// One draw's uniforms and textures, and all that follows from them alone. It holds no pointer to itself.
typedef struct Bindings Bindings;

// Runs over the first `count` values of each row, at most ROW_LENGTH, and on to the end of that vector.
// It may overwrite any of MAX_ROWS rows. Whatever they hold, it stays within bounds, and no lane's result
// depends on another lane.
KERNEL(void, program_run, const Program *program, const Bindings *bindings, Row *rows, int count);
