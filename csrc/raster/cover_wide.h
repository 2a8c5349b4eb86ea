// The steps of covering: set up a queue of records, list the blocks to visit, and test their samples.
#pragma once

#include "raster/canvas_wide.h"

#define QUEUE_SIZE 64 // records that are set up together

// A visit is a block, with the column and row of its first pixel, and a place in the queue. Each has a byte.
#define VISIT(column, row)                                                                                   \
    ((column)*BLOCK_SIZE + (((row)*BLOCKS_ACROSS + (column)) << 8) + ((row)*BLOCK_SIZE << 16))
#define VISIT_BLOCK(visit) ((visit) >> 8 & 255)
#define VISIT_X(visit) ((visit)&255)
#define VISIT_Y(visit) ((visit) >> 16 & 255)
#define VISIT_PLACE_SHIFT 24

typedef int32_t Numbers[QUEUE_SIZE];
typedef float Reals[QUEUE_SIZE];

// The queued records. Coordinates count pixels from the tile's top left.
typedef struct {
    // Edges, in units that a step of one pixel changes by a or b, so that they fit 32 bits across a tile. The
    // origin is the value at the first sample of pixel (0, 0).
    _Alignas(ALIGNMENT) Numbers a[3], b[3], origin[3], edge_to_sample[MAX_SAMPLES][3];
    Numbers greatest[3]; // at any sample of the first block
    Reals x, y, z, dx, dy, depth_range, depth_to_sample[MAX_SAMPLES];
    Numbers style, first_visit, across, down; // the blocks of its bounds; none across if it misses the tile
} Setup;

INLINE WideDepthPlane queued_depth_plane(const Setup *setup, size_t place) {
    return (WideDepthPlane){wf(setup->x[place]), wf(setup->y[place]), wf(setup->z[place]),
                            wf(setup->dx[place]), wf(setup->dy[place])};
}

// For `count` records, and on to the end of that vector. `drawn` lies within the tile.
void WIDE(set_up_records)(const Canvas *canvas, Rect drawn, const uint32_t *records, int count, Setup *setup);

// The visits of one large triangle.
typedef struct {
    uint32_t on_edge[TILE_BLOCKS + BLOCKS_ACROSS], inside[TILE_BLOCKS + BLOCKS_ACROSS];
    int on_edge_count, inside_count;
} Survey;

// Lists the blocks that a triangle may show in. No sample of a row of blocks is beyond its `row_depths`,
// which this uses and brings nearer.
void WIDE(survey_triangle)(const Setup *setup, size_t place, int samples, const DepthRule *rule,
                           float row_depths[BLOCKS_ACROSS], Survey *survey);
