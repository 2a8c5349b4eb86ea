// The wide operations of base/wide.h, for NEON on AArch64.
#pragma once

#include "base/wide/four_lanes.h"

#include <arm_neon.h>

INLINE unsigned mask_bits(wmask mask) {
    return vaddvq_u32((uint32x4_t)(mask & (wint){1, 2, 4, 8}));
}

// NEON's own minimum and maximum treat NaN in another way.
INLINE wfloat wf_min(wfloat a, wfloat b) {
    return wf_select(a < b, a, b);
}

INLINE wfloat wf_max(wfloat a, wfloat b) {
    return wf_select(a > b, a, b);
}

INLINE wfloat wf_sqrt(wfloat value) {
    return vsqrtq_f32(value);
}

INLINE wint wf_round(wfloat value) {
    return vcvtnq_s32_f32(value);
}

INLINE wfloat wf_floor(wfloat value) {
    return vrndmq_f32(value);
}

INLINE wfloat wf_fma(wfloat a, wfloat b, wfloat c) {
    return vfmaq_f32(c, a, b);
}

INLINE void wf_transpose_quads(wfloat rows[4]) {
    float32x4x2_t even = vzipq_f32(rows[0], rows[2]), odd = vzipq_f32(rows[1], rows[3]);
    rows[0] = vzip1q_f32(even.val[0], odd.val[0]);
    rows[1] = vzip2q_f32(even.val[0], odd.val[0]);
    rows[2] = vzip1q_f32(even.val[1], odd.val[1]);
    rows[3] = vzip2q_f32(even.val[1], odd.val[1]);
}

INLINE wint wi_dot_halves(wint a, wint b) {
    int32x4_t front = vmull_s16(vget_low_s16((int16x8_t)a), vget_low_s16((int16x8_t)b));
    return vpaddq_s32(front, vmull_high_s16((int16x8_t)a, (int16x8_t)b));
}

INLINE wint wi_scale_halves(wint value, wint fraction) {
    return (wint)vqrdmulhq_s16((int16x8_t)value, (int16x8_t)fraction);
}
