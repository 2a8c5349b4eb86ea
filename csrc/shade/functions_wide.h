// Elementary functions, by range reduction and minimax polynomials. Each is good to about a millionth.
#pragma once

#include "image/color_wide.h"

#include <math.h>

#define PI_FLOAT 3.14159265f

// For a positive normal number. The correction is of second order, so that a unit vector stays exactly so.
INLINE wfloat wf_inverse_sqrt(wfloat x) {
    wfloat estimate = wf_rsqrt(x);
    wfloat error = wf_fma(-x * estimate, estimate, wf(1));
    return wf_fma(estimate * error, wf_fma(error, wf(0.375f), wf(0.5f)), estimate);
}

// Results below the least normal number are 0, as denormals are slow on many processors.
INLINE wfloat wf_exp2(wfloat x) {
    static const float POWER[] = {
        1, 0.693146977f, 0.240222417f, 0.0555073382f, 0.00967153826f, 0.00132647973f};
    x = wf_min(wf(128), wf_max(wf(-127), x)); // in this order, NaN stays
    wint whole = wf_round(x);
    return wf_polynomial(x - wf_from_int(whole), POWER, COUNT_OF(POWER)) *
           (wfloat)((wuint)(whole + 127) << 23);
}

INLINE wmask is_positive_normal(wfloat x) {
    return wi_lt((wint)((wuint)x + 0x7F800000), wi(-0x01000000));
}

INLINE wfloat log2_of_normal(wfloat x) {
    static const float RATIO[] = {1.44269631f,  -0.721367712f, 0.480648516f, -0.359183784f,
                                  0.295102394f, -0.270988804f, 0.176170218f};
    wint exponent = (wint)((wuint)x - 0x3F3504F3) >> 23; // leaves a mantissa from sqrt(1/2) to sqrt(2)
    wfloat excess = (wfloat)((wuint)x - ((wuint)exponent << 23)) - 1;
    return wf_fma(excess, wf_polynomial(excess, RATIO, COUNT_OF(RATIO)), wf_from_int(exponent));
}

// Denormals count as 0.
INLINE wfloat wf_log2(wfloat x) {
    wfloat edge = wf_select(wf_lt(x, wf(0)), wf(NAN), wf_select(wf_lt(x, wf(1)), wf(-INFINITY), x));
    return wf_select(is_positive_normal(x), log2_of_normal(x), edge);
}

INLINE wfloat wf_pow(wfloat x, wfloat y) {
    wfloat size = wf_abs(x);
    wfloat exponent = y * wf_select(wf_lt(size, wf(0x1p-126f)), wf(-INFINITY), log2_of_normal(size));
    wmask is_unusual = mask_not(wi_lt(wi(-1), (wint)x) & wf_lt(x, wf(INFINITY))) | wf_eq(y, wf(0));
    if (!mask_bits(is_unusual))
        return wf_exp2(exponent);

    wfloat power = wf_exp2(y * wf_log2(size));
    wfloat half = 0.5f * y;
    wfloat signed_power = wf_select(wf_eq(wf_floor(half), half), power, -power);
    power = wf_select(wf_lt(x, wf(0)), wf_select(wf_eq(wf_floor(y), y), signed_power, wf(NAN)), power);
    return wf_select(wf_eq(y, wf(0)), wf(1), power);
}

// sin(x + phase * pi). Pi is taken off in three parts, so the result stays good for |x| up to 10,000.
INLINE wfloat shifted_sine(wfloat x, float phase) {
    static const float RATIO[] = {1, -0.166666605f, 0.00833308806f, -0.000198111041f, 2.60891149e-06f};
    wint half_turns = wf_round(x * (1 / PI_FLOAT) + phase);
    wfloat count = wf_from_int(half_turns) - phase;
    x = wf_fma(count, wf(-3.140625f), x);
    x = wf_fma(count, wf(-9.6893310546875e-4f), x);
    x = wf_fma(count, wf(1.2795156755e-6f), x);
    wfloat sine = wf_min(wf(1), wf_max(wf(-1), x * wf_polynomial(x * x, RATIO, COUNT_OF(RATIO))));
    sine += x * 0; // NaN for an infinity
    return (wfloat)((wuint)sine ^ (wuint)half_turns << 31);
}

INLINE wfloat wf_atan2(wfloat y, wfloat x) {
    static const float RATIO[] = {1,
                                  -0.333324626f,
                                  0.199755969f,
                                  -0.140502925f,
                                  0.0999517941f,
                                  -0.0606052086f,
                                  0.0250317628f,
                                  -0.00490870045f};
    wmask is_steep = wf_lt(wf_abs(x), wf_abs(y));
    wfloat slope =
        wf_abs(wf_select(is_steep, x, y)) / wf_max(wf(0x1p-126f), wf_abs(wf_select(is_steep, y, x)));
    wfloat angle = slope * wf_polynomial(slope * slope, RATIO, COUNT_OF(RATIO));
    angle = wf_select(is_steep, PI_FLOAT / 2 - angle, angle);
    angle = wf_select(wf_lt(x, wf(0)), PI_FLOAT - angle, angle);
    return (wfloat)((wint)angle | ((wint)y & INT32_MIN));
}
