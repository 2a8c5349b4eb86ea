// Clips the few primitives that need it, before the divide and in doubles (Sutherland and Hodgman, 1974).
// The sides of the picture do not clip: only a guard band far around it does, to keep integers in range.
#pragma once

#include "raster/placement.h"

// In subpixels, on both axes. With the widest stroke added, the band is still under 2^23 across.
#define GUARD_LOW (-7168 * SUBPIXELS)
#define GUARD_HIGH (23552 * SUBPIXELS)

#define MAX_CLIPPED_CORNERS (3 + MAX_PLANES + 4)

typedef struct {
    int32_t x, y; // in subpixels
    float z, inverse_w;
} ScreenPoint;

typedef struct {
    float position[3];
    // Where the unclipped primitives that share this corner put it, if they can. That is kept, to leave no
    // crack.
    bool has_screen;
    ScreenPoint screen;
} SourceCorner;

typedef struct {
    ScreenPoint screen;
    Vec3 position;
    double weights[3]; // of the source's corners
} ClippedCorner;

// Clips the point, line or triangle whose corners `chosen` lists, and returns the number that are left. An
// edge is cut at the same place whichever triangle it belongs to. A position that is not finite leaves
// nothing.
int clip_primitive(const Placement *placement, const SourceCorner source[3], const int *chosen, int count,
                   ClippedCorner clipped[MAX_CLIPPED_CORNERS]);

// Twice the area of a polygon, positive if it runs clockwise.
int64_t clipped_area(const ClippedCorner *corners, int count);

// A corner from which a fan of triangles does not overlap itself, though snapping may have dented the
// polygon.
int clipped_fan_apex(const ClippedCorner *corners, int count, int64_t area);
