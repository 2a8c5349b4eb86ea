// The volumes of a pass. Isosurfaces and slices are drawn here, like opaque meshes. The others are media.
#pragma once

#include "raster/rounds.h"
#include "target/target.h"
#include "volume/view.h"

#define MAX_PASS_VOLUMES 1024

// A pass lists them in the order given.
typedef struct VolumeDraw {
    struct VolumeDraw *next;
    VolumeStyle style;
    Mat4 model;
    Plane clip_planes[MAX_CLIP_PLANES];
    int clip_plane_count;
    uint32_t id;
    size_t place; // how many of the pass's meshes come before it
} VolumeDraw;

// Sets the pixels that a volume may change. False if there are none. `grid` is the draw's, or a copy of that.
bool volume_plan(VolumeView *out, Rect *pixels, const VolumeDraw *draw, Grid *grid, const View *view);

void volumes_draw_surfaces(const VolumeDraw *list, Target *target, const View *view, Workspace *workspace);

// One surface on its way into a target.
typedef struct {
    VolumeView view;
    Rect pixels;
    uint32_t id;
    Target *target;
    Workspace *workspace;
} SurfaceJob;

// For an open tile.
KERNEL(void, surface_tile, const SurfaceJob *job, Tile *tile);
