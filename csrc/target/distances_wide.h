// Lengths in the world for a vector of pixels.
#pragma once

#include "target/distances.h"
#include "target/tile_wide.h"

#include <math.h>

typedef struct {
    wfloat x, y;
} WideNdc;

// Of one sample of these pixels of the surface.
INLINE WideNdc map_place(const DistanceMap *map, wint column, wint row, SamplePosition sample) {
    Rect port = map->viewport;
    wfloat x = wf_from_int(column - port.x0) + (float)sample.x / 16;
    wfloat y = wf_from_int(row - port.y0) + (float)sample.y / 16;
    return (WideNdc){x * (2.0f / (float)MAX(port.x1 - port.x0, 1)) - 1,
                     1 - y * (2.0f / (float)MAX(port.y1 - port.y0, 1))};
}

INLINE wfloat map_row(const DistanceMap *map, int k, WideNdc place, wfloat depth) {
    const float *row = map->rows[k];
    return row[0] * place.x + (row[1] * place.y + row[3]) + row[2] * depth;
}

INLINE wfloat map_z(const DistanceMap *map, WideNdc place, wfloat depth) {
    return map_row(map, MAP_Z, place, depth) / map_row(map, MAP_DIVISOR, place, depth);
}

INLINE wfloat map_distance(const DistanceMap *map, WideNdc place, wfloat depth) {
    wfloat square = {0};
    UNROLL for (int k = 0; k < 3; k++) {
        wfloat offset = map_row(map, MAP_OFFSET + k, place, depth);
        square += offset * offset;
    }
    return wf_sqrt(square) / wf_abs(map_row(map, MAP_DIVISOR, place, depth));
}

INLINE wfloat unless_background(wfloat depth, wfloat length) {
    return wf_select(wf_eq(depth, wf(0)), wf(INFINITY), length);
}

// Comes before the surface's running pass writes depth in a tile that has a history.
void WIDE(tile_change_camera)(Tile *tile);
