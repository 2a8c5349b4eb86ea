// Sums the light that reaches the eye from front to back, and lays it over a tile.
#pragma once

#include "pass/media.h"
#include "pass/place_wide.h"

// In a medium, the samples of nearly every pixel differ a little. Where it is by no more than this they take
// their mean, so that their block need not split.
#define ALIKE_IN_MEDIA (1.0F / 32)

// Light is premultiplied RGBA, then the same of the fragments that are added, then the tint of all that
// hides. A pass uses only as many of these channels as it needs.
enum { GLOW = 4, TINT = 8, LIGHT_CHANNELS = 11 };

// Adds `rgba` to `sums`, dimmed by the opacity before it.
INLINE void add_dimmed(const wfloat rgba[4], wfloat before, wmask lanes, wfloat sums[4]) {
    wfloat through = 1 - before;
    lanes &= wf_lt(wf(0), through);
    UNROLL for (int c = 0; c < 4; c++) {
        sums[c] = wf_select(lanes, wf_fma(rgba[c], through, sums[c]), sums[c]);
    }
}

// Adds what a tint lets through of `rgb`.
INLINE void add_tinted(const wfloat rgb[3], const wfloat tint[3], wmask lanes, wfloat sums[3]) {
    UNROLL for (int c = 0; c < 3; c++) {
        sums[c] = wf_select(lanes & wf_lt(wf(0), tint[c]), wf_fma(rgb[c], tint[c], sums[c]), sums[c]);
    }
}

// Adds a color that hides, and has a tint of its own, behind all of `light`.
INLINE void add_behind(const wfloat rgba[4], const wfloat tint[3], wmask lanes, wfloat *light, int channels) {
    if (channels > TINT) {
        add_tinted(rgba, light + TINT, lanes, light);
        UNROLL for (int c = 0; c < 3; c++) {
            wfloat both = light[TINT + c] * (1 - rgba[3] + tint[c]) + (1 - light[3]) * tint[c];
            light[TINT + c] = wf_select(lanes, both, light[TINT + c]);
        }
    }
    add_dimmed(rgba, light[3], lanes, light);
}

// `light` is premultiplied, and the target's alpha is straight.
INLINE void lay_over(const Tile *tile, uint32_t *to, const wfloat *light, int channels) {
    wmask shows = wf_lt(wf(1e-30F), light[3]), glows = mask_from_bits(0);
    if (channels > GLOW)
        glows = wf_lt(wf(0), light[GLOW + 3]);
    if (!mask_bits(shows | glows))
        return;
    wfloat under[4];
    load_colors(to, tile->format, tile->color_words, under);
    wfloat alpha = wf_min(light[3], wf(1)), through = under[3] * (1 - alpha), total = alpha + through;
    wfloat scale = 1 / total;
    UNROLL for (int c = 0; c < 4; c++) {
        wfloat own =
            c < 3 && channels > TINT ? light[c] + seen_through_tint(under, c, light[TINT + c]) : light[c];
        wfloat over = c < 3 ? wf_fma(under[c], through, own) * scale : total;
        under[c] = channels > GLOW ? wf_select(shows, over, under[c]) + light[GLOW + c] : over;
    }
    store_colors(to, tile->format, tile->color_words, shows | glows, under);
}

// The lanes whose samples all have one color.
INLINE wmask find_plain_lanes(Tile *tile, TilePart place) {
    if (!tile->state->split[place.block])
        return mask_from_bits(ALL_LANES);
    return samples_agree(color_part(tile, place, 0, true), tile->samples, tile->color_words);
}

// Over one color, the mean of the samples' light resolves to the same as each sample's own. Returns whether
// any lane's samples still differ.
INLINE bool average_alike(Tile *tile, TilePart place, wfloat lights[][LIGHT_CHANNELS], int channels,
                          float alike) {
    wfloat means[LIGHT_CHANNELS], spread = wf(0);
    UNROLL for (int c = 0; c < channels; c++) {
        wfloat sum = wf(0);
        for (int s = 1; s < tile->samples; s++) {
            sum += lights[s][c] - lights[0][c];
            spread = wf_max(wf_abs(lights[s][c] - lights[0][c]), spread);
        }
        means[c] = lights[0][c] + sum * (1.0F / (float)tile->samples);
    }
    wmask is_alike = wf_le(spread, wf(alike)) & find_plain_lanes(tile, place);
    for (int s = 0; s < tile->samples; s++)
        UNROLL for (int c = 0; c < channels; c++) {
            lights[s][c] = wf_select(is_alike, means[c], lights[s][c]);
        }
    return mask_bits(is_alike) != ALL_LANES;
}

INLINE void write_lights(Tile *tile, TilePart place, wfloat lights[][LIGHT_CHANNELS], int channels,
                         bool has_media) {
    float alike = has_media ? ALIKE_IN_MEDIA : 0;
    bool splits = tile->samples > 1 &&
                  (average_alike(tile, place, lights, channels, alike) || tile->state->split[place.block]);
    for (int s = 0; s < (splits ? tile->samples : 1); s++)
        lay_over(tile, color_part(tile, place, s, splits), lights[s], channels);
}

// Short ways for the two usual kinds of block: one with only fragments that hide, and one with only a uniform
// medium.
void WIDE(composite_layers)(Canvas *canvas, int block);
void WIDE(composite_fog)(const Fog *fog, const DistanceMap *map, Tile *tile, int block, unsigned pixels);
