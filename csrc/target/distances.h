// From stored depth back to lengths in the world. Those depend on the camera, and a target may hold the depth
// of any number of cameras. So once there are two, each tile remembers the last that drew on it, and keeps
// the lengths that it had before then.
#pragma once

#include "target/view.h"

enum { MAP_OFFSET, MAP_Z = MAP_OFFSET + 3, MAP_DIVISOR, MAP_ROWS };

// Each row acts on (NDC x, NDC y, reversed depth, 1). Over the last, they give the way from the eye to the
// point, and the point's distance along the view axis.
typedef struct DistanceMap {
    float rows[MAP_ROWS][4];
    Rect viewport;
} DistanceMap;

DistanceMap distance_map(const View *view);

enum { PAST_DEPTH, PAST_DISTANCE, PAST_Z, PAST_PLANES };

// A pixel whose first sample still has the past depth has the past lengths. Any other belongs to `map`.
typedef struct TileHistory {
    DistanceMap map;
    bool has_past;
    _Alignas(ALIGNMENT) float past[TILE_BLOCKS * PAST_PLANES * PLANE_WORDS];
} TileHistory;
