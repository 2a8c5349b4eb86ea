// Fills a tile's layers, and puts them in order.
#pragma once

#include "raster/canvas_wide.h"

// As merge_patches, for sorted fragments.
void WIDE(layers_add)(Canvas *canvas, int start, int end, int fragment_count);

// Narrows the window until the log is at most half full.
void WIDE(window_narrow)(Canvas *canvas);

// Drops the samples outside the window's slice from the log.
void WIDE(window_trim)(Canvas *canvas);

// As the depth test sees it. The bits of such floats are in the order of their values.
INLINE wint sample_depth(WideDepthPlane plane, int block, int part, SamplePosition sample) {
    wfloat center =
        depth_at(plane, wf_from_int(part_x(part) + block_x(block)), wf_from_int(part_y(part) + block_y(block)));
    return (wint)wf_clamp(center + depth_to_sample(plane, sample), wf(0), wf(1));
}

// The fragments of a part of a block, from front to back. A lane may have none in any row.
typedef struct {
    wint depth; // negative for none
    wint fragment;
} Stacked;

#define ALL_SAMPLES (-1)

INLINE SamplePosition sample_position(int samples, int sample) {
    return sample == ALL_SAMPLES ? *sample_positions(1) : sample_positions(samples)[sample];
}

// Stacks the fragments of one sample, and returns the number of rows. For ALL_SAMPLES, it takes the pixels'
// centers, and adds to `apart` the lanes in which a sample may see another order.
int WIDE(layers_stack)(const Canvas *canvas, int block, int part, int sample, unsigned *apart);

INLINE Stacked *layers_rows(const Canvas *canvas) {
    return (Stacked *)canvas->layers->stack;
}
