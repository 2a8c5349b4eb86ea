#include "volume/nearest_wide.h"

#include "volume/absorb_wide.h"
#include "volume/cells_wide.h"
#include "volume/march_wide.h"
#include "volume/skip_wide.h"
#include "volume/transfer_wide.h"

INLINE wfloat load_voxel(const Grid *grid, const wfloat voxel[3], NumberType type, bool is_bundled) {
    (void)is_bundled; // the index allows for it
    wint inside[3];
    UNROLL for (int a = 0; a < 3; a++) {
        inside[a] = wf_truncate(wf_clamp(voxel[a], wf(0), wf((float)(grid->size[a] - 1))));
    }
    uint32_t indices[LANES];
    wfloat words[4];
    wi_store(indices, voxel_index(grid, inside));
    load_words(grid->voxels, indices, type, words);
    wfloat number = type == NUMBER_F32 ? words[0] : number_in((wint)words[0], 0, type);
    return number * (float)grid->slope + (float)grid->intercept;
}

wfloat WIDE(nearest_values)(const Grid *grid, const wfloat point[3]) {
    wfloat voxel[3] = {point[0] + 0.5F, point[1] + 0.5F, point[2] + 0.5F};
    return WITH_STORAGE(grid, load_voxel, grid, voxel);
}

INLINE void walk_voxels_as(const VolumeView *view, const Rays *rays, wfloat start, wfloat end, StepRun *run,
                           NumberType type, bool is_bundled) {
    Lattice lattice;
    lattice_begin(view, rays, -0.5F, 1, start, &lattice);
    run->t[0] = start;
    for (int i = 0; i < RUN; i++) {
        wfloat voxel[3];
        lattice_cube(&lattice, voxel);
        run->value[i] = load_voxel(view->style.grid, voxel, type, is_bundled);
        run->t[i + 1] = wf_clamp(lattice_next(&lattice), run->t[i], end);
    }
}

void WIDE(walk_voxels)(const VolumeView *view, const Rays *rays, wfloat start, wfloat end, StepRun *run) {
    WITH_STORAGE(view->style.grid, walk_voxels_as, view, rays, start, end, run);
}

// Lanes that are not `live` keep what they have. Gives those that change.
INLINE wmask enter_voxel(const VolumeView *view, const Rays *rays, const StepRun *run, int i, wmask live,
                         Material *material) {
    wmask changes = live & wf_lt(run->t[i], run->t[i + 1]) & mask_not(wf_eq(run->value[i], material->value));
    if (!mask_bits(changes))
        return changes;
    Material next = {.value = run->value[i]};
    transfer_lookup(view->style.transfer, next.value, next.channels);
    if (view->style.lit && mask_bits(changes & wf_lt(wf(0), next.channels[EXTINCTION]))) {
        wfloat light = WIDE(light_at)(view, rays, run->t[i], changes);
        UNROLL for (int c = 0; c < 3; c++) {
            next.channels[c] *= light;
        }
    }
    set_material(material, changes, &next);
    return changes;
}

void WIDE(composite_voxels)(const VolumeView *view, const Rays *rays, wfloat start, wfloat end,
                            Material *current, wfloat color[4]) {
    Material material = *current;
    StepRun run;
    for (wfloat t = start;; t = run.t[RUN]) {
        t = wf_select(is_translucent(color[3]), t, end);
        t = skip_empty_space(view, rays, t, end, wf_eq(material.channels[EXTINCTION], wf(0)));
        if (!mask_bits(wf_lt(t, end)))
            break;
        WIDE(walk_voxels)(view, rays, t, end, &run);
        for (int i = 0; i < RUN; i++) {
            enter_voxel(view, rays, &run, i, is_translucent(color[3]), &material);
            wfloat grown =
                exp_minus_one((run.t[i + 1] - run.t[i]) * rays->step * material.channels[EXTINCTION]);
            wfloat weight = (1 - color[3]) * grown / (grown + 1);
            UNROLL for (int c = 0; c < 4; c++) {
                color[c] += c < 3 ? weight * material.channels[c] : weight;
            }
        }
    }
    *current = material;
}

void WIDE(absorb_voxels)(const VolumeView *view, const Rays *rays, const wfloat t[RUN + 1],
                         Material materials[RUN + 1], wfloat sums[RUN][4]) {
    Material material = materials[0];
    StepRun run;
    memset(sums, 0, sizeof(wfloat[RUN][4]));
    for (int step = 1; step <= RUN && view->style.lit; step++)
        materials[step] = material;
    // Far outside the box, a float could not tell one voxel from the next.
    wfloat start = wf_clamp(t[0], rays->enter, rays->exit), end = wf_clamp(t[RUN], start, rays->exit);
    for (; mask_bits(wf_lt(start, end)); start = run.t[RUN]) {
        WIDE(walk_voxels)(view, rays, start, end, &run);
        for (int i = 0; i < RUN; i++) {
            wmask changes = enter_voxel(view, rays, &run, i, mask_from_bits(ALL_LANES), &material);
            for (int step = 1; step <= RUN && view->style.lit && mask_bits(changes); step++)
                set_material(&materials[step], changes & wf_lt(run.t[i], t[step]), &material);
            wfloat density = material.channels[EXTINCTION] * rays->step;
            if (!mask_bits(wf_lt(wf(0), density) & wf_lt(run.t[i], run.t[i + 1])))
                continue;
            for (int step = 0; step < RUN; step++) {
                wfloat length = wf_min(t[step + 1], run.t[i + 1]) - wf_max(t[step], run.t[i]);
                wfloat depth = wf_max(length, wf(0)) * density;
                UNROLL for (int c = 0; c < 4; c++) {
                    sums[step][c] += c < 3 ? depth * material.channels[c] : depth;
                }
            }
        }
    }
}

wfloat WIDE(iso_of_voxels)(const VolumeView *view, const Rays *rays) {
    wfloat level = wf((float)view->style.level), hit = wf(INFINITY), point[3];
    point_at(view, rays, rays->enter, point);
    wmask starts_below = wf_lt(WIDE(nearest_values)(view->style.grid, point), level);
    StepRun run;
    for (wfloat t = rays->enter; mask_bits(wf_lt(t, rays->exit));) {
        WIDE(walk_voxels)(view, rays, t, rays->exit, &run);
        for (int i = 0; i < RUN; i++) {
            wmask crosses = (wf_lt(run.value[i], level) ^ starts_below) & wf_lt(run.t[i], run.t[i + 1]);
            hit = wf_select(crosses, wf_min(hit, run.t[i]), hit);
        }
        wmask goes_on = wf_eq(hit, wf(INFINITY));
        t = skip_empty_space(view, rays, wf_select(goes_on, run.t[RUN], rays->exit), rays->exit, goes_on);
    }
    return hit;
}
