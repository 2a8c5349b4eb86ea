// Draws the volumes of a pass over what its meshes have left in the target.
#pragma once

#include "raster/rounds.h"
#include "target/target.h"
#include "volume/view.h"

#define MAX_PASS_VOLUMES 1024

typedef struct VolumeDraw {
    struct VolumeDraw *next;
    VolumeStyle style;
    Mat4 model;
    Plane clip_planes[MAX_CLIP_PLANES];
    int clip_plane_count;
    uint32_t id;

    // To sort by.
    Mat4 to_box;
    Vec4 eye; // in the space of the box
    double distance;
    bool is_waiting;
} VolumeDraw;

// Leaves out a draw whose model is singular.
void volumes_insert(VolumeDraw **list, VolumeDraw *draw, const View *view);

// Into the order of drawing: isosurfaces as they came, then the rest from back to front.
void volumes_sort(VolumeDraw **list);

// How many of the meshes go before the volumes: up to the last opaque one, and then those that lie behind.
size_t volumes_place(const VolumeDraw *list, const Draw *meshes, size_t count);

void volumes_draw(const VolumeDraw *list, Target *target, const View *view, Workspace *workspace);

// One volume on its way into a target.
typedef struct {
    VolumeView view;
    Rect pixels; // that may change
    uint32_t id;
    Target *target;
    Workspace *workspace;
} VolumeJob;

// For an open tile.
KERNEL(void, volume_tile, const VolumeJob *job, Tile *tile);
