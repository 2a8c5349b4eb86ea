// The volumes that light passes through, as the pass's camera sees them. Along a ray they all measure by z,
// the distance along the view axis.
#pragma once

#include "pass/volumes.h"

typedef enum {
    MEDIUM_GRID,    // is marched
    MEDIUM_UNIFORM, // has one value, and so a closed form
    MEDIUM_MAX,     // shows as an opaque backdrop, at the end of its rays
} MediumKind;

// The box's faces, the clip planes, and the plane of the eye.
#define MAX_FOG_PLANES (6 + MAX_VIEW_PLANES + MAX_CLIP_PLANES + 1)

// A uniform medium is convex, and each of its planes has a depth that is linear across the picture. Each
// triple here acts on (NDC x, NDC y, 1).
typedef struct {
    // A ray enters at the least depth of the first list, and leaves at the greatest of the second.
    float bounds[2][MAX_FOG_PLANES][3];
    int bound_counts[2];
    float direction[3][3]; // a vector as long as the optical depth of a unit of z
    float color[3];
} Fog;

typedef struct {
    MediumKind kind;
    Rect pixels; // that it may change
    VolumeView view;
    float axis[4]; // gives z in the view's voxel space
    Fog fog;
} Medium;

// Room for what one thread knows of a vector of rays in one medium.
typedef struct {
    _Alignas(ALIGNMENT) float words[72 * MAX_LANES];
} MediumRaysRoom;

#define QUEUED_RAYS 32

// Room for what a block's samples have met in the slices so far.
typedef struct {
    _Alignas(ALIGNMENT) float words[MAX_SAMPLES * PLANE_WORDS * 13];
} CarryRoom;

typedef struct {
    Medium *list;
    int count;
    Grid *copies;    // for the media that need a clearance of their own
    Rect pixels;     // around them all, or NO_RECT
    DistanceMap map; // of the pass
    bool has_glow;   // some sorted draws are added
    // For each thread. It has `room` crossings: twice the media, and a queue.
    MediumRaysRoom *crossings;
    CarryRoom *carries;
    size_t room;
} Media;

// Takes from `layout` what the media among the volumes need.
void media_lay_out(Media *media, Layout *layout, const VolumeDraw *volumes, int threads);

// Lists those that the view sees.
void media_plan(Media *media, const VolumeDraw *volumes, const View *view);

// Lays the canvas's layers and the media over the blocks of its window.
KERNEL(void, composite_tile, const Media *media, Canvas *canvas, int worker);
