// Resolves with a low-pass filter that reaches into the neighboring pixels' samples. Past the edge of the
// picture, the last pixel repeats.
#include "image/pixels_wide.h"
#include "target/target.h"
#include "target/tile_wide.h"

#include <math.h>

#define STRIP 16 // rows at a time, to stay in the cache
#define SPAN (TILE_SIZE + 2 * MAX_LANES)
#define GAUSSIAN_SIGMA 0.5f

// The weights of a sample at `position` in the pixel before, this one and the next.
static void find_weights(ResolveFilter filter, int position, float weights[3]) {
    for (int k = 0; k < 3; k++) {
        float distance = fabsf((float)(k - 1) + (float)(position - 8) / 16),
              sigmas = distance / GAUSSIAN_SIGMA;
        weights[k] = filter == RESOLVE_TENT ? fmaxf(1 - distance, 0) : expf(-sigmas * sigmas / 2);
    }
}

// Replaces the pixels of split blocks, from x rightwards, with one of their samples. x starts a block.
INLINE void take_samples(const Surface *surface, int sample, int x, int y, int words, wfloat values[4]) {
    PixelPlace place = surface_place(surface, x, y);
    unsigned lanes = 0;
    UNROLL for (int k = 0; k < LANES / 4; k++) {
        lanes |= surface->tiles[place.tile].split[place.block + k] ? 15u << 4 * k : 0;
    }
    const uint32_t *store = surface->sample_colors + surface_plane(surface, place.tile, 0) * (size_t)words;
    UNROLL for (int k = 0; lanes && k < words; k++) {
        wfloat own = load_tile_row(plane_part(store, sample * words + k, 0), surface->samples * words,
                                   x % TILE_SIZE, y % TILE_SIZE);
        values[k] = wf_select(mask_from_bits(lanes), own, values[k]);
    }
}

// One sample of a row's pixels, premultiplied. Pixel x0 goes to line[k][LANES], and one more lies on each
// side.
INLINE void read_line(const Surface *surface, int sample, int x0, int x1, int y, int words,
                      float line[4][SPAN]) {
    for (int x = MAX(x0 - LANES, 0); x < MIN(x1 + 1, surface->width); x += LANES) {
        wfloat rgba[4];
        load_pixels(image_pixel(surface->color, x, y), rgba, words, surface->width - x);
        if (surface->sample_colors)
            take_samples(surface, sample, x, y, words, rgba);
        if (words == 1)
            color_unpack(surface->color->format, (wint)rgba[0], rgba);
        color_premultiply(rgba);
        UNROLL for (int k = 0; k < 4; k++) {
            wf_store(line[k] + LANES + x - x0, rgba[k]);
        }
    }
    for (int k = 0; k < 4; k++) {
        if (x0 == 0)
            line[k][LANES - 1] = line[k][LANES];
        if (x1 == surface->width)
            line[k][LANES + x1 - x0] = line[k][LANES + x1 - x0 - 1];
    }
}

// Row k of the sums is row k - 2 of the strip, so that every line has three rows to add to.
typedef float Sums[STRIP + 4][4][TILE_SIZE];

INLINE void add_sample(const Target *target, int sample, Rect strip, int words, Sums sums, float *total) {
    const Surface *surface = &target->surface;
    float across[3], down[3];
    _Alignas(ALIGNMENT) float line[4][SPAN] = {0};
    find_weights(target->filter, sample_positions(surface->samples)[sample].x, across);
    find_weights(target->filter, sample_positions(surface->samples)[sample].y, down);
    *total += (across[0] + across[1] + across[2]) * (down[0] + down[1] + down[2]);
    for (int y = strip.y0 - 1; y <= strip.y1; y++) {
        read_line(surface, sample, strip.x0, strip.x1, CLAMP(y, 0, surface->height - 1), words, line);
        for (int at = 0; at < 4 * TILE_SIZE; at += LANES) {
            const float *from = line[at / TILE_SIZE] + LANES + at % TILE_SIZE;
            wfloat value =
                across[0] * wf_load(from - 1) + across[1] * wf_load(from) + across[2] * wf_load(from + 1);
            UNROLL for (int k = 0; k < 3; k++) {
                float *sum = sums[y - strip.y0 + 3 - k][at / TILE_SIZE] + at % TILE_SIZE;
                wf_store(sum, wf_fma(value, wf(down[k]), wf_load(sum)));
            }
        }
    }
}

INLINE void filter_strip(const Target *target, Rect strip, int words) {
    _Alignas(ALIGNMENT) Sums sums = {0};
    float total = 0;
    for (int sample = 0; sample < target->surface.samples; sample++)
        add_sample(target, sample, strip, words, sums, &total);
    for (int y = strip.y0; y < strip.y1; y++) {
        for (int x = strip.x0; x < strip.x1; x += LANES) {
            wfloat rgba[4];
            UNROLL for (int k = 0; k < 4; k++) {
                rgba[k] = wf_load(sums[y - strip.y0 + 2][k] + (x - strip.x0)) / total;
            }
            color_unpremultiply(rgba);
            if (words == 1)
                rgba[0] = (wfloat)color_pack(target->image->format, rgba);
            store_pixels(image_pixel(target->image, x, y), rgba, words, strip.x1 - x);
        }
    }
}

void WIDE(filter_tile)(const Target *target, Rect pixels) {
    for (int y = pixels.y0; y < pixels.y1; y += STRIP) {
        Rect strip = {pixels.x0, y, pixels.x1, MIN(y + STRIP, pixels.y1)};
        if (format_words(target->image->format) == 4)
            filter_strip(target, strip, 4);
        else
            filter_strip(target, strip, 1);
    }
}
