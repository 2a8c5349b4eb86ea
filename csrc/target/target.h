// A render target: a surface, and the images through which it is read.
#pragma once

#include "target/distances.h"
#include "target/tile.h"

#define MAX_TARGET_SAMPLES (1 << 29)

typedef enum { RESOLVE_BOX, RESOLVE_TENT, RESOLVE_GAUSSIAN } ResolveFilter;
typedef enum { READOUT_DEPTH, READOUT_ID, READOUT_DISTANCE, READOUT_Z, READOUT_COUNT } Readout;

typedef struct {
    Surface surface;
    bool shades_samples;
    ResolveFilter filter;
    Image *image;              // NULL if there is no color
    Image unfiltered;          // the surface's image, if a filter wider than the pixel makes `image`
    uint64_t rendered_version; // the image's, after the last pass
    // Each is NULL until it is asked for, and is filled when it is read. One that was read after the last
    // pass will probably be read again, so the next pass fills its tiles while they are in the cache.
    Image *readouts[READOUT_COUNT];
    unsigned eager_readouts; // of the running pass, a bit for each
    DistanceMap map;         // of the last pass that wrote depth
    Rect deep;               // around the pixels that may hold depth
    const void *identity;    // what its images give as their target; never used twice
} Target;

// For a target whose size, samples, filter and image are set.
void target_lay_out(Target *target, Layout *layout, bool has_ids);

// Makes an image of the target's size show a readout. It must not outlive the target.
void target_attach(Target *target, Readout readout, Image *image);

// What a pass does to depth.
typedef struct {
    Rect cleared, written; // either may be empty
    DistanceMap map;
} DepthChange;

// Whether the change would leave the depth of two cameras in a target that has no history yet.
bool target_needs_history(const Target *target, const DepthChange *change);
void target_lay_out_history(Target *target, Layout *layout);

// Go around every change to the surface, with target_tile_closed after each tile.
void target_begin(Target *target, const DepthChange *change);
void target_end(Target *target, Rect changed);
void target_tile_closed(void *context, const Tile *tile); // a TileListener, whose context is the target

KERNEL(void, readout_tile, const Target *target, Readout readout, const Tile *tile);
KERNEL(float, pixel_depth, const Surface *surface, int x, int y); // reversed
KERNEL(void, filter_tile, const Target *target, Rect pixels);
