// A render target: a surface, and the images through which it is read.
#pragma once

#include "target/tile.h"
#include "target/view.h"

#define MAX_TARGET_SAMPLES (1 << 29)
#define MAX_DISTANCE_MAPS 64

typedef enum { RESOLVE_BOX, RESOLVE_TENT, RESOLVE_GAUSSIAN } ResolveFilter;
typedef enum { READOUT_DEPTH, READOUT_ID, READOUT_DISTANCE, READOUT_COUNT } Readout;

// Distance is the length of the first three rows times (NDC x, NDC y, reversed depth, 1), over the fourth.
typedef struct {
    float rows[4][4];
    Rect viewport, drawn;
} DistanceMap;

typedef struct {
    Surface surface;
    bool shades_samples;
    ResolveFilter filter;
    Image *image;              // NULL if there is no color
    Image unfiltered;          // the surface's image, if a filter wider than the pixel makes `image`
    uint64_t rendered_version; // the image's, after the last pass
    // Each is NULL until it is asked for. From then on, every pass keeps it current.
    Image *readouts[READOUT_COUNT];
    // Of the passes whose depth may remain, oldest first, as the distances can be asked for at any time.
    DistanceMap distance_maps[MAX_DISTANCE_MAPS];
    int distance_map_count;
    bool writes_depth;    // whether the running pass may
    const void *identity; // what its images give as their target; never used twice
} Target;

// For a target whose size, samples, filter and image are set.
void target_lay_out(Target *target, Layout *layout, bool has_ids);

// Starts to keep an image of the target's size current.
void target_attach(Target *target, Readout readout, Image *image);

// Go around every change to the surface, with target_tile_closed after each tile.
void target_begin(Target *target, const View *view, bool writes_depth);
void target_end(Target *target, Rect changed);
void target_tile_closed(void *context, const Tile *tile); // a TileListener, whose context is the target

KERNEL(void, readout_tile, const Target *target, Readout readout, const Tile *tile, const DistanceMap *map);
KERNEL(void, filter_tile, const Target *target, Rect pixels);
