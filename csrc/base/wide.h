// Wide types: LANES floats or integers that C's operators work on. Only *_wide.c files include this, and the
// build compiles each of them once per instruction set. What operators cannot say comes from wide/<set>.h:
//
//   wmask                            a truth value per lane; & and | work on it
//   wf_lt wf_le wf_eq wi_lt wi_eq    comparisons, false for NaN
//   wf_select wi_select              mask ? a : b
//   mask_not mask_bits mask_from_bits    bit i is lane i; higher bits are ignored
//   wf_min wf_max wi_min wi_max      the float ones give their second operand if either is NaN
//   wf_sqrt wf_floor wf_round        exact; wf_round gives the nearest integer, ties to even
//   wf_fma                           a * b + c. This alone differs by set
//   wi_gather(words, index)          words[index]
//   wi_permute(v, index)             v[index], for indices below LANES
//   wf_lookup8(table, index)         table[index & 7]
//   wi_scale_halves(v, fraction)     (v * fraction + 0x4000) >> 15 in each signed 16-bit half
//   wi_dot_halves(a, b)              the sum of the products of the two signed 16-bit halves
//   wi_compress(v, bits)             the chosen lanes, moved to the front
//   wi_expand(v, bits)               the front lanes, moved to the chosen ones
//   wf_load_quads, wf_store_quads, wf_transpose_quads    the steps of wf_gather4 and wf_scatter4
#pragma once

#include "base/cpu.h"

#include <string.h>

#define WIDE_PASTE(name, set) name##_##set
#define WIDE_EXPAND(name, set) WIDE_PASTE(name, set)
#define WIDE(name) WIDE_EXPAND(name, WIDE_SET)

#define WIDE_LANES_sse2 4
#define WIDE_LANES_neon 4
#define WIDE_LANES_avx2 8
#define WIDE_LANES_avx512 16
#define LANES WIDE(WIDE_LANES)
#define ALL_LANES ((1u << LANES) - 1)

typedef float wfloat __attribute__((vector_size(LANES * 4)));
typedef int32_t wint __attribute__((vector_size(LANES * 4)));
typedef uint32_t wuint __attribute__((vector_size(LANES * 4))); // wraps on overflow, and shifts in zeros

#if defined(__aarch64__)
#include "base/wide/neon.h"
#elif LANES == 16
#include "base/wide/avx512.h"
#elif LANES == 8
#include "base/wide/avx2.h"
#else
#include "base/wide/sse2.h"
#endif

// Every lane the same.
INLINE wfloat wf(float value) {
    return value - (wfloat){0};
}

INLINE wint wi(int32_t value) {
    return value + (wint){0};
}

// Loads and stores need no alignment.
INLINE wint wi_load(const void *from) {
    wint value;
    memcpy(&value, from, sizeof value);
    return value;
}

INLINE void wi_store(void *to, wint value) {
    memcpy(to, &value, sizeof value);
}

INLINE wfloat wf_load(const void *from) {
    return (wfloat)wi_load(from);
}

INLINE void wf_store(void *to, wfloat value) {
    wi_store(to, (wint)value);
}

// Whole vectors, so it may write up to LANES - 1 floats more.
INLINE void wf_fill(float *to, float value, int count) {
    for (int at = 0; at < count; at += LANES)
        wf_store(to + at, wf(value));
}

static const uint32_t IN_ORDER[MAX_LANES] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

INLINE wint wi_lanes(void) {
    return wi_load(IN_ORDER);
}

// A cast between wide types keeps the bits; these two keep the value.
INLINE wfloat wf_from_int(wint value) {
    return __builtin_convertvector(value, wfloat);
}

INLINE wint wf_truncate(wfloat value) {
    return __builtin_convertvector(value, wint);
}

INLINE wfloat wf_abs(wfloat value) {
    return (wfloat)((wint)value & INT32_MAX);
}

// NaN becomes `low`.
INLINE wfloat wf_clamp(wfloat value, wfloat low, wfloat high) {
    return wf_min(wf_max(value, low), high);
}

INLINE wfloat wf_gather(const float *values, wint index) {
    return (wfloat)wi_gather(values, index);
}

// The same four floats in each four lanes.
INLINE wfloat wf_repeat_quad(const float *quad) {
    const float *quads[LANES / 4];
    UNROLL for (int q = 0; q < LANES / 4; q++) {
        quads[q] = quad;
    }
    return wf_load_quads(quads);
}

// Step k of wf_gather4, before its transpose: each four lanes hold the element of their own lane k.
INLINE wfloat wf_gather_quads(const void *base, const uint32_t *index, size_t stride, int k) {
    const float *quads[LANES / 4];
    UNROLL for (int q = 0; q < LANES / 4; q++) {
        quads[q] = (const float *)base + index[4 * q + k] * stride;
    }
    return wf_load_quads(quads);
}

// Each four lanes become their own lane k, to go with wf_gather_quads.
INLINE wint wi_spread_in_quads(wint value, int k) {
    wint spread;
    UNROLL for (int lane = 0; lane < LANES; lane++) {
        spread[lane] = value[(lane & ~3) + k];
    }
    return spread;
}

// Lane i of out[k] is ((float *)base)[index[i] * stride + k]. Much faster than four gathers.
INLINE void wf_gather4(const void *base, const uint32_t *index, size_t stride, wfloat out[4]) {
    UNROLL for (int k = 0; k < 4; k++) {
        out[k] = wf_gather_quads(base, index, stride, k);
    }
    wf_transpose_quads(out);
}

// The reverse, for consecutive elements: ((float *)base)[i * stride + k] is lane i of in[k].
INLINE void wf_scatter4(void *base, size_t stride, const wfloat in[4]) {
    wfloat rows[4] = {in[0], in[1], in[2], in[3]};
    wf_transpose_quads(rows);
    UNROLL for (int k = 0; k < 4; k++) {
        wf_store_quads((float *)base + k * stride, 4 * stride, rows[k]);
    }
}

// Stores the chosen lanes together, and returns their number. May write a whole vector.
INLINE int wi_append(void *to, wint value, unsigned bits) {
    wi_store(to, wi_compress(value, bits));
    return __builtin_popcount(bits);
}

// The bits of the first `count` lanes.
INLINE unsigned first_lanes(size_t count) {
    return count >= LANES ? ALL_LANES : (1u << count) - 1;
}
