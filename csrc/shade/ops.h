// What shader programs are made of. The compiler reads these tables, and expands everything else, such as
// `sin` or `normalize`, into them: see lua/frustum/shader/expand.lua.
#pragma once

#include <stdint.h>

// clang-format off

// An instruction is an op, its result and its operands, a word each. Each line has an op's name, its number of
// operands, and its value in terms of a, b, c and d.

// Those of every program. The words in capitals are defined for doubles in setup.c, and for vectors in run_wide.c.
#define COMMON_OPS(X) \
    X(copy, 1, a) \
    X(add, 2, a + b) \
    X(sub, 2, a - b) \
    X(mul, 2, a * b) \
    X(div, 2, a / b) \
    X(mul_add, 3, FUSED(a, b, c)) \
    X(mul_sub, 3, FUSED(a, b, -c)) \
    X(mul_from, 3, FUSED(-a, b, c)) \
    X(min, 2, LESSER(a, b)) \
    X(max, 2, GREATER(a, b)) \
    X(sqrt, 1, SQRT(a)) \
    X(floor, 1, FLOOR(a)) \
    X(if_lt, 4, IF_LT(a, b, c, d)) \
    X(if_le, 4, IF_LE(a, b, c, d)) \
    X(if_eq, 4, IF_EQ(a, b, c, d))

// Those of the programs that run on rows of floats.
#define ROW_OPS(X) \
    X(and_not, 2, (wint)b & ~(wint)a) \
    X(xor, 2, (wint)a ^ (wint)b) \
    X(sub_bits, 2, (wuint)a - (wuint)b) \
    X(to_sign, 1, (wuint)a << 31) \
    X(to_exponent, 1, (wuint)a << 23) \
    X(from_exponent, 1, (wint)a >> 23) \
    X(from_integer, 1, wf_from_int((wint)a))

// Those of the setup program, which runs once for each draw on doubles.
#define SETUP_OPS(X) \
    X(abs, 1, fabs(a)) \
    X(exp2, 1, exp2(a)) \
    X(log2, 1, log2(a)) \
    X(sin, 1, sin(a)) \
    X(cos, 1, cos(a)) \
    X(pow, 2, pow(a, b)) \
    X(atan, 2, atan2(a, b))

// Two more of the setup's. The result of `keep` is a value of the bindings. The operands of `size` are plain
// numbers: a map, and an axis from 0.
#define BINDING_OPS(X) X(keep, 1, ) X(size, 2, )

// A program on rows is a list of steps, and a 0. A step is its kind, a word that the loader sets to its length,
// and then what each letter of its signature stands for:
//
//   o  a row that it writes     r  a row that it reads     x  any operand       t  a texture     v  a volume
//   n  a number of turns        i  a word for the loader, then instructions and a 0              s  steps and a 0
#define STEPS(X) \
    X(arithmetic, i) \
    X(sample, ooootrrrrrr)       /* u, v, and their slopes */ \
    X(sample_level, ooootrrr)    /* u, v, and a mip level */ \
    X(compare, otrrr)            /* u, v, and a depth */ \
    X(sample_volume, ovrrr) \
    X(when, xs)                  /* runs its steps on the vectors in which x is not all 0 */ \
    X(loop, nrs)                 /* repeats them on the vectors in which r is not yet all 0 */

// clang-format on

#define OP_ENUMERATOR(name, count, value) OP_##name,
typedef enum {
    OP_END,
    ROW_OPS(OP_ENUMERATOR) COMMON_OPS(OP_ENUMERATOR) SETUP_OPS(OP_ENUMERATOR) BINDING_OPS(OP_ENUMERATOR)
        OP_COUNT,
    FIRST_COMMON_OP = OP_copy,
    FIRST_SETUP_OP = OP_abs,
} Op;

#define STEP_ENUMERATOR(name, signature) STEP_##name,
typedef enum { STEP_END, STEPS(STEP_ENUMERATOR) STEP_COUNT } StepKind;

// Places in an instruction, and in a step.
enum { OP_RESULT = 1, OP_OPERANDS = 2, MAX_OPERANDS = 4 };
enum { STEP_LENGTH = 1, STEP_OPERANDS = 2 };

// The compiler writes an operand as index * OPERAND_KINDS + kind, and the loader leaves offset + kind. In the
// setup, the uniforms are the sources.
typedef enum {
    OPERAND_ROW,
    OPERAND_LAST_USE, // a row whose value nothing reads afterwards
    OPERAND_UNIFORM,
    OPERAND_CONSTANT,
    OPERAND_KINDS
} OperandKind;

static inline OperandKind operand_kind(int32_t operand) {
    return (OperandKind)(operand & (OPERAND_KINDS - 1));
}

static inline int32_t operand_offset(int32_t operand) {
    return operand & -OPERAND_KINDS;
}

typedef struct {
    const char *name;
    int operand_count;
} OpInfo;

typedef struct {
    const char *name, *signature;
} StepInfo;

extern const OpInfo OP_INFO[OP_COUNT];
extern const StepInfo STEP_INFO[STEP_COUNT];

static inline const int32_t *next_instruction(const int32_t *instruction) {
    return instruction + OP_OPERANDS + OP_INFO[*instruction].operand_count;
}
