// Transforms of many items at once, in floats, with matrices column by column. Nothing is fused, so every
// instruction set and thread count gives the same bits.
#pragma once

#include "base/cpu.h"

#define MATRIX_FLOATS 16
#define MAX_BATCH_INPUTS 4

// Floats or 32-bit indices. One float past the last item can be read.
typedef struct {
    const void *items;
    size_t stride; // numbers from one item to the next, or 0 if one item stands for all
} BatchInput;

typedef enum {
    BATCH_COMPOSE,       // translations, rotations, scales. A zero rotation is none
    BATCH_MUL,           // a, b
    BATCH_FLATTEN,       // locals, parents. A parent is an earlier item, counted from 1, or 0
    BATCH_ADD_SCALED,    // numbers, and as many more or else `group` of them that repeat
    BATCH_SKIN_POINTS,   // points, joints from 1, weights, matrices. A point has `group` joints and weights
    BATCH_SKIN_NORMALS,  // the same for normals
    BATCH_SKIN_TANGENTS, // and for tangents, whose fourth number is kept
} BatchKind;

typedef struct {
    BatchKind kind;
    BatchInput inputs[MAX_BATCH_INPUTS];
    size_t count, group;
    float factor;
    float *out;
} TransformBatch;

// Except in skinning, `out` may be an input with as many items, of the same size.
void batch_run(const TransformBatch *batch);

KERNEL(void, batch_run_range, const TransformBatch *batch, size_t first, size_t end);

// The position of the first index that is not among the `span` + `rise` * position numbers from `base`, or
// else `count`.
KERNEL(size_t, batch_find_bad_index, const uint32_t *indices, size_t count, uint32_t base, uint32_t span,
       uint32_t rise);
