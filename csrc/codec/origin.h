// Float32 loses the detail of what is distant, or small for its distance. Such positions are stored relative
// to an origin near them.
#pragma once

#include "base/common.h"

#define NEAR_DISTANCE 4096

typedef struct {
    double middle[3]; // as float32 holds it
    double size;      // the diagonal
} PositionSpan;

// Of the positions that `count` corners name, counting from 1; or without corners, of `count` positions.
PositionSpan span_of_positions(const double *positions, const uint32_t *corners, size_t count);

// All the parts of a model get one origin if they can, so that they still meet.
void choose_origin(const PositionSpan *whole, const PositionSpan *part, double origin[3]);

// `to` may be the same memory, or start before it.
void narrow_positions(const double *positions, size_t count, const double origin[3], float *to);
