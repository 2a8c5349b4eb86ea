// Resizing and blurring, in linear light and weighted by alpha. Both are separable filters given by tables of
// weights. Pixels beyond the edge repeat the edge.
#pragma once

#include "base/cpu.h"
#include "image/image.h"

#define MAX_SIGMA MAX_IMAGE_SIZE

// One axis. Result i is the sum over t of weights[t * stride + i] times source first[i] + t.
typedef struct {
    int source_size, size, taps;
    size_t stride;
    uint32_t *first; // both tables are padded to whole vectors
    float *weights;

    // Result i is centered on source origin + i * step.
    double origin, step;
    double sigma; // of a Gaussian, or 0 for a box as wide as the larger pixel
} FilterAxis;

// Rows are filtered across as they are needed, and wait in a ring until they have been filtered down.
typedef struct {
    FilterAxis across, down;
    int ring_rows, bands;
    size_t band_floats;
    float *scratch; // for each band: a source row, a sum, and the ring
} FilterPass;

typedef struct {
    FilterPass passes[2];
    int pass_count;
    Image middle; // between two passes, or the copy of a source that is also the result
} Resampling;

// Each takes its memory from `layout`, and plans for `threads`. Of the images they read only size and format.
void resize_lay_out(Resampling *plan, Layout *layout, const Image *source, int width, int height,
                    int threads);
void blur_lay_out(Resampling *plan, Layout *layout, const Image *source, double sigma, bool in_place,
                  int threads);

// Ids are not averaged: FORMAT_R32U can only be resized, and takes the nearest pixel.
void resample(Resampling *plan, const Image *source, Image *result);

KERNEL(void, filter_band, const FilterPass *pass, const Image *source, const Image *result, int band);
