#include "image/pixels_wide.h"
#include "image/viewable.h"

// Multiplying by an odd number permutes 24 bits, so the first 16 million ids all differ. This one keeps
// consecutive ids far apart in each channel.
INLINE wint id_colors(wint ids) {
    return (wint)(((wuint)ids * 0x8B5FD1u) | 0xFF000000u);
}

INLINE void lay_over_color(wfloat rgba[4], const float background[3]) {
    wfloat alpha = wf_clamp(rgba[3], wf(0), wf(1));
    UNROLL for (int k = 0; k < 4; k++) {
        rgba[k] = k < 3 ? wf_clamp(rgba[k], wf(0), wf(1)) * alpha + background[k] * (1 - alpha) : wf(1);
    }
}

void WIDE(make_viewable)(const Image *image, Range range, const float background[3], Image *out) {
    float black = (float)range.black, scale = (float)(1 / (range.white - range.black));
    for (int y = 0; y < image->height; y++) {
        for (int x = 0; x < image->width; x += LANES) {
            wint words;
            if (image->format == FORMAT_R32U) {
                words = id_colors(wi_load(image_pixel(image, x, y)));
            } else {
                wfloat rgba[4];
                pixels_load(image, x, y, rgba);
                UNROLL for (int k = 0; k < 3; k++) {
                    rgba[k] = (rgba[k] - black) * scale;
                }
                if (background)
                    lay_over_color(rgba, background);
                words = color_pack(FORMAT_SRGB8, rgba);
            }
            wi_store(image_pixel(out, x, y), words); // the next row, or the padding, takes any excess
        }
    }
}
