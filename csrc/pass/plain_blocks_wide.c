// Composites the blocks that have only one kind of thing in them.
#include "pass/light_wide.h"
#include "pass/media_wide.h"
#include "raster/layers_wide.h"

INLINE void lay_over_samples(Tile *tile, TilePart place, const wfloat light[4]) {
    bool splits = tile->state->split[place.block];
    for (int s = 0; s < (splits ? tile->samples : 1); s++)
        lay_over(tile, color_part(tile, place, s, splits), light, GLOW);
}

INLINE void composite_sheets(Canvas *canvas, TilePart place, const uint32_t *firsts, int count) {
    wfloat sums[4] = {0};
    for (int k = 0; k < count; k++) {
        wfloat rgba[4];
        uint32_t first = firsts[k] + (uint32_t)place.part * LANES;
        if (first % LANES == 0)
            load_color_vector(canvas->layers, first, rgba);
        else
            gather_colors(canvas->layers->colors, wi_lanes() + (int32_t)first, rgba);
        add_dimmed(rgba, sums[3], mask_from_bits(ALL_LANES), sums);
    }
    lay_over_samples(&canvas->tile, place, sums);
}

static void sum_rows(const Canvas *canvas, int count, wfloat light[4]) {
    wfloat sums[4] = {0};
    for (const Stacked *row = layers_rows(canvas), *end = row + count; row < end; row++) {
        wfloat rgba[4];
        gather_colors(canvas->layers->colors, row->fragment, rgba);
        add_dimmed(rgba, sums[3], wi_lt(wi(-1), row->depth), sums);
    }
    memcpy(light, sums, sizeof sums);
}

static void composite_stacks(Canvas *canvas, TilePart place) {
    Tile *tile = &canvas->tile;
    wfloat lights[MAX_SAMPLES][LIGHT_CHANNELS];
    unsigned apart = part_bits(canvas->layers->partial[place.block], place.part);
    int count = apart ? 0 : WIDE(layers_stack)(canvas, place.block, place.part, ALL_SAMPLES, &apart);
    if (!apart) {
        sum_rows(canvas, count, lights[0]);
        lay_over_samples(tile, place, lights[0]);
        return;
    }
    for (int s = 0; s < tile->samples; s++)
        sum_rows(canvas, WIDE(layers_stack)(canvas, place.block, place.part, s, NULL), lights[s]);
    write_lights(tile, place, lights, GLOW, false);
}

void WIDE(composite_layers)(Canvas *canvas, int block) {
    uint32_t firsts[MAX_SHEETS];
    int count = WIDE(layers_list_sheets)(canvas, block, firsts);
    for (int part = 0; part < PARTS; part++) {
        if (count)
            composite_sheets(canvas, (TilePart){block, part}, firsts, count);
        else
            composite_stacks(canvas, (TilePart){block, part});
    }
}

INLINE void fog_part(const Fog *fog, const DistanceMap *map, Tile *tile, TilePart place, wmask lanes,
                     int samples) {
    wint column = part_columns(tile, place), row = part_rows(tile, place);
    WideNdc places[MAX_SAMPLES];
    wfloat near_depths[MAX_SAMPLES], far_depths[MAX_SAMPLES], lights[MAX_SAMPLES][LIGHT_CHANNELS];
    wmask any = mask_from_bits(0);
    UNROLL for (int s = 0; s < samples; s++) {
        places[s] = map_place(map, column, row, sample_positions(samples)[s]);
        bound_fog(fog, places[s], &near_depths[s], &far_depths[s]);
        if (tile->state->has_depth)
            far_depths[s] = wf_max(wf_load(sample_part(tile, tile->depth, place, s)), far_depths[s]);
        any |= wf_lt(far_depths[s], near_depths[s]);
    }
    if (!mask_bits(any & lanes))
        return;
    UNROLL for (int s = 0; s < samples; s++) {
        wfloat length = map_z(map, places[s], far_depths[s]) - map_z(map, places[s], near_depths[s]);
        wfloat alpha = opacity(wf_max(length * fog_density(fog, places[s]), wf(0)));
        alpha = wf_select(lanes & wf_lt(far_depths[s], near_depths[s]), alpha, wf(0));
        UNROLL for (int c = 0; c < 4; c++) {
            lights[s][c] = c < 3 ? alpha * fog->color[c] : alpha;
        }
    }
    write_lights(tile, place, lights, GLOW, true);
}

void WIDE(composite_fog)(const Fog *fog, const DistanceMap *map, Tile *tile, int block, unsigned pixels) {
    for (int part = 0; part < PARTS; part++) {
        TilePart place = {block, part};
        WITH_SAMPLES(tile->samples, fog_part, fog, map, tile, place, mask_from_bits(part_bits(pixels, part)));
    }
}
