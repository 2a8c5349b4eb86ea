// Reads and writes a tile's planes. A plane is PARTS vectors.
#pragma once

#include "image/color_wide.h"
#include "target/tile.h"

#define PARTS ((int)PLANE_WORDS / LANES)

// Where the lanes of a part lie in their block.
INLINE wint part_x(int part) {
    return (wi_lanes() + part * LANES) & (BLOCK_SIZE - 1);
}

INLINE wint part_y(int part) {
    return (wi_lanes() + part * LANES) >> 2;
}

INLINE unsigned part_bits(unsigned pixels, int part) {
    return pixels >> part * LANES & ALL_LANES;
}

// The address of a part of the plane that lies `plane` planes from `start`.
INLINE uint32_t *plane_part(const void *start, int plane, int part) {
    return (uint32_t *)start + (size_t)plane * PLANE_WORDS + (size_t)part * LANES;
}

INLINE void store_where(void *to, wmask mask, wint value) {
    wi_store(to, wi_select(mask, value, wi_load(to)));
}

INLINE void fill_where(void *start, int plane, unsigned pixels, uint32_t word) {
    UNROLL for (int part = 0; part < PARTS; part++) {
        store_where(plane_part(start, plane, part), mask_from_bits(part_bits(pixels, part)),
                    wi((int32_t)word));
    }
}

// The four pixels from (x, y) on, in a store that has `planes` planes for each block.
INLINE float *tile_row(const void *store, int planes, int x, int y) {
    size_t row = (size_t)y / BLOCK_SIZE * BLOCKS_ACROSS * PLANE_WORDS * (size_t)planes +
                 (size_t)y % BLOCK_SIZE * BLOCK_SIZE;
    return (float *)store + row + (size_t)x * BLOCK_SIZE * (size_t)planes;
}

// LANES pixels from there.
INLINE wfloat load_tile_row(const void *store, int planes, int x, int y) {
    const float *quads[LANES / 4];
    UNROLL for (size_t k = 0; k < LANES / 4; k++) {
        quads[k] = tile_row(store, planes, x, y) + k * PLANE_WORDS * (size_t)planes;
    }
    return wf_load_quads(quads);
}

// The open pixels, from the tile's top left. They start at a whole vector, and end at one or with the tile.
INLINE Rect open_pixels(const Tile *tile) {
    Rect open = tile->open;
    return (Rect){open.x0 * BLOCK_SIZE, open.y0 * BLOCK_SIZE,
                  MIN(open.x1 * BLOCK_SIZE, tile->rect.x1 - tile->rect.x0),
                  MIN(open.y1 * BLOCK_SIZE, tile->rect.y1 - tile->rect.y0)};
}

// These move a vector of pixels, or the first `count`, of an image that has `words` words a pixel.
INLINE void load_pixels(const uint32_t *from, wfloat *values, int words, int count) {
    uint32_t spare[4 * LANES], pixels[LANES];
    if (count < LANES) {
        memset(spare, 0, (size_t)words * LANES * 4);
        from = memcpy(spare, from, (size_t)count * (size_t)words * 4);
    }
    wi_store(pixels, wi_lanes());
    if (words == 4)
        wf_gather4(from, pixels, 4, values);
    else
        values[0] = wf_load(from);
}

INLINE void store_pixels(uint32_t *to, const wfloat *values, int words, int count) {
    uint32_t spare[4 * LANES], *whole = count >= LANES ? to : spare;
    if (words == 4)
        wf_scatter4(whole, 4, values);
    else
        wf_store(whole, values[0]);
    if (count < LANES)
        memcpy(to, spare, (size_t)count * (size_t)words * 4);
}

// Between linear colors and a part of the planes of one color, `words` of them.
INLINE void load_colors(const uint32_t *from, ImageFormat format, int words, wfloat rgba[4]) {
    if (words == 1) {
        color_unpack(format, wi_load(from), rgba);
        return;
    }
    UNROLL for (int k = 0; k < 4; k++) {
        rgba[k] = wf_load(plane_part(from, k, 0));
    }
}

INLINE void store_colors(uint32_t *to, ImageFormat format, int words, wmask mask, const wfloat rgba[4]) {
    if (words == 1)
        store_where(to, mask, color_pack(format, rgba));
    UNROLL for (int k = 0; words == 4 && k < 4; k++) {
        store_where(plane_part(to, k, 0), mask, (wint)rgba[k]);
    }
}

// Puts one color over another. Both have straight alpha.
INLINE void blend_over(const wfloat rgba[4], wfloat under[4]) {
    wfloat alpha = wf_clamp(rgba[3], wf(0), wf(1)), total = wf_fma(under[3], 1 - alpha, alpha);
    wmask shows = wf_lt(wf(0), alpha);
    wfloat share = alpha / total;
    UNROLL for (int k = 0; k < 3; k++) {
        under[k] = wf_select(shows, wf_fma(rgba[k], share, under[k] * (1 - share)), under[k]);
    }
    under[3] = total;
}

// The light that a tint lets through of one channel of a straight color, which stands on white.
INLINE wfloat seen_through_tint(const wfloat under[4], int channel, wfloat tint) {
    wfloat on_white = wf_fma(under[channel] - 1, wf_min(under[3], wf(1)), wf(1));
    return wf_select(wf_lt(wf(0), tint), on_white * tint, wf(0));
}

// The lanes in which all of a split block's samples have one color. `first` is a part of its first plane.
INLINE wmask samples_agree(const uint32_t *first, int samples, int words) {
    wint differences = {0};
    UNROLL for (int k = words; k < samples * words; k++) {
        differences |= wi_load(plane_part(first, k, 0)) ^ wi_load(plane_part(first, k % words, 0));
    }
    return wi_eq(differences, wi(0));
}

// Gives each of a block's samples its own color, if it has none yet. Returns the first sample's planes.
INLINE uint32_t *split_block(Tile *tile, int block, int samples, int words) {
    uint32_t *planes = plane_part(tile->sample_colors, block * samples * words, 0);
    if (!tile->state->split[block]) {
        tile->state->split[block] = true;
        for (int sample = 0; sample < samples; sample++)
            memcpy(plane_part(planes, sample * words, 0), plane_part(tile->colors, block * words, 0),
                   (size_t)words * PLANE_WORDS * 4);
    }
    return planes;
}

// Calls function(arguments..., samples) with a constant for the number of samples.
#define WITH_SAMPLES(samples, function, ...)                                                                 \
    ((samples) == 1   ? function(__VA_ARGS__, 1)                                                             \
     : (samples) == 4 ? function(__VA_ARGS__, 4)                                                             \
     : (samples) == 2 ? function(__VA_ARGS__, 2)                                                             \
                      : function(__VA_ARGS__, 8))
