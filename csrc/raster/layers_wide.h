// Fills a tile's layers, and puts them in order.
#pragma once

#include "raster/canvas_wide.h"

// As merge_patches, for sorted fragments.
void WIDE(layers_add)(Canvas *canvas, int start, int end, int fragment_count);

// Narrows the window until the log has room again.
void WIDE(window_narrow)(Canvas *canvas);

// Drops the samples outside the window's slice from the log.
void WIDE(window_trim)(Canvas *canvas);

// As the depth test sees it. The bits of such floats are in the order of their values.
INLINE wint sample_depth(WideDepthPlane plane, int block, int part, SamplePosition sample) {
    wfloat center = depth_at(plane, wf_from_int(part_x(part) + block_x(block)),
                             wf_from_int(part_y(part) + block_y(block)));
    return (wint)wf_clamp(center + depth_to_sample(plane, sample), wf(0), wf(1));
}

// Colors are stored a vector at a time, and transposed only within each four lanes. So a whole vector is
// quick to move, and each fragment's channels still lie together.
INLINE void store_color_vector(float (*colors)[4], uint32_t first, wfloat rgba[4]) {
    wf_transpose_quads(rgba);
    UNROLL for (uint32_t k = 0; k < 4; k++) {
        wf_store(colors[first + k * (LANES / 4)], rgba[k]);
    }
}

INLINE void load_color_vector(const Layers *layers, uint32_t first, wfloat rgba[4]) {
    UNROLL for (uint32_t k = 0; k < 4; k++) {
        rgba[k] = wf_load(layers->colors[first + k * (LANES / 4)]);
    }
    wf_transpose_quads(rgba);
}

INLINE wint color_places(wint fragments) {
    return (fragments & -LANES) + (fragments & 3) * (LANES / 4) + ((fragments & (LANES - 1)) >> 2);
}

INLINE void gather_colors(float (*colors)[4], wint fragments, wfloat rgba[4]) {
    uint32_t places[LANES];
    wi_store(places, color_places(fragments));
    wf_gather4(colors, places, 4, rgba);
}

#define MAX_SHEETS 32

// If each of a block's layers covers all of it and none crosses another, lists their first fragments from
// front to back, and returns their number. Otherwise returns 0.
int WIDE(layers_list_sheets)(const Canvas *canvas, int block, uint32_t firsts[MAX_SHEETS]);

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
