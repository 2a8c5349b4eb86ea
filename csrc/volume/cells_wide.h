// Follows rays from cell to cell. Within one, the value along a ray is a cubic, so that its peaks and
// crossings can be found exactly (Marmitt and others, "Fast and accurate ray-voxel intersection techniques").
#pragma once

#include "volume/voxels_wide.h"

// Cells that are loaded together, between looks for empty space.
#define WALK 6

typedef struct {
    wfloat t[WALK + 1]; // where the rays pass from each cell to the next
    Cells middles[WALK];
    wfloat corners[WALK][8];      // as stored numbers; x varies fastest
    wfloat low[WALK], high[WALK]; // of the values
} Walk;

// A ray's way through a lattice of cubes (Amanatides and Woo), in units of their side.
typedef struct {
    wfloat origin[3], inverse[3];
    wfloat sign[3], face[3]; // the next that it passes along each axis
} Lattice;

// The first cube starts at `corner` along each axis of voxel space.
INLINE void lattice_begin(const VolumeView *view, const Rays *rays, float corner, float side, wfloat t,
                          Lattice *lattice) {
    UNROLL for (int a = 0; a < 3; a++) {
        wfloat origin = rays->origin[a] + (view->center[a] - corner),
               sign = wf_select(wf_lt(rays->inverse[a], wf(0)), wf(-1), wf(1));
        lattice->origin[a] = origin * (1 / side);
        lattice->inverse[a] = rays->inverse[a] * side;
        lattice->sign[a] = sign;
        lattice->face[a] = (wf_floor((origin + t * rays->direction[a]) * (sign * (1 / side))) + 1) * sign;
    }
}

// The cube that the rays are in.
INLINE void lattice_cube(const Lattice *lattice, wfloat cube[3]) {
    UNROLL for (int a = 0; a < 3; a++) {
        cube[a] = lattice->face[a] - wf_max(lattice->sign[a], wf(0));
    }
}

// Enters the next cube, and gives the t at which it does.
INLINE wfloat lattice_next(Lattice *lattice) {
    wfloat passes[3];
    UNROLL for (int a = 0; a < 3; a++) {
        passes[a] = (lattice->face[a] - lattice->origin[a]) * lattice->inverse[a];
    }
    wfloat t = wf_min(wf_min(passes[0], passes[1]), passes[2]);
    UNROLL for (int a = 0; a < 3; a++) {
        lattice->face[a] += wf_select(wf_eq(passes[a], t), lattice->sign[a], wf(0));
    }
    return t;
}

// The value over a cell's stretch of the ray, which runs from 0 to 1.
typedef struct {
    wfloat terms[4]; // the constant one first
} Cubic;

// The cells from `start` on. Those after `end` have no length.
void WIDE(walk_cells)(const VolumeView *view, const Rays *rays, wfloat start, wfloat end, Walk *walk);

// Also gives two places, in order, between which and the ends the cubic only rises or falls.
void WIDE(cubic_in_cell)(const Grid *grid, const Rays *rays, const Walk *walk, int cell, Cubic *cubic,
                         wfloat turns[2]);

INLINE wfloat cubic_at(const Cubic *cubic, wfloat place) {
    const wfloat *terms = cubic->terms;
    return terms[0] + place * (terms[1] + place * (terms[2] + place * terms[3]));
}
