// Where samples live. A surface is cut into tiles, which one thread works on at a time, and a tile into
// blocks of 4x4 pixels. A plane is one word for each pixel of a block, row by row, and fills one cache line.
#pragma once

#include "image/image.h"
#include "math/rect.h"

#define TILE_SIZE 64
#define BLOCK_SIZE 4
#define BLOCKS_ACROSS (TILE_SIZE / BLOCK_SIZE)
#define TILE_BLOCKS (BLOCKS_ACROSS * BLOCKS_ACROSS)
#define PLANE_WORDS ((size_t)BLOCK_SIZE * BLOCK_SIZE)
#define MAX_SAMPLES 8

// Bit i stands for word i of a plane.
typedef uint16_t PixelMask;
#define ALL_PIXELS 0xFFFF

typedef struct {
    bool has_depth, has_ids; // if not, they are all zero, whatever their memory holds
    bool edited;             // Lua may have set pixels of the image since the tile was resolved
    uint8_t stale_readouts;  // a bit for each of the target's images that lags behind the tile
    bool is_blank;           // the image has just `blank_color` here
    uint32_t blank_color[4];
    // A split block keeps each sample's color. In any other, all samples have the color of the image's
    // pixel.
    bool split[TILE_BLOCKS];
} TileState;

typedef struct {
    int width, height, samples;
    int tiles_across, tiles_down;
    Image *color; // the mean of each pixel's samples; NULL if there is no color
    TileState *tiles;
    // Planes by tile, block and sample. Depth is reversed: 1 at the near plane and 0 at the far plane.
    float *depth;
    uint32_t *ids;           // or NULL
    uint32_t *sample_colors; // with a plane for each word of a pixel; NULL unless blocks can split
    // With several samples, a plane for each block: the depth that the first sample's triangle has at the
    // pixel's center, kept within its corners'. It means nothing where that sample shows the background.
    float *center_depth;
    struct TileHistory *history;   // for each tile, or NULL while all depth is one camera's
    const struct DistanceMap *map; // of the running pass, or NULL if that writes no depth
} Surface;

// In sixteenths of a pixel from its top left corner.
typedef struct {
    int8_t x, y;
} SamplePosition;

static inline const SamplePosition *sample_positions(int samples) {
    static const SamplePosition PATTERNS[] = {
        {8, 8},                                                                   // 1
        {12, 12}, {4, 4},                                                         // 2
        {6, 2},   {14, 6}, {2, 10}, {10, 14},                                     // 4
        {9, 5},   {7, 11}, {13, 9}, {5, 3},   {3, 13}, {1, 7}, {11, 15}, {15, 1}, // 8
    };
    return PATTERNS + samples - 1;
}

// The sample that lies across the pixel's center from the first.
static inline int sample_opposite_first(int samples) {
    return samples == 4 ? 3 : 1;
}

// Takes the stores from `layout`, for a surface whose size and samples are set. Once placed, it is all zero.
void surface_lay_out(Surface *surface, Layout *layout, int color_words, bool has_ids);

static inline size_t surface_tile_count(const Surface *surface) {
    return (size_t)surface->tiles_across * (size_t)surface->tiles_down;
}

static inline Rect surface_rect(const Surface *surface) {
    return (Rect){0, 0, surface->width, surface->height};
}

static inline Rect surface_tile_rect(const Surface *surface, Cell tile) {
    Rect whole = {tile.x * TILE_SIZE, tile.y * TILE_SIZE, (tile.x + 1) * TILE_SIZE, (tile.y + 1) * TILE_SIZE};
    return rect_overlap(whole, surface_rect(surface));
}

// The tiles that a rectangle of pixels touches.
static inline Rect tiles_under(Rect pixels) {
    return (Rect){pixels.x0 / TILE_SIZE, pixels.y0 / TILE_SIZE, (pixels.x1 + TILE_SIZE - 1) / TILE_SIZE,
                  (pixels.y1 + TILE_SIZE - 1) / TILE_SIZE};
}

typedef struct {
    size_t tile;
    int block, word;
} PixelPlace;

static inline PixelPlace surface_place(const Surface *surface, int x, int y) {
    return (PixelPlace){(size_t)(y / TILE_SIZE) * (size_t)surface->tiles_across + (size_t)(x / TILE_SIZE),
                        y % TILE_SIZE / BLOCK_SIZE * BLOCKS_ACROSS + x % TILE_SIZE / BLOCK_SIZE,
                        y % BLOCK_SIZE * BLOCK_SIZE + x % BLOCK_SIZE};
}

// Where the plane of a block's first sample starts, in a store with one plane for each sample.
static inline size_t surface_plane(const Surface *surface, size_t tile, int block) {
    return (tile * TILE_BLOCKS + (size_t)block) * (size_t)surface->samples * PLANE_WORDS;
}

// That of the pixel's first sample, so that it belongs with the pixel's depth.
uint32_t surface_id(const Surface *surface, int x, int y);
