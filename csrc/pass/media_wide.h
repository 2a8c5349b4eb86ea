// Takes a vector of rays through the media that they cross.
#pragma once

#include "pass/media.h"
#include "pass/place_wide.h"
#include "volume/absorb_wide.h"

// A vector of rays in one medium. A uniform one has only the rays' `enter` and `exit`, which are z itself. A
// maximum projection has the z at which it shows in `end`, and its color in the first material.
typedef struct {
    Rays rays;
    wfloat z_at_zero, z_per_step;      // z at t is z_at_zero + t * z_per_step
    wfloat density;                    // of a uniform medium, per unit of z
    wfloat t, end;                     // what is left of the stretch being mixed
    Material materials[MIX_STEPS + 1]; // at t, and after each step being mixed
    const Medium *medium;
} MediumRays;

_Static_assert(sizeof(MediumRays) <= sizeof(MediumRaysRoom), "a crossing fits its room");

// Where the rays reach z, between their enter and exit.
INLINE wfloat crossing_at(const MediumRays *crossing, wfloat z) {
    return wf_clamp((z - crossing->z_at_zero) / crossing->z_per_step, crossing->rays.enter,
                    crossing->rays.exit);
}

INLINE wfloat crossing_z(const MediumRays *crossing, wfloat t) {
    return crossing->z_at_zero + t * crossing->z_per_step;
}

INLINE wfloat linear_in_picture(const float terms[3], WideNdc place) {
    return terms[0] * place.x + (terms[1] * place.y + terms[2]);
}

// The depths at which rays enter and leave. They cross it where the first is greater.
INLINE void bound_fog(const Fog *fog, WideNdc place, wfloat *near_depth, wfloat *far_depth) {
    *near_depth = wf(1), *far_depth = wf(0);
    for (int k = 0; k < fog->bound_counts[0]; k++)
        *near_depth = wf_min(linear_in_picture(fog->bounds[0][k], place), *near_depth);
    for (int k = 0; k < fog->bound_counts[1]; k++)
        *far_depth = wf_max(linear_in_picture(fog->bounds[1][k], place), *far_depth);
}

INLINE wfloat fog_density(const Fog *fog, WideNdc place) {
    wfloat way[3];
    UNROLL for (int k = 0; k < 3; k++) {
        way[k] = linear_in_picture(fog->direction[k], place);
    }
    return wf_sqrt(dot3(way, way));
}

INLINE wfloat opacity(wfloat optical_depth) {
    wfloat grown = exp_minus_one(optical_depth);
    return grown / (grown + 1);
}

// Returns the lanes that cross the medium.
wmask WIDE(cross_medium)(const Medium *medium, const DistanceMap *map, const Tile *tile, TilePart place,
                         SamplePosition position, wmask lanes, MediumRays *out);

// Adds what lies from one z to another behind `color`, which is premultiplied. Where media overlap, their
// extinctions add, and their colors are weighted by extinction. None of them is a MEDIUM_MAX.
void WIDE(march_media)(MediumRays *crossings, int count, wfloat from, wfloat to, wfloat color[4]);
