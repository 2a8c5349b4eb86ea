// The depth that occlusion culling keeps. It is reversed, as on a surface, and it is a promise: every ray
// through a pixel, not just the one through its center, meets an occluder at least this near.
#pragma once

#include "base/cpu.h"
#include "target/surface.h"

#include <string.h>

// A node of the first level is a block of pixels, and one of each further level is a block of the last's.
#define PYRAMID_LEVELS 5
#define BLOCK_BITS 2

typedef struct {
    float *nodes;  // no pixel under a node is farther
    size_t stride; // whole vectors
    int rows;      // whole blocks
} Level;

// A pixel's depth is the nearer of its block's node and its own. Only blocks on an outline need their own, so
// most of that memory is never touched.
typedef struct {
    int width, height;
    Level levels[PYRAMID_LEVELS];
    PixelMask *known; // by block, the pixels that have their own depth
    float *planes;    // by block
} Pyramid;

// For a pyramid whose size is set.
static inline void pyramid_lay_out(Pyramid *pyramid, Layout *layout) {
    size_t across = (size_t)pyramid->width, down = (size_t)pyramid->height;
    for (Level *level = pyramid->levels; level < pyramid->levels + PYRAMID_LEVELS; level++) {
        across = round_up(divide_up(across, BLOCK_SIZE), MAX_LANES);
        down = round_up(divide_up(down, BLOCK_SIZE), BLOCK_SIZE);
        *level = (Level){LAYOUT_ARRAY(layout, float, across *down), across, (int)down};
    }
    size_t blocks = pyramid->levels[0].stride * (size_t)pyramid->levels[0].rows;
    pyramid->known = LAYOUT_ARRAY(layout, PixelMask, blocks);
    pyramid->planes = LAYOUT_ARRAY(layout, float, blocks *PLANE_WORDS);
}

// The nodes that a rectangle of pixels touches.
static inline Rect nodes_under(Rect pixels, int level) {
    int shift = BLOCK_BITS * (level + 1);
    return (Rect){pixels.x0 >> shift, pixels.y0 >> shift, ((pixels.x1 - 1) >> shift) + 1,
                  ((pixels.y1 - 1) >> shift) + 1};
}

// Clears whole columns of the first level.
static inline void pyramid_clear(const Pyramid *pyramid, Rect strip) {
    Rect blocks = nodes_under(strip, 0);
    for (size_t row = 0, count = (size_t)(blocks.x1 - blocks.x0); row < (size_t)pyramid->levels[0].rows;
         row++) {
        size_t first = row * pyramid->levels[0].stride + (size_t)blocks.x0;
        memset(pyramid->levels[0].nodes + first, 0, count * sizeof(float));
        memset(pyramid->known + first, 0, count * sizeof(PixelMask));
    }
}

// Fills the further levels from the first.
KERNEL(void, pyramid_build, Pyramid *pyramid);
