// The wide operations of base/wide.h, for AVX2 with FMA and BMI2.
#pragma once

#include "base/wide/vector_mask.h"

#include <immintrin.h>

// For each set of lanes, a permutation with one nibble per lane. A table, as pext is slow before Zen 3.
extern const uint32_t AVX2_COMPRESS[256], AVX2_EXPAND[256];

INLINE unsigned mask_bits(wmask mask) {
    return (unsigned)_mm256_movemask_ps((wfloat)mask);
}

INLINE wfloat wf_select(wmask mask, wfloat a, wfloat b) {
    return _mm256_blendv_ps(b, a, (wfloat)mask);
}

INLINE wint wi_select(wmask mask, wint a, wint b) {
    return (wint)wf_select(mask, (wfloat)a, (wfloat)b);
}

INLINE wint wi_min(wint a, wint b) {
    return (wint)_mm256_min_epi32((__m256i)a, (__m256i)b);
}

INLINE wint wi_max(wint a, wint b) {
    return (wint)_mm256_max_epi32((__m256i)a, (__m256i)b);
}

INLINE wfloat wf_min(wfloat a, wfloat b) {
    return _mm256_min_ps(a, b);
}

INLINE wfloat wf_max(wfloat a, wfloat b) {
    return _mm256_max_ps(a, b);
}

INLINE wfloat wf_sqrt(wfloat value) {
    return _mm256_sqrt_ps(value);
}

INLINE wint wf_round(wfloat value) {
    return (wint)_mm256_cvtps_epi32(value);
}

INLINE wfloat wf_floor(wfloat value) {
    return _mm256_floor_ps(value);
}

INLINE wfloat wf_fma(wfloat a, wfloat b, wfloat c) {
    return _mm256_fmadd_ps(a, b, c);
}

INLINE wint wi_gather(const void *words, wint index) {
    return (wint)_mm256_i32gather_epi32(words, (__m256i)index, 4);
}

INLINE wint wi_permute(wint value, wint index) {
    __asm__("" : "+x"(value)); // on Zen, permuting straight from memory takes twice as long as after a load
    return (wint)_mm256_permutevar8x32_epi32((__m256i)value, (__m256i)index);
}

INLINE wint permute_by_nibbles(wint value, uint32_t nibbles) {
    return wi_permute(value, (wint)(nibbles >> (wuint){0, 4, 8, 12, 16, 20, 24, 28}));
}

INLINE wint wi_compress(wint value, unsigned bits) {
    return permute_by_nibbles(value, AVX2_COMPRESS[bits & 255]);
}

INLINE wint wi_expand(wint value, unsigned bits) {
    return permute_by_nibbles(value, AVX2_EXPAND[bits & 255]);
}

INLINE wfloat wf_load_quads(const float *const quads[2]) {
    return _mm256_loadu2_m128(quads[1], quads[0]);
}

INLINE void wf_store_quads(float *to, size_t stride, wfloat value) {
    _mm256_storeu2_m128(to + stride, to, value);
}

INLINE void wf_transpose_quads(wfloat rows[4]) {
    wfloat low01 = _mm256_unpacklo_ps(rows[0], rows[1]), high01 = _mm256_unpackhi_ps(rows[0], rows[1]);
    wfloat low23 = _mm256_unpacklo_ps(rows[2], rows[3]), high23 = _mm256_unpackhi_ps(rows[2], rows[3]);
    rows[0] = _mm256_shuffle_ps(low01, low23, 0x44);
    rows[1] = _mm256_shuffle_ps(low01, low23, 0xEE);
    rows[2] = _mm256_shuffle_ps(high01, high23, 0x44);
    rows[3] = _mm256_shuffle_ps(high01, high23, 0xEE);
}

INLINE wfloat wf_lookup8(const float table[8], wint index) {
    return (wfloat)wi_permute((wint)_mm256_loadu_ps(table), index);
}

INLINE wint wi_dot_halves(wint a, wint b) {
    return (wint)_mm256_madd_epi16((__m256i)a, (__m256i)b);
}

INLINE wint wi_scale_halves(wint value, wint fraction) {
    return (wint)_mm256_mulhrs_epi16((__m256i)value, (__m256i)fraction);
}
