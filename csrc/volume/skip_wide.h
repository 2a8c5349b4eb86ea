// Moves rays across bricks that hold nothing. They land at the start of a step, so their samples stay the
// same.
#pragma once

#include "volume/clearance.h"
#include "volume/rays_wide.h"

// The half voxel around all the bricks has the values of the nearest one.
INLINE wint brick_index(const Bricks *bricks, const wfloat brick[3]) {
    wfloat index = wf(0);
    UNROLL for (int a = 2; a >= 0; a--) {
        wfloat size = wf((float)bricks->size[a]);
        index = wf_fma(index, size, wf_clamp(brick[a], wf(0), size - 1));
    }
    return wf_truncate(index);
}

// Moves t to just beyond the cube of bricks that are fewer than `reach` from this one. Tells if any lane
// moved: one that is on a face, to within rounding, is not known to be clear.
INLINE wmask leave_bricks(const VolumeView *view, const Rays *rays, const wfloat brick[3], wfloat reach,
                          wmask is_clear, wfloat *t) {
    wfloat leave = wf(INFINITY), side = wf(view->brick_side), half = (reach - 0.5F) * side;
    UNROLL for (int a = 0; a < 3; a++) {
        wfloat middle = wf_fma(brick[a] + 0.5F, side, -(rays->origin[a] + view->center[a]));
        leave = wf_min(leave, wf_fma(half, wf_abs(rays->inverse[a]), middle * rays->inverse[a]));
    }
    wmask moves = is_clear & wf_lt(*t, leave);
    *t = wf_select(moves, leave + wf_fma(wf_abs(leave), wf(0x1p-21F), wf(0x1p-9F)), *t);
    return moves;
}

// One jump as far as the clearance allows. Tells if there may be another.
INLINE bool jump(const VolumeView *view, const Rays *rays, wfloat end, wmask may_skip, wfloat *t) {
    const Bricks *bricks = &view->style.grid->bricks;
    wfloat point[3], brick[3];
    point_at(view, rays, *t, point);
    UNROLL for (int a = 0; a < 3; a++) {
        brick[a] = wf_floor(point[a] * view->inverse_brick_side);
    }
    wfloat reach = wf_gather(bricks->clearance + CLEARANCE_MARGIN, brick_index(bricks, brick));
    wmask moves = leave_bricks(view, rays, brick, reach, may_skip & wf_lt(wf(0), reach) & wf_lt(*t, end), t);
    return mask_bits(moves & wf_lt(*t, end));
}

// Where to go on from, after jumps from `start` to t.
INLINE wfloat landing(wfloat start, wfloat t, wfloat end) {
    return wf_select(wf_lt(t, end), wf_max(wf_floor(t - wf_fma(wf_abs(t), wf(0x1p-20F), wf(0x1p-8F))), start),
                     end);
}

// The start of the first step that may meet something, or `end`.
INLINE wfloat skip_empty_space(const VolumeView *view, const Rays *rays, wfloat start, wfloat end,
                               wmask may_skip) {
    if (!mask_bits(may_skip & wf_lt(start, end)))
        return start;
    wfloat t = start;
    while (jump(view, rays, end, may_skip, &t)) {
    }
    return landing(start, t, end);
}
