// The ways to march a vector of rays. What a ray finds never depends on the other lanes.
#pragma once

#include "volume/sample_wide.h"

#define MAX_APPROACHING 32
#define MIX_STEPS RUN

// What rays are passing through under the nearest filter. A run of one label has the light of the place where
// it was entered, so a march that is taken in parts hands this on.
typedef struct {
    wfloat value, channels[4]; // the color is lit
} Material;

INLINE Material no_material(void) {
    return (Material){.value = wf(NAN)};
}

INLINE void set_material(Material *material, wmask lanes, const Material *to) {
    material->value = wf_select(lanes, to->value, material->value);
    UNROLL for (int c = 0; c < 4; c++) {
        material->channels[c] = wf_select(lanes, to->channels[c], material->channels[c]);
    }
}

INLINE bool carries_light(const VolumeView *view) {
    return view->style.is_nearest && view->style.lit;
}

// Moves the rays' `enter` up to the first thing that they may meet. Marching is only slower without it.
void WIDE(approach)(const VolumeView *view, Rays rays[], int count);

// The start of the first step from `start` on that may meet something, or `end`.
wfloat WIDE(skip_clear)(const VolumeView *view, const Rays *rays, wfloat start, wfloat end);

// Adds what lies between start and end behind `color`, which is premultiplied RGBA.
void WIDE(march_composite)(const VolumeView *view, const Rays *rays, wfloat start, wfloat end,
                           Material *material, wfloat color[4]);

// For mixing media. Sets sums[i] to the integrals from t[i] to t[i + 1] of the extinction times the lit r, g
// and b, and of the extinction itself. The places ascend, and should be at most 1 apart. materials[0] is
// that at t[0]; if the view carries_light, the others are set.
void WIDE(absorb_steps)(const VolumeView *view, const Rays *rays, const wfloat t[MIX_STEPS + 1],
                        Material materials[MIX_STEPS + 1], wfloat sums[MIX_STEPS][4]);

// The larger of `highest` and the values between start and end.
wfloat WIDE(march_max)(const VolumeView *view, const Rays *rays, wfloat start, wfloat end, wfloat highest);

// The premultiplied color that shows a ray's highest value, which is -inf if it met none.
void WIDE(color_of_max)(const VolumeView *view, wfloat highest, wfloat color[4]);

// The lanes that see an isosurface or a slice in front of the `stored` depth, with its depth and its opaque
// color. The rays must not have been stopped at that depth.
wmask WIDE(meet_surface)(const VolumeView *view, const Rays *rays, wfloat stored, wfloat *depth,
                         wfloat rgba[4]);

// The first t at which the value crosses the level, or infinity.
wfloat WIDE(march_iso)(const VolumeView *view, const Rays *rays);
