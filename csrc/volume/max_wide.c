// Maximum intensity projection.
#include "volume/cells_wide.h"
#include "volume/march_wide.h"
#include "volume/nearest_wide.h"
#include "volume/skip_wide.h"
#include "volume/transfer_wide.h"

// Where the rays enter the first brick that holds a value above `highest`, or `end`.
INLINE wfloat skip_lower(const VolumeView *view, const Rays *rays, wfloat t, wfloat end, wfloat highest) {
    const Bricks *bricks = &view->style.grid->bricks;
    Lattice lattice;
    lattice_begin(view, rays, 0, view->brick_side, t, &lattice);
    for (wmask moves = wf_lt(t, end); mask_bits(moves); moves &= wf_lt(t, end)) {
        wfloat brick[3];
        lattice_cube(&lattice, brick);
        moves &= wf_le(wf_gather(bricks->high, brick_index(bricks, brick)), highest);
        t = wf_select(moves, wf_clamp(lattice_next(&lattice), t, end), t);
    }
    return t;
}

INLINE wfloat peak_in_cell(const Grid *grid, const Rays *rays, const Walk *walk, int cell) {
    Cubic cubic;
    wfloat turns[2];
    WIDE(cubic_in_cell)(grid, rays, walk, cell, &cubic, turns);
    wfloat ends = wf_max(cubic.terms[0], cubic_at(&cubic, wf(1)));
    return wf_min(wf_max(ends, wf_max(cubic_at(&cubic, turns[0]), cubic_at(&cubic, turns[1]))),
                  walk->high[cell]);
}

// A few samples show how much can be skipped.
INLINE wfloat probe(const VolumeView *view, const Rays *rays, wfloat start, wfloat end, wfloat highest) {
    wfloat t[RUN], values[RUN], most = highest;
    UNROLL for (int i = 0; i < RUN; i++) {
        t[i] = start + (end - start) * (((float)i + 0.5F) / RUN);
    }
    WIDE(sample_rays)(view, rays, t, RUN, values);
    UNROLL for (int i = 0; i < RUN; i++) {
        most = wf_max(most, values[i]);
    }
    return wf_select(wf_lt(start, end), most, highest);
}

static wfloat highest_voxel(const VolumeView *view, const Rays *rays, wfloat start, wfloat end,
                            wfloat highest) {
    StepRun run;
    for (wfloat t = start;; t = run.t[RUN]) {
        t = skip_lower(view, rays, t, end, highest);
        if (!mask_bits(wf_lt(t, end)))
            return highest;
        WIDE(walk_voxels)(view, rays, t, end, &run);
        for (int i = 0; i < RUN; i++)
            highest = wf_select(wf_lt(run.t[i], run.t[i + 1]), wf_max(run.value[i], highest), highest);
    }
}

wfloat WIDE(march_max)(const VolumeView *view, const Rays *rays, wfloat start, wfloat end, wfloat highest) {
    if (view->style.is_nearest)
        return highest_voxel(view, rays, start, end, highest);
    highest = probe(view, rays, start, end, highest);
    Walk walk;
    for (wfloat t = start;; t = walk.t[WALK]) {
        t = skip_lower(view, rays, t, end, highest);
        if (!mask_bits(wf_lt(t, end)))
            return highest;
        WIDE(walk_cells)(view, rays, t, end, &walk);
        for (int cell = 0; cell < WALK; cell++) {
            wmask may_rise = wf_lt(highest, walk.high[cell]) & wf_lt(walk.t[cell], walk.t[cell + 1]);
            if (mask_bits(may_rise))
                highest = wf_select(
                    may_rise, wf_max(peak_in_cell(view->style.grid, rays, &walk, cell), highest), highest);
        }
    }
}

void WIDE(color_of_max)(const VolumeView *view, wfloat highest, wfloat color[4]) {
    const Transfer *transfer = view->style.transfer;
    wfloat channels[4];
    transfer_lookup(transfer, highest, channels);
    wmask shows = wf_lt(wf(-INFINITY), highest);
    // A transfer with no extinction anywhere can only be meant as a color map.
    if (transfer->piece_count > 0)
        shows &= wf_lt(wf(0), channels[0] + channels[1] + channels[2] + channels[EXTINCTION]);
    UNROLL for (int c = 0; c < 4; c++) {
        color[c] = wf_select(shows, c < 3 ? channels[c] : wf(1), wf(0));
    }
}
