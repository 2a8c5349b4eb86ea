// Opacity maps, which OBJ keeps apart from the color. A texel is the bytes r, g, b, a.
#pragma once

#include "base/common.h"

typedef enum { MASK_RED, MASK_GREEN, MASK_BLUE, MASK_ALPHA, MASK_LUMINANCE } MaskChannel;
typedef enum { COVERAGE_OPAQUE, COVERAGE_CUTOUT, COVERAGE_BLENDED } Coverage;

// Replaces the alpha of `texels` with a channel of the mask, and tells what kinds of alpha they then have.
Coverage mask_texels(uint8_t *texels, const uint8_t *mask, MaskChannel channel, size_t count);
