// The nearest filter: each voxel is a box of one value, so rays go from voxel to voxel and take no steps.
#pragma once

#include "volume/march_wide.h"

// The values of the voxels that hold these points of voxel space. Any point is safe, even NaN.
wfloat WIDE(nearest_values)(const Grid *grid, const wfloat point[3]);

// The voxels from `start` on: value[i] lies between t[i] and t[i + 1]. Those after `end` have no length.
void WIDE(walk_voxels)(const VolumeView *view, const Rays *rays, wfloat start, wfloat end, StepRun *run);

// These do what their namesakes in volume/march_wide.h do.
void WIDE(composite_voxels)(const VolumeView *view, const Rays *rays, wfloat start, wfloat end,
                            Material *current, wfloat color[4]);
void WIDE(absorb_voxels)(const VolumeView *view, const Rays *rays, const wfloat t[RUN + 1],
                         Material materials[RUN + 1], wfloat sums[RUN][4]);
wfloat WIDE(iso_of_voxels)(const VolumeView *view, const Rays *rays);
