// The three ways to march a vector of rays. What a ray finds never depends on the other lanes.
#pragma once

#include "volume/rays_wide.h"

#define MAX_APPROACHING 32

// Moves the rays' `enter` up to the first thing that they may meet. Marching is only slower without it.
void WIDE(approach)(const VolumeView *view, Rays rays[], int count);

// Adds what lies between start and end behind `color`, which is premultiplied RGBA.
void WIDE(march_composite)(const VolumeView *view, const Rays *rays, wfloat start, wfloat end,
                           wfloat color[4]);

// The larger of `highest` and the values between start and end.
wfloat WIDE(march_max)(const VolumeView *view, const Rays *rays, wfloat start, wfloat end, wfloat highest);

// The premultiplied color that shows a ray's highest value, which is -inf if it met none.
void WIDE(color_of_max)(const VolumeView *view, wfloat highest, wfloat color[4]);

// The first t at which the value crosses the level, or infinity.
wfloat WIDE(march_iso)(const VolumeView *view, const Rays *rays);

// The share of its color that the volume shows at t, under a light at the eye.
wfloat WIDE(light_at)(const VolumeView *view, const Rays *rays, wfloat t);
