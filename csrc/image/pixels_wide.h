// Reads the pixels of an image of any format as linear colors with straight alpha.
#pragma once

#include "image/color_wide.h"

INLINE void wide_color_decode(ImageFormat format, wint words, wfloat rgba[4]) {
    if (format_is_bytes(format)) {
        color_unpack(format, words, rgba);
    } else {
        wfloat gray = format == FORMAT_R32F ? (wfloat)words : __builtin_convertvector((wuint)words, wfloat);
        rgba[0] = rgba[1] = rgba[2] = gray;
        rgba[3] = wf(1);
    }
}

// `index` counts pixels from the first.
INLINE void pixels_gather(const Image *image, wint index, wfloat rgba[4]) {
    if (image->format == FORMAT_RGBA32F)
        wf_gather4(image->pixels, (const uint32_t *)&index, 4, rgba);
    else
        wide_color_decode(image->format, wi_gather(image->pixels, index), rgba);
}

// From (x, y) rightwards. Lanes past the end of the row repeat its last pixel.
INLINE void pixels_load(const Image *image, int x, int y, wfloat rgba[4]) {
    if (image->format == FORMAT_RGBA32F || x + LANES > image->width)
        pixels_gather(image, y * image->width + wi_min(x + wi_lanes(), wi(image->width - 1)), rgba);
    else
        wide_color_decode(image->format, wi_load(image_pixel(image, x, y)), rgba);
}

// Alpha as a filter's weight. It is never quite 0, so that colors survive where all is transparent.
#define LEAST_WEIGHT 0x1p-40f

INLINE void color_premultiply(wfloat rgba[4]) {
    rgba[3] = wf_max(rgba[3], wf(LEAST_WEIGHT));
    UNROLL for (int k = 0; k < 3; k++) {
        rgba[k] *= rgba[3];
    }
}

INLINE void color_unpremultiply(wfloat rgba[4]) {
    wfloat scale = 1 / rgba[3];
    UNROLL for (int k = 0; k < 3; k++) {
        rgba[k] *= scale;
    }
    rgba[3] = wf_select(wf_lt(rgba[3], wf(2 * LEAST_WEIGHT)), wf(0), rgba[3]);
}
