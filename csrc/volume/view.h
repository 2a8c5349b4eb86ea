// A volume as one camera sees it: what is worked out once, in doubles, for all of a draw's rays.
#pragma once

#include "math/projection.h"
#include "volume/grid.h"
#include "volume/transfer.h"

#define MAX_VOLUME_PLANES 16

typedef enum { VOLUME_COMPOSITE, VOLUME_MAX, VOLUME_ISO, VOLUME_SLICE } VolumeMode;

typedef struct {
    Grid *grid;
    const Transfer *transfer; // may be NULL for an isosurface
    VolumeMode mode;
    bool lit;
    bool is_nearest; // each voxel is a box of one value
    double step;     // in the units of the grid's box
    double level;
    Plane slice; // in world space
} VolumeStyle;

// Surfaces are opaque, and write depth and ids.
static inline bool volume_is_surface(VolumeMode mode) {
    return mode == VOLUME_ISO || mode == VOLUME_SLICE;
}

typedef struct {
    float low[3], high[3];
} VoxelBox;

// Points and planes are in voxel space, but relative to `center`.
typedef struct {
    VolumeStyle style;
    float center[3]; // a voxel in the middle
    float brick_side, inverse_brick_side;
    VoxelBox box, contents; // the whole grid, and all that there is to draw

    // The ray through pixel position (x, y) in Plücker's coordinates: each is [0] * x + [1] * y + [2].
    float direction[3][3], moment[3][3];
    float planes[MAX_VOLUME_PLANES + 3][4],
        plane_normals[MAX_VOLUME_PLANES + 3][3]; // the normals are the world's
    int plane_count, first_cut; // the planes before it are the ends of an ordinary camera's range
    float reversed_z[4], w[4];  // their quotient is the stored depth

    const TransferTable *table; // or NULL
    float step_parts;           // how many steps make up the one that was asked for, from 1 to 4
    float spacing[3];           // in steps
    float step;                 // in the units of extinction
    float to_world[3][3], normal_to_world[3][3]; // at any scale
    float normal_lengths[3];                     // of the columns of normal_to_world
    float inverse_range; // of the grid's values: keeps the squares of gradients within a float's range
    float surface_color[3];
    float slice[4];
    float slice_depth[3]; // at pixel position (x, y), the slice's stored depth is [0] * x + [1] * y + [2]
    int pixels[4];        // x, y, end x and end y of the part of the viewport that rays can hit
} VolumeView;

// `viewport` is x, y, width and height, `model` has an inverse, and `planes` are in world space. False if
// nothing can be seen. The view is good until the next one is made of the same grid.
bool volume_view(VolumeView *view, const VolumeStyle *style, const Projection *camera, const Mat4 *model,
                 const Plane *planes, int plane_count, const double viewport[4]);
