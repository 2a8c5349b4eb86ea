// Occlusion culling with a masked depth buffer, after Hasselgren, Andersson and Akenine-Möller, "Masked
// Software Occlusion Culling", 2016. Theirs samples each pixel's center. This one is conservative: a pixel's
// depth promises that every ray through it meets an occluder at least that near.
//
// An occluder goes through occluder.c, render_wide.c, triangles_wide.c and outline_wide.c, and an object
// through cull_wide.c. docs/occlusion.md has a picture.
#pragma once

#include "cull/bounds.h"
#include "math/rect.h"

#define MAX_OCCLUSION_SIZE 16384

// These cover rounding, and the snapping of the picture that the objects are drawn into.
#define MARGIN (1.0f / 64)   // in pixels
#define DEPTH_SLACK 0x1p-18f // of the depth

// A tile is 4x4 subtiles, row by row. A mask has a bit for each pixel of a subtile, row by row.
#define TILE_WIDTH 32
#define TILE_HEIGHT 16
#define SUBTILE_WIDTH 8
#define SUBTILE_HEIGHT 4
#define SUBTILES 16

#define LAYERS 4

// Depth is reversed: 1 at the near plane and 0 at the far plane. A pixel's is the nearest that holds for it.
typedef struct {
    float far[SUBTILES];     // holds for all pixels
    float pending[SUBTILES]; // the farthest that the triangles being drawn get, or UNTOUCHED
    // From near to far. Each holds for the pixels in its mask, which include those of the one before.
    struct {
        float depth[SUBTILES];
        uint32_t mask[SUBTILES];
    } layers[LAYERS];
} DepthTile;

#define UNTOUCHED 2.0f

enum { SCREEN_X, SCREEN_Y, SCREEN_Z, SCREEN_W };

typedef struct {
    int asked_width, asked_height;
    int width, height; // whole tiles, and perhaps finer than was asked
    DepthTile *tiles;
    // Of the last render:
    Mat4 to_screen, to_world; // over w, the rows of the first give pixels from the top left, and depth
    Frustum frustum;          // it has no planes before the first, or if the camera is singular
} Occlusion;

// For an occlusion whose asked size is set.
void occlusion_lay_out(Occlusion *occlusion, Layout *layout);

void occlusion_set_camera(Occlusion *occlusion, const Projection *camera);

// Keeps, in order, those of `count` items, counted from 1, that may be visible. All are in the frustum.
// Returns their number.
size_t occlusion_cull(const Occlusion *occlusion, const Bounds *bounds, uint32_t *items, size_t count);

typedef struct {
    const Occlusion *occlusion;
    const Bounds *bounds;
    const uint32_t *items;
} OcclusionQuery;

KERNEL(size_t, occlusion_cull_range, const void *query, size_t first, size_t end, uint32_t *kept);
