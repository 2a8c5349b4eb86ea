// The wide operations of base/wide.h, for AVX-512 F, DQ, BW and VL.
#pragma once

#include <immintrin.h>

typedef __mmask16 wmask;

INLINE wmask wf_lt(wfloat a, wfloat b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ);
}

INLINE wmask wf_le(wfloat a, wfloat b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ);
}

INLINE wmask wf_eq(wfloat a, wfloat b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ);
}

INLINE wmask wi_lt(wint a, wint b) {
    return _mm512_cmplt_epi32_mask((__m512i)a, (__m512i)b);
}

INLINE wmask wi_eq(wint a, wint b) {
    return _mm512_cmpeq_epi32_mask((__m512i)a, (__m512i)b);
}

INLINE wmask mask_not(wmask mask) {
    return (wmask)~mask;
}

INLINE unsigned mask_bits(wmask mask) {
    return mask;
}

INLINE wmask mask_from_bits(unsigned bits) {
    return (wmask)bits;
}

INLINE wfloat wf_select(wmask mask, wfloat a, wfloat b) {
    return _mm512_mask_mov_ps(b, mask, a);
}

INLINE wint wi_select(wmask mask, wint a, wint b) {
    return (wint)_mm512_mask_mov_epi32((__m512i)b, mask, (__m512i)a);
}

INLINE wint wi_min(wint a, wint b) {
    return (wint)_mm512_min_epi32((__m512i)a, (__m512i)b);
}

INLINE wint wi_max(wint a, wint b) {
    return (wint)_mm512_max_epi32((__m512i)a, (__m512i)b);
}

INLINE wfloat wf_min(wfloat a, wfloat b) {
    return _mm512_min_ps(a, b);
}

INLINE wfloat wf_max(wfloat a, wfloat b) {
    return _mm512_max_ps(a, b);
}

INLINE wfloat wf_sqrt(wfloat value) {
    return _mm512_sqrt_ps(value);
}

INLINE wint wf_round(wfloat value) {
    return (wint)_mm512_cvtps_epi32(value);
}

INLINE wfloat wf_floor(wfloat value) {
    return _mm512_floor_ps(value);
}

INLINE wfloat wf_fma(wfloat a, wfloat b, wfloat c) {
    return _mm512_fmadd_ps(a, b, c);
}

INLINE wint wi_gather(const void *words, wint index) {
    return (wint)_mm512_i32gather_epi32((__m512i)index, words, 4);
}

INLINE wint wi_permute(wint value, wint index) {
    return (wint)_mm512_permutexvar_epi32((__m512i)index, (__m512i)value);
}

// These two merge into their operand: on AMD, the zeroing forms wait for whatever the destination held.
INLINE wint wi_compress(wint value, unsigned bits) {
    return (wint)_mm512_mask_compress_epi32((__m512i)value, (wmask)bits, (__m512i)value);
}

INLINE wint wi_expand(wint value, unsigned bits) {
    return (wint)_mm512_mask_expand_epi32((__m512i)value, (wmask)bits, (__m512i)value);
}

INLINE wfloat wf_load_quads(const float *const quads[4]) {
    __m512 value = _mm512_castps128_ps512(_mm_loadu_ps(quads[0]));
    value = _mm512_insertf32x4(value, _mm_loadu_ps(quads[1]), 1);
    value = _mm512_insertf32x4(value, _mm_loadu_ps(quads[2]), 2);
    return _mm512_insertf32x4(value, _mm_loadu_ps(quads[3]), 3);
}

INLINE void wf_store_quads(float *to, size_t stride, wfloat value) {
    _mm_storeu_ps(to, _mm512_castps512_ps128(value));
    _mm_storeu_ps(to + stride, _mm512_extractf32x4_ps(value, 1));
    _mm_storeu_ps(to + 2 * stride, _mm512_extractf32x4_ps(value, 2));
    _mm_storeu_ps(to + 3 * stride, _mm512_extractf32x4_ps(value, 3));
}

INLINE void wf_transpose_quads(wfloat rows[4]) {
    wfloat low01 = _mm512_unpacklo_ps(rows[0], rows[1]), high01 = _mm512_unpackhi_ps(rows[0], rows[1]);
    wfloat low23 = _mm512_unpacklo_ps(rows[2], rows[3]), high23 = _mm512_unpackhi_ps(rows[2], rows[3]);
    rows[0] = _mm512_shuffle_ps(low01, low23, 0x44);
    rows[1] = _mm512_shuffle_ps(low01, low23, 0xEE);
    rows[2] = _mm512_shuffle_ps(high01, high23, 0x44);
    rows[3] = _mm512_shuffle_ps(high01, high23, 0xEE);
}

INLINE wfloat wf_lookup8(const float table[8], wint index) {
    return _mm512_permutexvar_ps((__m512i)index, _mm512_broadcast_f32x8(_mm256_loadu_ps(table)));
}

INLINE wint wi_dot_halves(wint a, wint b) {
    return (wint)_mm512_madd_epi16((__m512i)a, (__m512i)b);
}

INLINE wint wi_scale_halves(wint value, wint fraction) {
    return (wint)_mm512_mulhrs_epi16((__m512i)value, (__m512i)fraction);
}
