#include "pass/media_wide.h"

// Beyond this transmittance * optical depth^2, the order of a step's colors shows.
#define THICK_STEP 0.05F

static void cross_fog(const Fog *fog, const DistanceMap *map, WideNdc place, wmask lanes, MediumRays *out) {
    wfloat near_depth, far_depth;
    bound_fog(fog, place, &near_depth, &far_depth);
    wfloat enter = map_z(map, place, near_depth), exit = map_z(map, place, far_depth);
    lanes &= wf_lt(far_depth, near_depth) & wf_lt(enter, exit);
    out->rays.enter = wf_select(lanes, enter, wf(0));
    out->rays.exit = wf_select(lanes, wf_min(exit, wf(1e30F)), wf(0));
    out->z_at_zero = wf(0), out->z_per_step = wf(1);
    out->density = fog_density(fog, place);
}

wmask WIDE(cross_medium)(const Medium *medium, const DistanceMap *map, const Tile *tile, TilePart place,
                         SamplePosition position, wmask lanes, MediumRays *out) {
    out->medium = medium;
    if (medium->kind == MEDIUM_UNIFORM) {
        cross_fog(&medium->fog, map,
                  map_place(map, part_columns(tile, place), part_rows(tile, place), position), lanes, out);
    } else {
        cast_rays(&medium->view, tile, place, position, lanes, &out->rays);
        out->z_at_zero = dot_row(medium->axis, out->rays.origin) + medium->axis[3];
        out->z_per_step = wf_max(dot_row(medium->axis, out->rays.direction), wf(1e-30F));
    }
    return has_length(&out->rays);
}

// `sums` are the integrals of extinction times r, g and b, and of extinction.
INLINE void absorb(const wfloat sums[4], wmask lanes, wfloat color[4]) {
    wfloat depth = sums[EXTINCTION], alpha = opacity(depth) * (1 - color[3]), weight = alpha / depth;
    lanes &= wf_lt(wf(1e-30F), depth);
    UNROLL for (int c = 0; c < 4; c++) {
        color[c] = wf_select(lanes, c < 3 ? wf_fma(sums[c], weight, color[c]) : color[c] + alpha, color[c]);
    }
}

INLINE void add_fog(const MediumRays *crossing, wfloat length, wfloat sums[4]) {
    wfloat depth = wf_min(length * crossing->density, wf(1e30F));
    UNROLL for (int c = 0; c < 4; c++) {
        sums[c] += c < 3 ? depth * crossing->medium->fog.color[c] : depth;
    }
}

// A stretch of the rays, from the nearest place that any medium has left, in which the same media are met.
typedef struct {
    wfloat joined_z; // a medium that starts by here is among them
    wfloat length;   // in z
    wfloat step;     // the shortest of their grids', or infinite
    wmask is_alone;  // there is just one, and it is a grid
} Stretch;

INLINE wmask is_left(const MediumRays *crossing) {
    return wf_lt(crossing->t, crossing->end);
}

INLINE wmask is_in_stretch(const MediumRays *crossing, const Stretch *stretch) {
    return is_left(crossing) & wf_le(crossing_z(crossing, crossing->t), stretch->joined_z);
}

INLINE wfloat length_left(const MediumRays *crossing) {
    return (crossing->end - crossing->t) * crossing->z_per_step;
}

// Places closer than rounding count as one, so that every stretch moves its rays on.
static Stretch find_stretch(const MediumRays *crossings, int count) {
    wfloat first = wf(INFINITY), rounding = wf(0);
    for (const MediumRays *c = crossings; c < crossings + count; c++) {
        first = wf_select(is_left(c), wf_min(crossing_z(c, c->t), first), first);
        wfloat size = wf_abs(c->z_at_zero) + wf_abs(c->t * c->z_per_step);
        rounding = wf_select(is_left(c), wf_max(size, rounding), rounding);
    }
    Stretch stretch = {first + (rounding * 0x1p-21F + 1e-30F), wf(INFINITY), .step = wf(INFINITY)};
    wint met = wi(0);
    for (const MediumRays *c = crossings; c < crossings + count; c++) {
        wmask is_met = is_in_stretch(c, &stretch);
        wfloat length = wf_select(is_met, length_left(c), crossing_z(c, c->t) - first);
        stretch.length = wf_select(is_left(c), wf_min(length, stretch.length), stretch.length);
        if (c->medium->kind == MEDIUM_GRID)
            stretch.step = wf_select(is_met, wf_min(c->z_per_step, stretch.step), stretch.step);
        met += wi_select(is_met, wi(1), wi(0));
    }
    stretch.is_alone = wi_eq(met, wi(1)) & wf_lt(stretch.step, wf(INFINITY));
    return stretch;
}

// Where a medium's rays are after `length` of a stretch.
INLINE wfloat moved_by(const MediumRays *crossing, wmask lanes, wfloat length) {
    wfloat t = wf_select(wf_lt(length, length_left(crossing)),
                         wf_min(crossing->t + length / crossing->z_per_step, crossing->end), crossing->end);
    return wf_select(lanes, t, crossing->t);
}

INLINE wmask is_thick_step(wfloat depth, wfloat alpha) {
    return wf_lt(wf(THICK_STEP), (1 - alpha) * depth * depth);
}

// Takes up to MIX_STEPS steps of the stretch, and returns their length. A lane stops before a thick step, and
// becomes `fine`: its runs then divide one step, until such a step is thin again.
static wfloat mix_steps(MediumRays *crossings, int count, const Stretch *stretch, wmask lanes, wmask *fine,
                        wfloat color[4]) {
    wmask has_grid = lanes & wf_lt(stretch->step, wf(INFINITY));
    const int steps = mask_bits(has_grid) ? MIX_STEPS : 1;
    wfloat step = wf_select(*fine, stretch->step * (1.0F / MIX_STEPS), stretch->step);
    wfloat ends[MIX_STEPS + 1] = {0}, sums[MIX_STEPS][4] = {0};
    for (int i = 1; i <= steps; i++)
        ends[i] = wf_min(step * (float)i, stretch->length);
    for (MediumRays *c = crossings; c < crossings + count; c++) {
        wmask is_met = lanes & is_in_stretch(c, stretch);
        if (!mask_bits(is_met))
            continue;
        if (c->medium->kind == MEDIUM_UNIFORM) {
            for (int i = 0; i < steps; i++)
                add_fog(c, wf_select(is_met, ends[i + 1] - ends[i], wf(0)), sums[i]);
            continue;
        }
        wfloat t[MIX_STEPS + 1], own[MIX_STEPS][4];
        for (int i = 0; i <= MIX_STEPS; i++)
            t[i] = moved_by(c, is_met, ends[i]);
        WIDE(absorb_steps)(&c->medium->view, &c->rays, t, c->materials, own);
        for (int i = 0; i < MIX_STEPS * 4; i++)
            sums[i / 4][i % 4] += wf_select(is_met, own[i / 4][i % 4], wf(0));
    }
    wmask may_divide = has_grid & mask_not(*fine), goes_on = lanes, taken[MIX_STEPS];
    wfloat length = wf(0), total = wf(0);
    for (int i = 0; i < steps; i++) {
        wfloat depth = sums[i][EXTINCTION];
        goes_on &= mask_not(may_divide & is_thick_step(depth, color[3]));
        total += depth;
        absorb(sums[i], goes_on, color);
        length = wf_select(goes_on, ends[i + 1], length);
        taken[i] = goes_on;
    }
    for (MediumRays *c = crossings; c < crossings + count; c++) {
        wmask is_met =
            carries_light(&c->medium->view) ? lanes & is_in_stretch(c, stretch) : mask_from_bits(0);
        for (int i = 0; i < steps && mask_bits(is_met); i++)
            set_material(c->materials, is_met & taken[i], &c->materials[i + 1]);
    }
    *fine = lanes & (mask_not(goes_on) | (*fine & is_thick_step(total, color[3])));
    return length;
}

// Leaves alone the colors of the rays that do not move.
INLINE void march_grid(MediumRays *crossing, wfloat start, wfloat end, wfloat color[4]) {
    wmask moves = wf_lt(start, end);
    if (!mask_bits(moves))
        return;
    wfloat marched[4] = {color[0], color[1], color[2], color[3]};
    WIDE(march_composite)(&crossing->medium->view, &crossing->rays, start, end, crossing->materials, marched);
    UNROLL for (int c = 0; c < 4; c++) {
        color[c] = wf_select(moves, marched[c], color[c]);
    }
}

// Skipping makes a grid start again only where it holds something, so that the others can go on alone.
static void skip_clear_space(MediumRays *crossing, wmask lanes) {
    if (crossing->medium->kind != MEDIUM_GRID || !mask_bits(lanes & is_left(crossing)))
        return;
    wfloat t = WIDE(skip_clear)(&crossing->medium->view, &crossing->rays, crossing->t,
                                wf_select(lanes, crossing->end, crossing->t));
    Material none = no_material();
    set_material(crossing->materials, wf_lt(crossing->t, t), &none);
    crossing->t = t;
}

static void mix_media(MediumRays *crossings, int count, wfloat color[4]) {
    for (MediumRays *c = crossings; c < crossings + count; c++)
        skip_clear_space(c, mask_from_bits(ALL_LANES));
    for (wmask fine = mask_from_bits(0);;) {
        Stretch stretch = find_stretch(crossings, count);
        wmask lanes = wf_lt(stretch.length, wf(INFINITY)) & wf_lt(color[3], wf(1));
        if (!mask_bits(lanes))
            return;
        wmask mixes = lanes & mask_not(stretch.is_alone);
        wfloat length = stretch.length;
        fine &= mixes;
        if (mask_bits(mixes)) {
            length = wf_select(mixes, mix_steps(crossings, count, &stretch, mixes, &fine, color), length);
            finish_opaque(color, mixes & wf_lt(stretch.step, wf(INFINITY)));
        }
        for (MediumRays *c = crossings; c < crossings + count; c++) {
            wmask is_met = lanes & is_in_stretch(c, &stretch);
            if (!mask_bits(is_met))
                continue;
            wfloat t = moved_by(c, is_met, length);
            march_grid(c, c->t, wf_select(stretch.is_alone, t, c->t), color);
            c->t = t;
            skip_clear_space(c, is_met & mask_not(fine));
        }
    }
}

void WIDE(march_media)(MediumRays *crossings, int count, wfloat from, wfloat to, wfloat color[4]) {
    for (MediumRays *c = crossings; c < crossings + count; c++) {
        c->t = crossing_at(c, from), c->end = wf_max(crossing_at(c, to), c->t);
        c->materials[0] = no_material();
    }
    if (count > 1) {
        mix_media(crossings, count, color);
    } else if (count == 1 && crossings->medium->kind == MEDIUM_GRID) {
        march_grid(crossings, crossings->t, crossings->end, color);
    } else if (count == 1) {
        wfloat sums[4] = {0};
        add_fog(crossings, crossings->end - crossings->t, sums);
        absorb(sums, mask_from_bits(ALL_LANES), color);
    }
}
