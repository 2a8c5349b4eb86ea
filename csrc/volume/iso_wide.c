// Isosurfaces: the first place where the value crosses the level, upwards or downwards.
#include "volume/cells_wide.h"
#include "volume/march_wide.h"
#include "volume/nearest_wide.h"
#include "volume/skip_wide.h"

#define HALVINGS 6

// The cell in which each ray crosses, and two places on its cubic, before and after the crossing.
typedef struct {
    wfloat t[2], places[2];
    Cubic cubic;
} Crossing;

typedef struct {
    const Grid *grid;
    wfloat level;
    wmask starts_below;
} Search;

INLINE wmask has_crossed(const Search *search, wfloat value) {
    return wf_lt(value, search->level) ^ search->starts_below;
}

// Sets the crossing in those of the wanted lanes that have one in this cell, and tells which they are.
INLINE wmask cross_cell(const Search *search, const Rays *rays, const Walk *walk, int cell, wmask wanted,
                        Crossing *crossing) {
    Cubic cubic;
    wfloat places[4] = {[0] = wf(0), [3] = wf(1)};
    WIDE(cubic_in_cell)(search->grid, rays, walk, cell, &cubic, places + 1);
    wmask found = mask_from_bits(0);
    UNROLL for (int i = 3; i >= 0; i--) {
        wmask crossed = wanted & has_crossed(search, cubic_at(&cubic, places[i]));
        crossing->places[0] = wf_select(crossed, places[MAX(i - 1, 0)], crossing->places[0]);
        crossing->places[1] = wf_select(crossed, places[i], crossing->places[1]);
        found |= crossed;
    }
    UNROLL for (int k = 0; k < 4; k++) {
        crossing->cubic.terms[k] = wf_select(found, cubic.terms[k], crossing->cubic.terms[k]);
    }
    UNROLL for (int end = 0; end < 2; end++) {
        crossing->t[end] = wf_select(found, walk->t[cell + end], crossing->t[end]);
    }
    return found;
}

INLINE wfloat refine(const Search *search, const Crossing *crossing) {
    wfloat before = crossing->places[0], after = crossing->places[1];
    for (int i = 0; i < HALVINGS; i++) {
        wfloat half = 0.5F * (before + after);
        wmask crossed = has_crossed(search, cubic_at(&crossing->cubic, half));
        before = wf_select(crossed, before, half);
        after = wf_select(crossed, half, after);
    }
    wfloat first = cubic_at(&crossing->cubic, before), last = cubic_at(&crossing->cubic, after);
    wfloat place =
        before + (after - before) * wf_clamp((search->level - first) / (last - first), wf(0), wf(1));
    return crossing->t[0] + (crossing->t[1] - crossing->t[0]) * place;
}

wfloat WIDE(march_iso)(const VolumeView *view, const Rays *rays) {
    if (view->style.is_nearest)
        return WIDE(iso_of_voxels)(view, rays);
    wfloat end = rays->exit, first;
    WIDE(sample_rays)(view, rays, &rays->enter, 1, &first);
    Search search = {view->style.grid, wf((float)view->style.level),
                     wf_lt(first, wf((float)view->style.level))};
    wmask hit = mask_from_bits(0);
    Crossing crossing = {0};
    for (wfloat t = rays->enter; mask_bits(wf_lt(t, end));) {
        Walk walk;
        WIDE(walk_cells)(view, rays, t, end, &walk);
        for (int cell = 0; cell < WALK; cell++) {
            wfloat farthest = wf_select(search.starts_below, walk.high[cell], walk.low[cell]);
            wmask may_cross =
                has_crossed(&search, farthest) & wf_lt(walk.t[cell], walk.t[cell + 1]) & mask_not(hit);
            if (mask_bits(may_cross))
                hit |= cross_cell(&search, rays, &walk, cell, may_cross, &crossing);
        }
        t = skip_empty_space(view, rays, wf_select(hit, end, walk.t[WALK]), end, mask_not(hit));
    }
    return mask_bits(hit) ? wf_select(hit, refine(&search, &crossing), wf(INFINITY)) : wf(INFINITY);
}
