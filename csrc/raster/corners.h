// The attributes at the corners of a group of primitives. There is no vertex cache: fetching a vector of
// corners costs less than looking them up in one.
#pragma once

#include "raster/draw.h"

#define GROUP_SIZE 128

// One number for each primitive of a group.
typedef struct {
    _Alignas(ALIGNMENT) float values[GROUP_SIZE + MAX_LANES];
} GroupRow;

typedef struct {
    GroupRow rows[SLOT_PIXEL][3]; // by slot and corner
} Corners;

#define POSITION_SLOTS SLOTS_AT(SLOT_POSITION, 3)
#define NORMAL_SLOTS SLOTS_AT(SLOT_NORMAL, 3)
#define CORNER_SLOTS SLOTS_AT(0, SLOT_PIXEL)

#define EACH_SLOT(slot, slots)                                                                               \
    for (Slots left = (slots), slot; left && ((slot) = (Slots)__builtin_ctzll(left), true); left &= left - 1)
