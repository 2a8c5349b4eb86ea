// Trilinear samples along rays, a run at a time.
#pragma once

#include "volume/rays_wide.h"

// Steps that are sampled together, between looks for empty space.
#define RUN 8

// The grid's values at up to RUN + 1 places on each ray. The first and the last may be anything, even NaN,
// and the others must lie between them.
void WIDE(sample_rays)(const VolumeView *view, const Rays *rays, const wfloat t[], int count,
                       wfloat values[]);

// The share of its color that the volume shows at t, under a light at the eye, in the wanted lanes.
wfloat WIDE(light_at)(const VolumeView *view, const Rays *rays, wfloat t, wmask wanted);

// The ends of the steps in a run, and the grid's values there.
typedef struct {
    wfloat t[RUN + 1], value[RUN + 1];
} StepRun;

// Samples the run that begins at `start`, with steps of a whole `stride`. Steps after `end` have no length.
// `run` holds the one before, or has NaN as its last t.
INLINE void sample_run(const VolumeView *view, const Rays *rays, wfloat start, wfloat end, wfloat stride,
                       StepRun *run) {
    int known = !mask_bits(mask_not(wf_eq(start, run->t[RUN])) & wf_lt(start, end));
    run->value[0] = run->value[RUN];
    run->t[0] = start;
    wfloat whole = wf_floor(start);
    UNROLL for (int i = 1; i <= RUN; i++) {
        run->t[i] = wf_min(wf_fma(stride, wf((float)i), whole), end);
    }
    WIDE(sample_rays)(view, rays, run->t + known, RUN + 1 - known, run->value + known);
}

INLINE void begin_runs(StepRun *run) {
    run->t[RUN] = wf(NAN);
    run->value[RUN] = wf(0);
}
