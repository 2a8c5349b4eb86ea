// A camera and a viewport, in the form that the rasterizer works with.
#pragma once

#include "math/projection.h"
#include "target/surface.h"

#define SUBPIXEL_BITS 8
#define SUBPIXELS (1 << SUBPIXEL_BITS) // to a pixel; vertices snap to them

#define MAX_CLIP_PLANES 8 // of a pass, and again of a draw
#define MAX_VIEW_PLANES (3 + MAX_CLIP_PLANES)

enum { ROW_X, ROW_Y, ROW_Z, ROW_W };

typedef struct {
    Projection camera;
    Rect viewport;
    Rect drawn; // the pixels that may be drawn: inside the viewport, the scissor and the surface
    // From world space. Over w they give subpixels from the surface's top left, and reversed depth.
    Vec4 rows[4];
    // What clips every draw, in world space: the ends of the depth range, then the pass's own planes.
    Plane planes[MAX_VIEW_PLANES];
    int plane_count;
    Vec4 eye;    // as projection_eye gives it
    Plane axis;  // gives distance along the view axis, from the eye or a parallel camera's near plane
    Vec3 origin; // what shading measures positions from, so that floats can hold them
    // -1 if the projection flips the picture, so that a front face has its normal away from the eye; else 1.
    double front_sign;
} View;

// `scissor` lies within the surface.
void view_init(View *view, const Projection *camera, Rect viewport, Rect scissor);
