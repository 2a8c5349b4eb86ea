// The wide operations of base/wide.h, for SSE2.
#pragma once

#include "base/wide/four_lanes.h"

#include <emmintrin.h>

INLINE unsigned mask_bits(wmask mask) {
    return (unsigned)_mm_movemask_ps((wfloat)mask);
}

INLINE wfloat wf_min(wfloat a, wfloat b) {
    return _mm_min_ps(a, b);
}

INLINE wfloat wf_max(wfloat a, wfloat b) {
    return _mm_max_ps(a, b);
}

INLINE wfloat wf_sqrt(wfloat value) {
    return _mm_sqrt_ps(value);
}

INLINE wint wf_round(wfloat value) {
    return (wint)_mm_cvtps_epi32(value);
}

INLINE wfloat wf_floor(wfloat value) {
    wfloat nearest = _mm_cvtepi32_ps(_mm_cvtps_epi32(value));
    wmask may_have_fraction = (value > -0x1p23f) & (value < 0x1p23f);
    return wf_select(may_have_fraction, nearest + _mm_cvtepi32_ps((__m128i)(nearest > value)), value);
}

INLINE wfloat wf_fma(wfloat a, wfloat b, wfloat c) {
    return a * b + c;
}

INLINE void wf_transpose_quads(wfloat rows[4]) {
    wfloat low01 = _mm_unpacklo_ps(rows[0], rows[1]), high01 = _mm_unpackhi_ps(rows[0], rows[1]);
    wfloat low23 = _mm_unpacklo_ps(rows[2], rows[3]), high23 = _mm_unpackhi_ps(rows[2], rows[3]);
    rows[0] = _mm_shuffle_ps(low01, low23, 0x44);
    rows[1] = _mm_shuffle_ps(low01, low23, 0xEE);
    rows[2] = _mm_shuffle_ps(high01, high23, 0x44);
    rows[3] = _mm_shuffle_ps(high01, high23, 0xEE);
}

INLINE wint wi_dot_halves(wint a, wint b) {
    return (wint)_mm_madd_epi16((__m128i)a, (__m128i)b);
}

INLINE wint wi_scale_halves(wint value, wint fraction) {
    __m128i high = _mm_mulhi_epi16((__m128i)value, (__m128i)fraction);
    __m128i low = _mm_srli_epi16(_mm_mullo_epi16((__m128i)value, (__m128i)fraction), 14);
    return (wint)_mm_add_epi16(_mm_add_epi16(high, high), _mm_avg_epu16(low, _mm_setzero_si128()));
}
