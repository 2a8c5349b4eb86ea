// Where rays meet an isosurface or a slice, and its color there.
#include "volume/march_wide.h"
#include "volume/nearest_wide.h"
#include "volume/transfer_wide.h"

// Keeps whole a slice that lies on a face of the box, or on a clip plane. In steps.
#define SLICE_MARGIN 0.01F

static wmask meet_slice(const VolumeView *view, const Rays *rays, wfloat *depth, wfloat rgba[4]) {
    const float *plane = view->slice, *slopes = view->slice_depth;
    wfloat t = -(dot_row(plane, rays->origin) + plane[3]) / dot_row(plane, rays->direction);
    wmask meets = wf_lt(rays->enter, rays->exit) & wf_le(rays->enter - SLICE_MARGIN, t) &
                  wf_le(t, rays->exit + SLICE_MARGIN);
    if (!mask_bits(meets))
        return meets;
    wfloat value, point[3];
    if (view->style.is_nearest) {
        point_at(view, rays, t, point);
        value = WIDE(nearest_values)(view->style.grid, point);
    } else {
        WIDE(sample_rays)(view, rays, &t, 1, &value);
    }
    transfer_lookup(view->style.transfer, value, rgba);
    meets &= wf_lt(wf(0), rgba[EXTINCTION]);
    rgba[3] = wf(1);
    *depth = wf_clamp(slopes[0] * rays->x + slopes[1] * rays->y + slopes[2], wf(0), wf(1));
    return meets;
}

static wmask meet_isosurface(const VolumeView *view, const Rays *rays, wfloat *depth, wfloat rgba[4]) {
    wfloat t = WIDE(march_iso)(view, rays);
    wmask meets = wf_lt(t, wf(INFINITY));
    wfloat light = view->style.lit && mask_bits(meets) ? WIDE(light_at)(view, rays, t, meets) : wf(1);
    UNROLL for (int c = 0; c < 4; c++) {
        rgba[c] = c < 3 ? light * view->surface_color[c] : wf(1);
    }
    *depth = wf_min(rays_depth(view, rays, t), wf(1));
    return meets;
}

wmask WIDE(meet_surface)(const VolumeView *view, const Rays *rays, wfloat stored, wfloat *depth,
                         wfloat rgba[4]) {
    *depth = wf(0);
    if (view->style.mode == VOLUME_SLICE) {
        wmask meets = meet_slice(view, rays, depth, rgba);
        return meets & wf_le(stored, *depth); // so that a later slice lies over an earlier one on its plane
    }
    Rays cut = *rays;
    cut.exit = rays_stop(view, rays, stored);
    wmask meets = meet_isosurface(view, &cut, depth, rgba);
    return meets & wf_lt(stored, *depth);
}
