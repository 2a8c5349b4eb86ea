// A tile that one thread has open. Its colors are at hand in planes, and go to the image once, on closing.
#pragma once

#include "base/cpu.h"
#include "target/surface.h"

typedef struct {
    Rect rect;
    bool color;        // and ids; depth is always cleared
    uint32_t words[4]; // of a pixel
} Clear;

typedef struct {
    _Alignas(
        ALIGNMENT) uint32_t colors[TILE_BLOCKS * 4 * PLANE_WORDS]; // by block and word, unless it is split
    const Surface *surface;
    Rect rect; // its pixels on the surface
    Rect open; // the blocks whose colors are at hand
    int samples, color_words;
    bool writes_colors;
    int rows_to_prefetch;
    ImageFormat format;
    TileState *state;
    struct TileHistory *history; // or NULL
    float *depth, *center_depth;
    uint32_t *ids, *sample_colors;
} Tile;

// Sets all but the colors, with every block to be opened. Depth and ids hold what the state says.
void tile_locate(Tile *tile, const Surface *surface, Cell place);

typedef enum {
    TILE_CLEARED,  // and nothing else
    TILE_COLORED,  // its depth and ids are at most read, as the state allows
    TILE_DRAWN_ON, // anything may be written
    TILE_COVERED,  // the same, but without a clear its colors wait for tile_need_colors
} TileUse;

// For a located tile. `clear` may be NULL.
KERNEL(void, tile_open, Tile *tile, const Clear *clear, TileUse use);

// Reads the colors of an open tile, unless it has them.
KERNEL(void, tile_need_colors, Tile *tile);

// Resolves the split blocks, and writes the colors to the image.
KERNEL(void, tile_close, Tile *tile);

static inline int block_x(int block) {
    return block % BLOCKS_ACROSS * BLOCK_SIZE;
}

static inline int block_y(int block) {
    return block / BLOCKS_ACROSS * BLOCK_SIZE;
}

// A cleared tile has not read the image, so closing would wait for it. This asks for some more of its rows.
static inline void tile_prefetch_rows(Tile *tile, int count) {
    for (; count > 0 && tile->rows_to_prefetch > 0; count--) {
        const uint32_t *row =
            image_pixel(tile->surface->color, tile->rect.x0, tile->rect.y1 - tile->rows_to_prefetch--);
        for (int x = 0; x < (tile->rect.x1 - tile->rect.x0) * tile->color_words; x += PLANE_WORDS)
            __builtin_prefetch(row + x, 1, 2);
    }
}

// Sets, for each block, its pixels within a rectangle of the surface.
void tile_mask_rect(const Tile *tile, Rect rect, PixelMask masks[TILE_BLOCKS]);
