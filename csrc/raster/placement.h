// One instance before the camera: its matrices and planes in model space. They are formed in doubles, so a
// scene far from the origin is drawn as well as one at it.
#pragma once

#include "raster/draw.h"

#define MAX_PLANES (MAX_VIEW_PLANES + MAX_CLIP_PLANES)

// A point this close to a plane, relative to the terms of its distance, touches it.
#define TOUCHING 1e-14

typedef struct {
    Mat4 model;
    const View *view;
    Vec4 rows[4];             // the view's
    Plane planes[MAX_PLANES]; // those that clip
    int plane_count;
    Plane sides[4]; // those beyond which nothing reaches a drawn pixel
    bool front_is_clockwise;
} Placement;

// What shading needs of an instance.
typedef struct {
    float model[3][4];         // to the world, from the view's origin
    float normal_matrix[3][4]; // the last column is unused
    uint32_t id;
} Instance;

void placement_init(Placement *placement, const View *view, const Draw *draw, uint32_t instance);

static inline uint32_t placement_all_planes(const Placement *placement) {
    return (1u << placement->plane_count) - 1;
}

// False if nothing within `bounds` is drawn. Otherwise drops from `planes`, a bit for each of the
// placement's, those that keep all of it.
bool placement_sees(const Placement *placement, const MeshBounds *bounds, uint32_t *planes);

void placement_describe(const Placement *placement, uint32_t id, Instance *instance);
