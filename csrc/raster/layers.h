// The sorted fragments of a tile. Covering logs them, and shading keeps their colors here instead of blending
// them. A layer is a shaded patch. Whoever composites then asks for each block's fragments in depth order.
//
// The log is bounded, so a tile with more patches is covered several times, each time for a window: a range
// of blocks or, if even one block is too much, a slice of that block's depth order.
#pragma once

#include "raster/arena.h"
#include "shade/program.h"

#define MAX_LAYERS 16384
#define WIDE_WINDOW_LAYERS (MAX_LAYERS / 2) // in a window of several blocks, so that they stay in the cache
#define UNSLICED_LAYERS (MAX_LAYERS / 2)    // a block with no more than these is never sliced
#define NO_LAYER (-1)

// Orders fragments: the greater lies in front. Reversed depth, then the patch's number in its block.
typedef uint64_t DepthKey;

typedef struct {
    int first, end;          // blocks
    DepthKey floor, ceiling; // the slice has the keys from the floor up to, but not including, the ceiling
    int numbered;            // patches at the log's start that have their number
    uint32_t next_number;
} LayerWindow;

#define WHOLE_TILE ((LayerWindow){0, TILE_BLOCKS, 0, UINT64_MAX, 0, 0})

static inline bool window_is_slice(const LayerWindow *window) {
    return window->floor != 0 || window->ceiling != UINT64_MAX;
}

typedef struct {
    float plane[5];          // a WideDepthPlane
    uint32_t first_fragment; // the others follow in the order of their pixels
    int16_t next;            // in its block, or NO_LAYER
    uint8_t block;
    PixelMask pixels, masks[MAX_SAMPLES];
} Layer;

#define BLOCK_MIDDLE ((BLOCK_SIZE - 1) / 2.0f) // in pixels from its first

// What one lane has at one place in the depth order.
typedef struct {
    _Alignas(ALIGNMENT) int32_t words[2 * MAX_LANES]; // a vector of depths, then one of fragments
} StackRow;

typedef struct {
    int count;
    uint32_t fragment_count;
    int16_t firsts[TILE_BLOCKS]; // of each block's list, which runs roughly from front to back
    uint16_t counts[TILE_BLOCKS];
    PixelMask partial[TILE_BLOCKS]; // the pixels of which some layer covers only some samples
    bool is_tinted[TILE_BLOCKS];
    Layer list[MAX_LAYERS];
    uint32_t numbers[MAX_LAYERS]; // of the log's patches, in a slice
    union {
        uint64_t sort_keys[2][MAX_LAYERS];
        StackRow stack[MAX_LAYERS];
    };
    // By fragment. Colors are premultiplied, and the alpha of one that is added, and hides nothing, is
    // negated.
    float (*colors)[4];
    float (*tints)[4];   // NULL if no draw has any
    uint32_t *instances; // the slot of the one whose id it writes, or NO_SLOT; NULL if the surface has no ids
} Layers;

// The slots that a full log can refer to.
#define MAX_LOGGED_SLOTS (MAX_LAYERS * (1 + SLOTS_FOR(sizeof(Instance)) + SLOTS_FOR(sizeof(ClippedSource))))

// Takes one thread's layers from `layout`.
Layers *layers_lay_out(Layout *layout, const DrawList *list);

// Lists each block's layers by their depth in its middle, if there are so many that this pays.
void layers_presort(Layers *layers);

// Moves on to the tile's next window. False after the last.
bool window_advance(LayerWindow *window);
