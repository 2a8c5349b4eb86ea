// Converts between linear colors with straight alpha and the words of FORMAT_SRGB8 or FORMAT_RGBA8.
#pragma once

#include "base/wide.h"
#include "image/image.h"

// The coefficients start with the constant term.
INLINE wfloat wf_polynomial(wfloat x, const float *coefficients, int count) {
    wfloat sum = wf(coefficients[count - 1]);
    UNROLL for (int k = count - 2; k >= 0; k--) {
        sum = wf_fma(sum, x, wf(coefficients[k]));
    }
    return sum;
}

// From linear to sRGB levels 0..255, within 0.006 of a level. With linear = m * 2^e, the power of m is a
// minimax polynomial and that of 2^e is one of eight constants; the lowest octave stretches down to the knee.
INLINE wfloat srgb_levels(wfloat linear) {
    static const float POWER[] = {0.401017047f, 0.857088947f, -0.346986721f, 0.101770145f, -0.012911955f};
    // 255 * 1.055 * 2^(e / 2.4), by the low bits of the biased exponent.
    static const float OCTAVES[8] = {35.6277574f, 47.5573505f, 63.4814467f, 84.7375651f,
                                     113.111079f, 150.985176f, 201.541031f, 26.6906605f};
    wfloat x = wf_clamp(linear, wf(0), wf(0x1.fffffep-1f));
    wint exponent = (wint)wf_max(x, wf(0x1p-8f)) & 0x7F800000;
    wfloat mantissa = x * (wfloat)(0x7F000000 - exponent);
    wfloat curve = wf_fma(wf_polynomial(mantissa, POWER, COUNT_OF(POWER)),
                          wf_lookup8(OCTAVES, exponent >> 23), wf(-0.055f * 255));
    return wf_select(wf_le(x, wf(0.0031308f)), x * (12.92f * 255), curve);
}

// The reverse, within 0.000025. The polynomial is in the distance from white, so that white is exact.
INLINE wfloat srgb_from_levels(wfloat levels) {
    static const float CURVE[] = {
        1, -2.27382499f, 1.4941469f, -0.116147781f, -0.192591916f, 0.165645155f, -0.0763466292f};
    wfloat curve = wf_polynomial((255 - levels) * (1.0f / 255), CURVE, COUNT_OF(CURVE));
    return wf_select(wf_le(levels, wf(10.3f)), levels * (1 / (12.92f * 255)), curve);
}

INLINE wuint linear_byte(wfloat value) {
    return (wuint)wf_round(wf_clamp(value, wf(0), wf(1)) * 255);
}

// Clamps, takes NaN to 0, and rounds to nearest.
INLINE wint color_pack(ImageFormat format, const wfloat rgba[4]) {
    wuint words = linear_byte(rgba[3]) << 24;
    if (format == FORMAT_SRGB8) {
        UNROLL for (int k = 0; k < 3; k++) {
            words |= (wuint)wf_round(srgb_levels(rgba[k])) << (8 * k);
        }
    } else {
        UNROLL for (int k = 0; k < 3; k++) {
            words |= linear_byte(rgba[k]) << (8 * k);
        }
    }
    return (wint)words;
}

INLINE void color_unpack(ImageFormat format, wint words, wfloat rgba[4]) {
    UNROLL for (int k = 0; k < 4; k++) {
        wfloat levels = wf_from_int((wint)((wuint)words >> (8 * k) & 255));
        rgba[k] = format == FORMAT_SRGB8 && k < 3 ? srgb_from_levels(levels) : levels * (1.0f / 255);
    }
}
