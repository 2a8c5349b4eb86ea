// Textures. A nearest one reads its image. A filtered one keeps a copy made for filtering: in linear light,
// weighted by alpha, and with a border of wrapped texels, so that any 2x2 of them is two short reads.
//
// The copy's levels share one array of rows: level 0 on top, the mipmaps side by side below it.
#pragma once

#include "base/cpu.h"
#include "image/image.h"

#define MAX_LEVELS 16
#define MAX_LOOKUPS 256 // in one call of a kernel below

// Positions between texels are in steps of 1 / FRACTION_ONE.
#define FRACTION_BITS 15
#define FRACTION_ONE (1 << FRACTION_BITS)

typedef enum { FILTER_NEAREST, FILTER_BILINEAR, FILTER_TRILINEAR, FILTER_ANISOTROPIC } Filter;
typedef enum { WRAP_REPEAT, WRAP_CLAMP, WRAP_MIRROR } Wrap;

// Each value is also the number of words in such a texel.
typedef enum {
    TEXEL_GRAY = 1,  // one float
    TEXEL_FIXED = 2, // four 15-bit fractions, for the byte formats
    TEXEL_FLOAT = 4, // four floats
} TexelKind;

typedef struct {
    const Image *image;
    Filter filter;  // where a pixel spans more than a texel
    bool is_blocky; // elsewhere: takes the nearest texel, and does not interpolate
    Wrap wrap[2];
    bool ignores_alpha;

    TexelKind kind;
    int level_count; // 0 if it reads its image
    int pitch;       // texels from one row to the next

    // By level. One more entry repeats the last level, which then has a coarser one to blend with.
    int32_t corners[MAX_LEVELS];                   // the index of the top left texel of the border
    float widths[MAX_LEVELS], heights[MAX_LEVELS]; // in steps

    uint32_t *texels;
    bool is_filled, is_opaque;
    uint64_t version; // of the image, when it was copied
} Texture;

static inline int level_side(int side, int level) {
    return MAX(side >> level, 1);
}

static inline bool texture_is_nearest(const Texture *texture) {
    return texture->filter == FILTER_NEAREST && texture->is_blocky;
}

// Takes the texels from `layout`, given the image, filters and wrap. FORMAT_R32U needs a nearest texture.
void texture_lay_out(Texture *texture, Layout *layout);

// Brings the texels up to date, if the image has changed. Comes before any lookup.
void texture_refresh(Texture *texture);

// Fills rows of a level, but not their border, from the image or the level before. Returns whether the
// image's rows were opaque.
KERNEL(bool, texture_fill, const Texture *texture, int level, int first_row, int end_row);

// The lookups take arrays of `count` floats, and run on to the end of that vector. Any float is a safe
// coordinate, and an output may be an input.

// Linear colors with straight alpha, for uv that changes per pixel by `slopes`: du/dx, dv/dx, du/dy, dv/dy.
KERNEL(void, texture_sample, const Texture *texture, const float *u, const float *v,
       const float *const slopes[4], float *const rgba[4], int count);

// The same at a given mip level.
KERNEL(void, texture_sample_level, const Texture *texture, const float *u, const float *v, const float *level,
       float *const rgba[4], int count);

// The filtered share of texels that are at least `depth`. The image is FORMAT_R32F.
KERNEL(void, texture_compare, const Texture *texture, const float *u, const float *v, const float *depth,
       float *share, int count);
