// Runs a shader's setup program. It works in doubles, so that the large terms of a far scene cancel here and
// only what is left of them reaches the pixels.
#include "shade/code.h"
#include "shade/ops.h"

#include <math.h>
#include <string.h>

#define FUSED(a, b, c) ((a) * (b) + (c))
#define LESSER MIN
#define GREATER MAX
#define SQRT sqrt
#define FLOOR floor
#define IF_LT(a, b, c, d) ((a) < (b) ? (c) : (d))
#define IF_LE(a, b, c, d) ((a) <= (b) ? (c) : (d))
#define IF_EQ(a, b, c, d) ((a) == (b) ? (c) : (d))

static int size_of(const ShaderCode *code, const Bindings *bindings, int number, int axis) {
    const void *map = bindings_maps(bindings)[number];
    if (!map)
        return 0;
    if (code->declared->volumes >> number & 1)
        return ((const Grid *)map)->size[axis];
    const Image *image = ((const Texture *)map)->image;
    return axis == 0 ? image->width : image->height;
}

#define OPERAND(k, count) __attribute__((unused)) = (k) < (count) ? values[at[OP_OPERANDS + (k)]] : 0

#define CASE(name, count, value)                                                                             \
    case OP_##name: {                                                                                        \
        double a OPERAND(0, count), b OPERAND(1, count), c OPERAND(2, count), d OPERAND(3, count);           \
        values[at[OP_RESULT]] = (value);                                                                     \
        at += OP_OPERANDS + (count);                                                                         \
        break;                                                                                               \
    }

static void run(const ShaderCode *code, const int32_t *at, double *values, Bindings *bindings) {
    for (;;) {
        switch (*at) {
            COMMON_OPS(CASE)
            SETUP_OPS(CASE)
        case OP_keep:
            *(float *)((char *)bindings + at[OP_RESULT]) = (float)values[at[OP_OPERANDS]];
            at += OP_OPERANDS + 1;
            break;
        case OP_size:
            values[at[OP_RESULT]] = size_of(code, bindings, at[OP_OPERANDS], at[OP_OPERANDS + 1]);
            at += OP_OPERANDS + 2;
            break;
        default:
            return;
        }
    }
}

void setup_run(const ShaderCode *code, double values[SETUP_VALUES], Bindings *bindings) {
    memcpy(values + code->declared->source_count, code->setup_constants,
           (size_t)code->setup_constant_count * sizeof(double));
    run(code, code->setup, values, bindings);
}

double setup_evaluate(int op, const double operands[]) {
    int32_t words[OP_OPERANDS + MAX_OPERANDS + 1] = {op};
    double values[MAX_OPERANDS] = {0};
    for (int k = 0; k < OP_INFO[op].operand_count; k++) {
        words[OP_OPERANDS + k] = k;
        values[k] = operands[k];
    }
    run(NULL, words, values, NULL);
    return values[0];
}
