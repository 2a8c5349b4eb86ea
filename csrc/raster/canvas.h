// The second phase of a round: one thread draws the records of one tile. Covering writes depth at once, but
// only logs the patches that pass. Shading reads the log later, so it skips whatever was drawn over.
#pragma once

#include "raster/geometry.h"
#include "raster/layers.h"
#include "target/tile.h"

#define LOG_PATCHES MAX_LAYERS

// A patch is the samples that one record covers in one block.
#define PATCH(record, block) ((record) << 8 | (block))
#define PATCH_RECORD(patch) ((patch) >> 8)
#define PATCH_BLOCK(patch) ((int)((patch)&255))

// Consecutive patches of one style.
typedef struct {
    const Style *style;
    int start, end;
} Run;

typedef struct {
    uint32_t patches[LOG_PATCHES + MAX_LANES];
    PixelMask masks[LOG_PATCHES * MAX_SAMPLES]; // by patch and sample
    int count;
    Run runs[LOG_PATCHES];
    int run_count;
} Log;

// How a pixel's place in a triangle gives its weights, and so its attributes.
enum {
    SHAPE_X, // of the first corner, in pixels from the tile's top left
    SHAPE_Y,
    SHAPE_FIRST_WEIGHT, // there; the others are zero
    SHAPE_WEIGHT_DX,    // one for each corner
    SHAPE_WEIGHT_DY = SHAPE_WEIGHT_DX + 3,
    SHAPE_DEPTH_X = SHAPE_WEIGHT_DY + 3, // these five are a WideDepthPlane
    SHAPE_DEPTH_Y,
    SHAPE_DEPTH_FARTHEST,
    SHAPE_DEPTH_DX,
    SHAPE_DEPTH_DY,
    SHAPE_DEPTH_NEAREST,
    SHAPE_FRONT,
    SHAPE_COUNT
};

// Visible records of one style, set up for shading.
typedef struct {
    const Style *style;
    int count;
    uint32_t records[GROUP_SIZE + MAX_LANES], instances[GROUP_SIZE + MAX_LANES];
    GroupRow shapes[SHAPE_COUNT];
    Slots varying; // those that the program reads and that are not the same everywhere
} Group;

// One thread's memory.
typedef struct {
    Tile tile;
    const DrawList *list;
    const Arena *arena;
    ProgramScratch *programs;
    const Clear *clear; // or NULL
    bool is_open;
    LayerWindow window; // the whole tile, unless the list is sorted
    Layers *layers;     // NULL unless there are sorted draws to keep
    Log log;
    Group group;
} Canvas;

// Around the blocks of its window.
static inline Rect window_pixels(const Canvas *canvas) {
    int first = canvas->window.first, last = canvas->window.end - 1;
    int x = canvas->tile.rect.x0, y = canvas->tile.rect.y0;
    bool is_row = block_y(first) == block_y(last);
    return (Rect){x + (is_row ? block_x(first) : 0), y + block_y(first),
                  x + (is_row ? block_x(last) + BLOCK_SIZE : TILE_SIZE), y + block_y(last) + BLOCK_SIZE};
}

// Logs what the chunks hold for a located tile, and opens the tile if that is anything.
KERNEL(void, canvas_cover, Canvas *canvas, const Chunk *chunks, size_t chunk_count);

// Shades what is visible of the log, and empties it.
KERNEL(void, canvas_shade, Canvas *canvas);

// The same for a sorted list, whose fragments become the canvas's layers.
KERNEL(void, canvas_shade_layers, Canvas *canvas);

// Moves what a sorted log refers to to the start of the arena, so that it outlasts the round. Returns how
// many slots that takes.
uint32_t canvas_keep_records(Canvas *canvas, Arena *arena);
