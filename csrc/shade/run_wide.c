// The interpreter. Each op is a loop over its rows, with its uniform operands in registers.
#include "shade/code.h"
#include "shade/functions_wide.h"
#include "shade/ops.h"

_Static_assert(ROW_LENGTH <= MAX_LOOKUPS, "a run is one lookup");

// x holds an op's inputs, and y its outputs.
typedef void Arithmetic(const wfloat *x, wfloat *y);

#define ARITHMETIC(name, expression)                                                                         \
    INLINE void op_##name(const wfloat *x, wfloat *y) {                                                      \
        *y = (expression);                                                                                   \
    }

INLINE wfloat one_where(wmask mask) {
    return wf_select(mask, wf(1), wf(0));
}

INLINE wfloat dot(const wfloat a[3], const wfloat b[3]) {
    return wf_fma(a[2], b[2], wf_fma(a[1], b[1], a[0] * b[0]));
}

ARITHMETIC(copy, x[0])
ARITHMETIC(add, x[0] + x[1])
ARITHMETIC(sub, x[0] - x[1])
ARITHMETIC(mul, x[0] * x[1])
ARITHMETIC(div, x[0] / x[1])
ARITHMETIC(mul_add, wf_fma(x[0], x[1], x[2]))
ARITHMETIC(mul_from, wf_fma(-x[0], x[1], x[2]))
ARITHMETIC(min, wf_min(x[0], x[1]))
ARITHMETIC(max, wf_max(x[0], x[1]))
ARITHMETIC(clamp, wf_clamp(x[0], x[1], x[2]))
ARITHMETIC(abs, wf_abs(x[0]))
ARITHMETIC(floor, wf_floor(x[0]))
ARITHMETIC(sqrt, wf_sqrt(x[0]))
ARITHMETIC(exp2, wf_exp2(x[0]))
ARITHMETIC(log2, wf_log2(x[0]))
ARITHMETIC(sin, shifted_sine(x[0], 0))
ARITHMETIC(cos, shifted_sine(x[0], 0.5f))
ARITHMETIC(pow, wf_pow(x[0], x[1]))
ARITHMETIC(atan, wf_atan2(x[0], x[1]))
ARITHMETIC(lt, one_where(wf_lt(x[0], x[1])))
ARITHMETIC(le, one_where(wf_le(x[0], x[1])))
ARITHMETIC(eq, one_where(wf_eq(x[0], x[1])))
ARITHMETIC(select, wf_select(wf_eq(x[0], wf(0)), x[2], x[1]))
ARITHMETIC(dot, dot(x, x + 3))
ARITHMETIC(dot_max, wf_max(dot(x, x + 3), x[6]))
ARITHMETIC(dot_add, dot(x, x + 3) + x[6])

// The zero vector stays zero.
INLINE void op_normalize(const wfloat *x, wfloat *y) {
    wfloat scale = wf_inverse_sqrt(wf_max(dot(x, x), wf(0x1p-126f)));
    UNROLL for (int k = 0; k < 3; k++) {
        y[k] = x[k] * scale;
    }
}

// Normalises a vector times a number plus a vector, as the way to the eye or to a light is.
INLINE void op_direction(const wfloat *x, wfloat *y) {
    op_normalize((wfloat[]){wf_fma(x[0], x[3], x[4]), wf_fma(x[1], x[3], x[5]), wf_fma(x[2], x[3], x[6])}, y);
}

// What operands are offsets into.
typedef struct {
    char *rows;
    const char *uniforms;
    int count;
} Frame;

INLINE float *row_at(const Frame *frame, int32_t offset) {
    return (float *)(frame->rows + offset);
}

INLINE float uniform_at(const Frame *frame, int32_t offset) {
    return *(const float *)(frame->uniforms + offset);
}

INLINE const Texture *texture_at(const Frame *frame, int32_t offset) {
    return *(const Texture *const *)(frame->uniforms + offset);
}

#define STRIDE 2 // vectors in each turn of an op's loop, to halve the cost of the loop itself

INLINE void run_vectors(char *const *rows, const wfloat *uniforms, size_t at, int count, Arithmetic *function,
                        const char *signature, int length) {
    const int outputs = signature[1] == 'o' ? 3 : 1;
    wfloat values[STRIDE][MAX_OPERANDS];
    UNROLL for (int v = 0; v < count; v++) {
        UNROLL for (int k = outputs; k < length; k++) {
            values[v][k] = signature[k] == 'r' ? wf_load(rows[k] + at + v * sizeof(wfloat)) : uniforms[k];
        }
        function(values[v] + outputs, values[v]);
    }
    UNROLL for (int v = 0; v < count; v++) {
        UNROLL for (int k = 0; k < outputs; k++) {
            wf_store(rows[k] + at + v * sizeof(wfloat), values[v][k]);
        }
    }
}

// All but the frame and the operands are constants, so this folds to a loop made for the one signature.
INLINE void run_arithmetic(const Frame *frame, const int32_t *operands, Arithmetic *function,
                           const char *signature, int length) {
    char *rows[MAX_OPERANDS];
    wfloat values[MAX_OPERANDS];
    UNROLL for (int k = 0; k < length; k++) {
        if (signature[k] == 'u')
            values[k] = wf(uniform_at(frame, operands[k]));
        else
            rows[k] = frame->rows + operands[k];
    }
    size_t at = 0, end = (size_t)frame->count * sizeof(float);
    for (; at + (STRIDE - 1) * sizeof(wfloat) < end; at += STRIDE * sizeof(wfloat))
        run_vectors(rows, values, at, STRIDE, function, signature, length);
    for (; at < end; at += sizeof(wfloat))
        run_vectors(rows, values, at, 1, function, signature, length);
}

// Takes `group` vectors at a time, to share the branches. A base below `least` counts as 0.
INLINE void multiply_out(const float *from, float *to, int group, unsigned exponent, wfloat least) {
    wfloat bases[4], powers[4];
    UNROLL for (int k = 0; k < group; k++) {
        wfloat base = wf_load(from + k * LANES);
        bases[k] = powers[k] = wf_select(wf_lt(wf_abs(base), least), wf(0), base);
    }
    for (unsigned bit = 0x40000000u >> __builtin_clz(exponent); bit; bit >>= 1) {
        UNROLL for (int k = 0; k < group; k++) {
            powers[k] *= powers[k];
        }
        if (exponent & bit) {
            UNROLL for (int k = 0; k < group; k++) {
                powers[k] *= bases[k];
            }
        }
    }
    UNROLL for (int k = 0; k < group; k++) {
        wf_store(to + k * LANES, powers[k]);
    }
}

// A small whole exponent, as a highlight has, is much faster by squaring.
INLINE void run_uniform_pow(const Frame *frame, const int32_t *operands) {
    float exponent = uniform_at(frame, operands[2]);
    int whole = exponent >= 1 && exponent <= 128 ? (int)exponent : 0;
    if (whole == 0 || (float)whole != exponent) {
        run_arithmetic(frame, operands, op_pow, "oru", 3);
        return;
    }
    // Just above 2^(-126 / exponent), to keep clear of denormals.
    wfloat least = (wfloat)wi(0x3F800000 - (126 << 23) / whole);
    const float *from = row_at(frame, operands[1]);
    float *to = row_at(frame, operands[0]);
    int i = 0;
    for (; i + 3 * LANES < frame->count; i += 4 * LANES)
        multiply_out(from + i, to + i, 4, (unsigned)whole, least);
    for (; i < frame->count; i += LANES)
        multiply_out(from + i, to + i, 1, (unsigned)whole, least);
}

// An absent texture is white, and passes every comparison.
static void fill_with_one(float *row, int count) {
    for (int i = 0; i < count; i += LANES)
        wf_store(row + i, wf(1));
}

INLINE void run_sample(const Frame *frame, const int32_t *operands, bool is_sloped) {
    const Texture *texture = texture_at(frame, operands[4]);
    float *rgba[] = {row_at(frame, operands[0]), row_at(frame, operands[1]), row_at(frame, operands[2]),
                     row_at(frame, operands[3])};
    const float *u = row_at(frame, operands[5]), *v = row_at(frame, operands[6]);
    if (texture && is_sloped) {
        const float *slopes[] = {row_at(frame, operands[7]), row_at(frame, operands[8]),
                                 row_at(frame, operands[9]), row_at(frame, operands[10])};
        WIDE(texture_sample)(texture, u, v, slopes, rgba, frame->count);
    } else if (texture)
        WIDE(texture_sample_level)(texture, u, v, row_at(frame, operands[7]), rgba, frame->count);
    for (int k = 0; !texture && k < 4; k++)
        fill_with_one(rgba[k], frame->count);
}

INLINE void run_compare(const Frame *frame, const int32_t *operands) {
    const Texture *texture = texture_at(frame, operands[1]);
    const float *u = row_at(frame, operands[2]), *v = row_at(frame, operands[3]);
    float *share = row_at(frame, operands[0]);
    if (texture)
        WIDE(texture_compare)(texture, u, v, row_at(frame, operands[4]), share, frame->count);
    else
        fill_with_one(share, frame->count);
}

// With its terminator, a signature is as long as its op's code.
#define CASE(name, signature, statement)                                                                     \
    case OP_##name##_##signature:                                                                            \
        (statement);                                                                                         \
        code += sizeof #signature;                                                                           \
        break;

#define ARITHMETIC_CASE(name, signature)                                                                     \
    CASE(name, signature, run_arithmetic(&frame, code + 1, op_##name, #signature, sizeof #signature - 1))

void WIDE(program_run)(const Program *program, const Bindings *bindings, Row *rows, int count) {
    const Frame frame = {(char *)rows, (const char *)bindings, count};
    for (const int32_t *code = program->code;;) {
        switch (*code) {
            ARITHMETIC_OPS(ARITHMETIC_CASE)
            CASE(pow, oru, run_uniform_pow(&frame, code + 1))
            CASE(sample_sloped, ooootrrrrrr, run_sample(&frame, code + 1, true))
            CASE(sample, ooootrrr, run_sample(&frame, code + 1, false))
            CASE(compare, otrrr, run_compare(&frame, code + 1))
        default:
            return;
        }
    }
}
