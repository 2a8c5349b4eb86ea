// Emission and absorption, front to back. The value is taken to be linear along a step, and the transfer is
// integrated over it (Engel, Kraus and Ertl's pre-integration), here in closed form and without a table.
#include "volume/absorb_wide.h"
#include "volume/march_wide.h"
#include "volume/nearest_wide.h"
#include "volume/sample_wide.h"
#include "volume/skip_wide.h"

// Behind this transmittance, steps keep the light of the last one before, and need not be divided.
#define FAINT (1.0F / 32)

// A step is thick if transmittance * optical depth^2 is above this: the order of its colors then shows.
#define THICK 0.1F
#define MOST_THIN_DEPTH 1e6F // whose fourth power is still a float

// The values that a step passes through.
typedef struct {
    wfloat low, high;
    wfloat length_per_value; // in the units of extinction
} Span;

typedef struct {
    const TransferPiece *first, *end;
} Pieces;

// A ray's progress.
typedef struct {
    wfloat color[4]; // premultiplied
    wfloat light;
    wmask is_in_the_clear; // its last step absorbed nothing
} Progress;

// The pieces that a run's values touch, in any lane that moves.
INLINE Pieces touched_pieces(const Transfer *transfer, const StepRun *run) {
    wfloat low = run->value[0], high = low;
    UNROLL for (int i = 1; i <= RUN; i++) {
        low = wf_min(low, run->value[i]);
        high = wf_max(high, run->value[i]);
    }
    high = TRANSFER_ABOVE(transfer, high, wf_abs(high));
    wmask moves = wf_lt(run->t[0], run->t[RUN]);
    Pieces pieces = {transfer->pieces, transfer->pieces + transfer->piece_count};
    while (pieces.first < pieces.end && !mask_bits(moves & wf_lt(low, wf(pieces.first->to))))
        pieces.first++;
    while (pieces.first < pieces.end && !mask_bits(moves & wf_lt(wf(pieces.end[-1].from), high)))
        pieces.end--;
    return pieces;
}

INLINE void span_step(const Transfer *transfer, const Rays *rays, const StepRun *run, int i, Span *span) {
    wfloat low = wf_min(run->value[i], run->value[i + 1]), high = wf_max(run->value[i], run->value[i + 1]);
    high = wf_max(high, TRANSFER_ABOVE(transfer, low, wf_abs(low)));
    span->low = low;
    span->high = high;
    span->length_per_value = (run->t[i + 1] - run->t[i]) * rays->step / (high - low);
}

// The part of a span that lies in a piece: its length, and its start and width as shares of the piece.
INLINE wfloat overlap(const TransferPiece *piece, const Span *span, wfloat *start, wfloat *width) {
    wfloat low = wf_clamp(span->low, wf(piece->from), wf(piece->to));
    wfloat values = wf_clamp(span->high, wf(piece->from), wf(piece->to)) - low;
    *start = (low - piece->from) * piece->inverse_width;
    *width = values * piece->inverse_width;
    return values * span->length_per_value;
}

INLINE wfloat channel_at(const TransferPiece *piece, int channel, wfloat position) {
    return wf_fma(position, wf(piece->change[channel]), wf(piece->start[channel]));
}

// Adds a piece's share of the integrals, over each step, of the extinction times r, g and b, and of itself.
INLINE void integrate(const TransferPiece *restrict piece, const Span spans[RUN], wfloat sums[RUN][4],
                      bool is_first) {
    wfloat bend = wf(piece->change[EXTINCTION] * (1.0F / 12));
    for (int i = 0; i < RUN; i++) {
        wfloat start, width, length = overlap(piece, &spans[i], &start, &width);
        wfloat middle = wf_fma(width, wf(0.5F), start);
        wfloat depth = length * channel_at(piece, EXTINCTION, middle);
        wfloat moment = wf_fma(depth, middle, length * width * (width * bend));
        sums[i][EXTINCTION] = is_first ? depth : sums[i][EXTINCTION] + depth;
        UNROLL for (int c = 0; c < 3; c++) {
            wfloat sum = is_first ? depth * piece->start[c] : wf_fma(depth, wf(piece->start[c]), sums[i][c]);
            sums[i][c] = wf_fma(moment, wf(piece->change[c]), sum);
        }
    }
}

// Lays a step's pieces over each other in the order that the ray meets them. Each has the color at the mean
// optical depth of the light that it absorbs. Sets `color`, which is premultiplied, and gives the share of
// the step at which light is absorbed on average.
static wfloat absorb_in_order(Pieces pieces, const Span *span, wmask rises, wfloat color[4]) {
    wfloat sums[4] = {0}, alpha = wf(0);
    for (const TransferPiece *piece = pieces.first; piece < pieces.end; piece++) {
        wfloat start, width, length = overlap(piece, span, &start, &width);
        if (!mask_bits(wf_lt(wf(0), length)))
            continue;
        wfloat entry = wf_select(rises, start, start + width), change = wf_select(rises, width, -width);
        wfloat first = channel_at(piece, EXTINCTION, entry),
               last = channel_at(piece, EXTINCTION, entry + change);
        wfloat depth = wf_max(length * 0.5F * (first + last), wf(0));

        wfloat grown = exp_minus_one(depth);
        wfloat own_alpha = grown / (grown + 1);
        wfloat share = wf_select(wf_lt(depth, wf(0.1F)), 0.5F - depth * (1.0F / 12), 1 / depth - 1 / grown);
        share = wf_select(wf_lt(depth, wf(MOST_DEPTH)), share, 1 / depth);
        wfloat there = wf_sqrt(wf_max(first * first + share * (last * last - first * first), wf(0)));
        wfloat along = wf_clamp(share * (first + last) / (first + there), wf(0), wf(1));

        wfloat own = wf_select(rises, own_alpha * (1 - alpha), own_alpha);
        wfloat others = wf_select(rises, wf(1), 1 - own_alpha);
        UNROLL for (int c = 0; c < 3; c++) {
            sums[c] = sums[c] * others + own * channel_at(piece, c, entry + along * change);
        }
        wfloat low = wf_max(span->low, wf(piece->from)), high = wf_min(span->high, wf(piece->to));
        sums[3] = sums[3] * others + own * (low + (high - low) * wf_select(rises, along, 1 - along));
        alpha = alpha * others + own;
    }
    UNROLL for (int c = 0; c < 4; c++) {
        color[c] = c < 3 ? sums[c] : alpha;
    }
    wfloat along = wf_clamp((sums[3] / alpha - span->low) / (span->high - span->low), wf(0), wf(1));
    return wf_select(rises, along, 1 - along);
}

// The opacity of a thin step over its optical depth. Times its sums, that is its premultiplied color.
INLINE wfloat thin_weight(wfloat depth) {
    wfloat grown = growth(depth);
    return grown / wf_fma(depth, grown, wf(1));
}

// Adds `color` times `weight`.
INLINE void add_behind(wfloat total[4], const wfloat color[4], wfloat weight, wfloat light) {
    weight *= 1 - total[3];
    UNROLL for (int c = 0; c < 4; c++) {
        total[c] = wf_fma(color[c], c < 3 ? weight * light : weight, total[c]);
    }
}

INLINE wmask is_thick(wfloat depth, wfloat transmittance) {
    return wf_lt(wf(THICK), transmittance * depth * depth) | wf_lt(wf(MOST_THIN_DEPTH), depth);
}

// For a step that may be thick, or is lit. A thick one's sums give way to its color.
INLINE void add_step(const VolumeView *view, const Rays *rays, const StepRun *run, int i, Pieces *pieces,
                     wfloat sums[4], Progress *progress) {
    wfloat weight = thin_weight(sums[EXTINCTION]), along = wf(0.5F), transmittance = 1 - progress->color[3];
    wmask thick = is_thick(sums[EXTINCTION], transmittance);
    if (mask_bits(thick)) {
        if (!pieces->first)
            *pieces = touched_pieces(view->style.transfer, run);
        Span span;
        wfloat ordered[4];
        span_step(view->style.transfer, rays, run, i, &span);
        wfloat where = absorb_in_order(*pieces, &span, wf_le(run->value[i], run->value[i + 1]), ordered);
        along = wf_select(thick, where, along);
        weight = wf_select(thick, wf(1), weight);
        UNROLL for (int c = 0; c < 4; c++) {
            sums[c] = wf_select(thick, ordered[c], sums[c]);
        }
    }
    wmask relights = wf_lt(wf(0), sums[3]) & wf_lt(wf(FAINT), transmittance);
    if (view->style.lit && mask_bits(relights)) {
        wfloat light = WIDE(light_at)(view, rays, run->t[i] + (run->t[i + 1] - run->t[i]) * along, relights);
        progress->light = wf_select(relights, light, progress->light);
    }
    add_behind(progress->color, sums, weight, progress->light);
}

// A step's mean is the difference of the table at its two ends, over their distance. The ends take turns to
// go to an even and to an odd node of their cell, so that distance is never 0.
INLINE void integrate_by_table(const TransferTable *table, const Rays *rays, const StepRun *run,
                               wfloat sums[RUN][4]) {
    wint nodes[RUN + 1], before[4];
    wint parity = wf_truncate(wf_floor(run->t[0])) & 1;
    UNROLL for (int i = 0; i <= RUN; i++) {
        wint cell = wf_truncate(wf_fma(run->value[i], wf(table->nodes_per_value), wf(table->first_node)));
        nodes[i] = cell + ((cell ^ parity ^ i) & 1);
    }
    wfloat unit = rays->step * table->unit;
    for (int i = 0; i <= RUN; i++) {
        wfloat here[4], scale = wf(0);
        wf_gather4(table->nodes, (const uint32_t *)&nodes[i], 4, here);
        if (i > 0)
            scale = (run->t[i] - run->t[i - 1]) * unit / wf_from_int(nodes[i] - nodes[i - 1]);
        UNROLL for (int c = 0; c < 4; c++) {
            if (i > 0)
                sums[i - 1][c] = wf_from_int((wint)here[c] - before[c]) * scale;
            before[c] = (wint)here[c];
        }
    }
}

// False, with no sums set, if the run meets nothing. `pieces` stay unset if they were not needed.
INLINE bool integrate_run(const VolumeView *view, const Rays *rays, const StepRun *run, Pieces *pieces,
                          wfloat sums[RUN][4]) {
    if (view->table) {
        integrate_by_table(view->table, rays, run, sums);
        return true;
    }
    *pieces = touched_pieces(view->style.transfer, run);
    if (pieces->first == pieces->end)
        return false;
    Span spans[RUN];
    for (int i = 0; i < RUN; i++)
        span_step(view->style.transfer, rays, run, i, &spans[i]);
    integrate(pieces->first, spans, sums, true);
    for (const TransferPiece *piece = pieces->first + 1; piece < pieces->end; piece++)
        integrate(piece, spans, sums, false);
    return true;
}

// Whether the rest of a run may have a step that is thick, or needs a new light.
INLINE bool needs_care(const VolumeView *view, wfloat deepest, wfloat transmittance) {
    return mask_bits(is_thick(deepest, transmittance)) ||
           (view->style.lit && mask_bits(wf_lt(wf(0), deepest) & wf_lt(wf(FAINT), transmittance)));
}

INLINE void add_run(const VolumeView *view, const Rays *rays, const StepRun *run, Progress *progress) {
    Pieces pieces = {0};
    wfloat sums[RUN][4];
    progress->is_in_the_clear = mask_from_bits(ALL_LANES);
    if (!integrate_run(view, rays, run, &pieces, sums))
        return;
    wfloat deepest = wf(0);
    UNROLL for (int i = 0; i < RUN; i++) {
        deepest = wf_max(sums[i][EXTINCTION], deepest);
    }
    progress->is_in_the_clear = wf_eq(sums[RUN - 1][EXTINCTION], wf(0));
    if (!mask_bits(wf_lt(wf(0), deepest)))
        return;
    int i = 0;
    for (; i < RUN && needs_care(view, deepest, 1 - progress->color[3]); i++)
        add_step(view, rays, run, i, &pieces, sums[i], progress);
    for (; i < RUN; i++)
        add_behind(progress->color, sums[i], thin_weight(sums[i][EXTINCTION]), progress->light);
}

static void composite_steps(const VolumeView *view, const Rays *rays, wfloat start, wfloat end,
                            wfloat color[4]) {
    Progress progress = {{color[0], color[1], color[2], color[3]}, wf(1), mask_from_bits(0)};
    StepRun run;
    begin_runs(&run);
    for (wfloat t = start;; t = run.t[RUN]) {
        t = wf_select(is_translucent(progress.color[3]), t, end);
        // While some lanes need their steps, the others take theirs for nothing.
        if (!mask_bits(wf_lt(t, end) & mask_not(progress.is_in_the_clear)))
            t = skip_empty_space(view, rays, t, end, progress.is_in_the_clear);
        if (!mask_bits(wf_lt(t, end)))
            break;
        wfloat stride = wf_select(wf_lt(progress.color[3], wf(1 - FAINT)), wf(1), wf(view->step_parts));
        sample_run(view, rays, t, end, stride, &run);
        add_run(view, rays, &run, &progress);
    }
    memcpy(color, progress.color, sizeof progress.color);
}

void WIDE(march_composite)(const VolumeView *view, const Rays *rays, wfloat start, wfloat end,
                           Material *material, wfloat color[4]) {
    if (view->style.is_nearest)
        WIDE(composite_voxels)(view, rays, start, end, material, color);
    else
        composite_steps(view, rays, start, end, color);
    finish_opaque(color, mask_from_bits(ALL_LANES));
}

void WIDE(absorb_steps)(const VolumeView *view, const Rays *rays, const wfloat t[RUN + 1],
                        Material materials[RUN + 1], wfloat sums[RUN][4]) {
    if (view->style.is_nearest) {
        WIDE(absorb_voxels)(view, rays, t, materials, sums);
        return;
    }
    StepRun run;
    for (int i = 0; i <= RUN; i++)
        run.t[i] = wf_clamp(t[i], t[0], t[RUN]);
    WIDE(sample_rays)(view, rays, run.t, RUN + 1, run.value);
    if (!integrate_run(view, rays, &run, &(Pieces){0}, sums))
        memset(sums, 0, sizeof(wfloat[RUN][4]));
    for (int i = 0; i < RUN && view->style.lit; i++) {
        wmask absorbs = wf_lt(wf(0), sums[i][EXTINCTION]);
        if (!mask_bits(absorbs))
            continue;
        wfloat light = WIDE(light_at)(view, rays, 0.5F * (t[i] + t[i + 1]), absorbs);
        UNROLL for (int c = 0; c < 3; c++) {
            sums[i][c] *= light;
        }
    }
}
