#include "codec/opacity.h"

Coverage mask_texels(uint8_t *texels, const uint8_t *mask, MaskChannel channel, size_t count) {
    bool has_clear = false, has_partial = false;
    for (size_t i = 0; i < 4 * count; i += 4) {
        int alpha = channel == MASK_LUMINANCE ? (54 * mask[i] + 183 * mask[i + 1] + 19 * mask[i + 2]) >> 8
                                              : mask[i + channel];
        texels[i + 3] = (uint8_t)alpha;
        has_clear |= alpha == 0;
        has_partial |= alpha > 0 && alpha < 255;
    }
    return has_partial ? COVERAGE_BLENDED : has_clear ? COVERAGE_CUTOUT : COVERAGE_OPAQUE;
}
