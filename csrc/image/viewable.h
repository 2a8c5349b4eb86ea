// Turns an image of any format into the sRGB pixels that a viewer should show.
#pragma once

#include "base/cpu.h"
#include "image/image.h"

// The values that show as black and as white.
typedef struct {
    double black, white;
} Range;

// 0 to 1, widened for a one-float image until it holds every finite value.
Range viewable_range(const Image *image);

// From the lowest to the highest finite value of a one-float image. A depth of 1 is background, and left out.
Range fitted_range(const Image *image);

// `out` is FORMAT_SRGB8 and of the same size. Each id gets a color of its own, and id 0 black. Colors are
// laid over the opaque `background`, unless that is NULL.
KERNEL(void, make_viewable, const Image *image, Range range, const float background[3], Image *out);
