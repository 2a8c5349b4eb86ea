// Runs a program's steps over rows. Arithmetic is machine code where there is any, and is otherwise
// interpreted.
#include "base/wide.h"
#include "shade/machine.h"
#include "shade/ops.h"

_Static_assert(ROW_LENGTH <= MAX_LOOKUPS, "a row is one lookup");

// A bit for each vector of a row. A step must work on those that are set, and may work on others.
typedef uint64_t Vectors;
_Static_assert(ROW_LENGTH / LANES <= 64, "a bit for each vector");

typedef struct {
    Row *rows;
    const Bindings *bindings;
    const Constant *constants;
    uint8_t *machine_code;
} Frame;

INLINE float *row_at(const Frame *frame, int32_t offset) {
    return (float *)((char *)frame->rows + offset);
}

// An operand's values: those of a row, or the same ones all along it.
typedef struct {
    const float *values;
    int place_mask;
} RowValues;

// `spare` is room for a uniform.
INLINE RowValues find_operand(const Frame *frame, int32_t operand, Constant *spare) {
    int32_t offset = operand_offset(operand);
    if (operand_kind(operand) <= OPERAND_LAST_USE)
        return (RowValues){row_at(frame, offset), -1};
    if (operand_kind(operand) == OPERAND_CONSTANT)
        return (RowValues){(const float *)((const char *)frame->constants + offset), 0};
    UNROLL for (int k = 0; k < MAX_LANES; k += LANES) {
        wf_store(spare->lanes + k, wf(*(const float *)((const char *)frame->bindings + offset)));
    }
    return (RowValues){spare->lanes, 0};
}

// The interpreter

#define FUSED wf_fma
#define LESSER wf_min
#define GREATER wf_max
#define SQRT wf_sqrt
#define FLOOR wf_floor
#define IF_LT(a, b, c, d) wf_select(wf_lt(a, b), c, d)
#define IF_LE(a, b, c, d) wf_select(wf_le(a, b), c, d)
#define IF_EQ(a, b, c, d) wf_select(wf_eq(a, b), c, d)

#define DEFINE_OP(name, count, value)                                                                        \
    INLINE wfloat op_##name(wfloat a, wfloat b, wfloat c, wfloat d) {                                        \
        (void)b, (void)c, (void)d;                                                                           \
        return (wfloat)(value);                                                                              \
    }
COMMON_OPS(DEFINE_OP)
ROW_OPS(DEFINE_OP)

// Works on MAX_LANES values at a time. `op` and `count` are constants, so this folds to a loop made for them.
INLINE void interpret_instruction(const Frame *frame, const int32_t *instruction,
                                  wfloat op(wfloat, wfloat, wfloat, wfloat), int count, int start, int end) {
    Constant spares[MAX_OPERANDS];
    RowValues operands[MAX_OPERANDS];
    UNROLL for (int k = 0; k < count; k++) {
        operands[k] = find_operand(frame, instruction[OP_OPERANDS + k], &spares[k]);
    }
    float *results = row_at(frame, instruction[OP_RESULT]);
    for (int at = start; at < end; at += MAX_LANES) {
        UNROLL for (int lane = 0; lane < MAX_LANES; lane += LANES) {
            wfloat x[MAX_OPERANDS] = {0};
            UNROLL for (int k = 0; k < count; k++) {
                x[k] = wf_load(operands[k].values + (at & operands[k].place_mask) + lane);
            }
            wf_store(results + at + lane, op(x[0], x[1], x[2], x[3]));
        }
    }
}

#define CASE(name, count, value)                                                                             \
    case OP_##name:                                                                                          \
        interpret_instruction(frame, at, op_##name, count, start, end);                                      \
        at += OP_OPERANDS + (count);                                                                         \
        break;

static void interpret(const Frame *frame, const int32_t *at, Vectors vectors) {
    const int start = __builtin_ctzll(vectors) * LANES & -MAX_LANES,
              end = (64 - __builtin_clzll(vectors)) * LANES;
    for (;;) {
        switch (*at) {
            COMMON_OPS(CASE)
            ROW_OPS(CASE)
        default:
            return;
        }
    }
}

// Lookups

// An absent texture is white, and passes every comparison. An absent volume holds 0.
static void look_up(const Frame *frame, const int32_t *step, int start, int count) {
    const StepKind kind = *step;
    const int32_t *operands = step + STEP_OPERANDS;
    const int result_count = kind == STEP_sample || kind == STEP_sample_level ? 4 : 1;
    const void *map = bindings_maps(frame->bindings)[operands[result_count]];
    float *results[4];
    const float *x[6] = {0};
    for (int k = 0; k < result_count; k++)
        results[k] = row_at(frame, operands[k]) + start;
    for (int k = 0; k < (kind == STEP_sample ? 6 : 3); k++)
        x[k] = row_at(frame, operands[result_count + 1 + k]) + start;

    if (!map) {
        for (int k = 0; k < result_count; k++)
            wf_fill(results[k], kind != STEP_sample_volume, count);
    } else if (kind == STEP_sample) {
        WIDE(texture_sample)(map, x[0], x[1], x + 2, results, count);
    } else if (kind == STEP_sample_level) {
        WIDE(texture_sample_level)(map, x[0], x[1], x[2], results, count);
    } else if (kind == STEP_compare) {
        WIDE(texture_compare)(map, x[0], x[1], x[2], results[0], count);
    } else {
        WIDE(grid_sample_rows)(map, x, (size_t)count, results[0]);
    }
}

INLINE Vectors without_first_run(Vectors vectors) {
    return vectors & (vectors + (vectors & -vectors));
}

// Steps

static Vectors where_not_zero(const Frame *frame, int32_t operand, Vectors vectors) {
    Constant spare;
    RowValues condition = find_operand(frame, operand, &spare);
    if (!condition.place_mask)
        return condition.values[0] != 0 ? vectors : 0;
    Vectors found = 0;
    for (size_t vector = 64 - (size_t)__builtin_clzll(vectors); vector-- > 0;)
        found += found + (mask_bits(wf_eq(wf_load(condition.values + vector * LANES), wf(0))) < ALL_LANES);
    return found & vectors;
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_NESTING bounds it
static void run_steps(const Frame *frame, const int32_t *step, Vectors vectors) {
    for (; *step != STEP_END; step += step[STEP_LENGTH]) {
        const int32_t *operands = step + STEP_OPERANDS;
        if (*step == STEP_arithmetic && frame->machine_code) {
            MachineStep *run = (MachineStep *)(frame->machine_code + operands[0]);
            run(frame->rows, frame->bindings, frame->constants, vectors);
        } else if (*step == STEP_arithmetic) {
            interpret(frame, operands + 1, vectors);
        } else if (*step == STEP_when) {
            Vectors chosen = where_not_zero(frame, operands[0], vectors);
            if (chosen)
                run_steps(frame, operands + 1, chosen);
        } else if (*step == STEP_loop) {
            Vectors going = vectors;
            for (int turn = 0; turn < operands[0] && (going = where_not_zero(frame, operands[1], going));
                 turn++)
                run_steps(frame, operands + 2, going);
        } else {
            for (Vectors left = vectors; left; left = without_first_run(left)) {
                int length = __builtin_popcountll(left ^ without_first_run(left));
                look_up(frame, step, __builtin_ctzll(left) * LANES, length * LANES);
            }
        }
    }
}

void WIDE(program_run)(const Program *program, const Bindings *bindings, Row *rows, int count) {
    const Frame frame = {rows, bindings, program->owner->constants, program->owner->machine_code.start};
    if (count > 0)
        run_steps(&frame, program->steps, UINT64_MAX >> (64 - divide_up((size_t)count, LANES)));
}

// By what this file was compiled for, and not by LANES, as the AVX-512 kernels may be emulated.
int WIDE(machine_lanes)(void) {
#if defined(__AVX512F__) || (defined(__AVX2__) && LANES == 8) || defined(__aarch64__)
    return LANES;
#else
    return 0;
#endif
}
