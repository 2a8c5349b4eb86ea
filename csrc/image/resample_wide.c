// Runs a separable filter. A filtered row is a list of vectors: red, green, blue and alpha for each LANES
// pixels.
#include "image/pixels_wide.h"
#include "image/resample.h"

#include <float.h>

// Gives four floats for each pixel. Infinities become finite, as a weight of 0 must cancel them.
static void read_row(const Image *image, int y, float *row) {
    for (int x = 0; x < image->width; x += LANES) {
        wfloat rgba[4];
        pixels_load(image, x, y, rgba);
        color_premultiply(rgba);
        if (!format_is_bytes(image->format)) {
            UNROLL for (int k = 0; k < 4; k++) {
                rgba[k] = wf_min(wf(FLT_MAX), wf_max(wf(-FLT_MAX), rgba[k]));
            }
        }
        wf_scatter4(row + 4 * (size_t)x, 4, rgba);
    }
}

// The sums are laid out as wf_gather4 loads pixels, so that one transpose serves all the taps.
static void filter_across(const FilterAxis *axis, const float *row, wfloat *filtered) {
    const size_t taps = (size_t)axis->taps, stride = axis->stride;
    for (int x = 0; x < axis->size; x += LANES, filtered += 4) {
        const uint32_t *first = axis->first + x;
        wfloat sums[4] = {0};
        for (size_t tap = 0; tap < taps; tap++) {
            wint weights = wi_load(axis->weights + tap * stride + x);
            UNROLL for (int k = 0; k < 4; k++) {
                wfloat pixels = wf_gather_quads(row + 4 * tap, first, 4, k);
                sums[k] = wf_fma(pixels, (wfloat)wi_spread_in_quads(weights, k), sums[k]);
            }
        }
        wf_transpose_quads(sums);
        memcpy(filtered, sums, sizeof sums);
    }
}

static void write_row(const Image *image, int y, const wfloat *sums) {
    const size_t pixel_bytes = 4 * (size_t)format_words(image->format);
    for (int x = 0; x < image->width; x += LANES, sums += 4) {
        wfloat rgba[4] = {sums[0], sums[1], sums[2], sums[3]}, last[4];
        color_unpremultiply(rgba);
        bool is_whole = x + LANES <= image->width;
        void *to = is_whole ? (void *)image_pixel(image, x, y) : last;
        if (image->format == FORMAT_RGBA32F)
            wf_scatter4(to, 4, rgba);
        else
            wi_store(to, image->format == FORMAT_R32F ? (wint)rgba[0] : color_pack(image->format, rgba));
        if (!is_whole)
            memcpy(image_pixel(image, x, y), last, (size_t)(image->width - x) * pixel_bytes);
    }
}

void WIDE(filter_band)(const FilterPass *pass, const Image *source, const Image *result, int band) {
    const FilterAxis *down = &pass->down;
    const size_t length = 4 * divide_up((size_t)result->width, LANES);
    wfloat *sums = (wfloat *)(pass->scratch + (size_t)band * pass->band_floats), *ring = sums + length;
    float *source_row = (float *)(ring + (size_t)pass->ring_rows * length);

    int ring_end = 0; // the ring holds the rows just before this one
    for (int y = down->size * band / pass->bands; y < down->size * (band + 1) / pass->bands; y++) {
        memset(sums, 0, length * sizeof(wfloat));
        for (int tap = 0; tap < down->taps; tap++) {
            int row = (int)down->first[y] + tap;
            wfloat *filtered = ring + (size_t)(row % pass->ring_rows) * length;
            if (row >= ring_end || row < ring_end - pass->ring_rows) {
                read_row(source, row, source_row);
                filter_across(&pass->across, source_row, filtered);
                ring_end = row + 1;
            }
            float weight = down->weights[(size_t)tap * down->stride + (size_t)y];
            for (size_t i = 0; weight != 0 && i < length; i++) // the row may hold infinities
                sums[i] = wf_fma(filtered[i], wf(weight), sums[i]);
        }
        write_row(result, y, sums);
    }
}
