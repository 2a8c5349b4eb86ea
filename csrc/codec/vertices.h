// Brings vertex data from a file into the form that a mesh takes.
#pragma once

#include "codec/memory.h"

#define MAX_STREAMS 3

// It starts as {0}, and can be used again.
typedef struct {
    Buffer indices;              // each corner's vertex, counted from 1 in order of first use
    Buffer sources[MAX_STREAMS]; // each vertex's value in each stream
    Buffer slots;
} Weld;

// Makes one vertex of all the corners that agree in every stream of indices.
void weld_corners(Memory *memory, const uint32_t *const streams[], size_t stream_count, size_t corner_count,
                  Weld *weld);

// Adds the vertex, counted from 1, of each normal that has no direction.
void find_zero_normals(Memory *memory, const float *normals, size_t count, Buffer *vertices);

// From sRGB to linear RGBA, in place. Values run to 1, or to 255 if any is well over 1. NaN counts as the
// highest, and so does an alpha that is 0 everywhere. Gives whether any alpha is below 1.
bool linearize_colors(float *colors, size_t count);
