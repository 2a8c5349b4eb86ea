// Copies a tile's depth, ids or distances to an image. They are those of each pixel's first sample.
#include "target/target.h"
#include "target/tile_wide.h"

#include <math.h>

// Outside what the map's pass drew, the depth is another camera's, so `before` stands unless the pixel has
// been cleared.
INLINE wfloat find_distance(const DistanceMap *map, SamplePosition sample, int x, int y, wfloat depth,
                            wfloat before) {
    Rect viewport = map->viewport, mapped = map->drawn;
    wint column = wi_lanes() + x;
    float scale_x = 2.0f / (float)MAX(viewport.x1 - viewport.x0, 1);
    float scale_y = 2.0f / (float)MAX(viewport.y1 - viewport.y0, 1);
    wfloat ndc_x = (wf_from_int(column - viewport.x0) + (float)sample.x / 16) * scale_x - 1, values[4];
    float ndc_y = 1 - ((float)(y - viewport.y0) + (float)sample.y / 16) * scale_y;
    UNROLL for (int k = 0; k < 4; k++) {
        const float *row = map->rows[k];
        values[k] = row[0] * ndc_x + (row[1] * ndc_y + row[3]) + row[2] * depth;
    }
    wfloat distance =
        wf_sqrt(values[0] * values[0] + values[1] * values[1] + values[2] * values[2]) / wf_abs(values[3]);
    wmask is_mapped = wi_lt(wi(mapped.x0 - 1), column) & wi_lt(column, wi(mapped.x1)) &
                      mask_from_bits(y >= mapped.y0 && y < mapped.y1 ? ALL_LANES : 0);
    return wf_select(wf_eq(depth, wf(0)), wf(INFINITY), wf_select(is_mapped, distance, before));
}

INLINE void copy_rows(const Target *target, Readout readout, const Tile *tile, const DistanceMap *map) {
    const void *store = readout == READOUT_ID ? (const void *)tile->ids : tile->depth;
    const bool is_stored = readout == READOUT_ID ? tile->state->has_ids : tile->state->has_depth;
    const Image image = *target->readouts[readout];
    const Rect rect = tile->rect, pixels = open_pixels(tile);
    const int samples = tile->samples, width = pixels.x1;
    for (int y = pixels.y0; y < pixels.y1; y++) {
        uint32_t *row = image_pixel(&image, rect.x0, rect.y0 + y);
        for (int x = pixels.x0; x < width; x += LANES) {
            wfloat values = is_stored ? load_tile_row(store, samples, x, y) : wf(0);
            if (readout == READOUT_DEPTH) {
                values = 1 - values;
            } else if (readout == READOUT_DISTANCE) {
                wfloat before = {0};
                load_pixels(row + x, &before, 1, width - x);
                values = find_distance(map, sample_positions(samples)[0], rect.x0 + x, rect.y0 + y, values,
                                       before);
            }
            store_pixels(row + x, &values, 1, width - x);
        }
    }
}

void WIDE(readout_tile)(const Target *target, Readout readout, const Tile *tile, const DistanceMap *map) {
    if (readout == READOUT_DEPTH)
        copy_rows(target, READOUT_DEPTH, tile, map);
    else if (readout == READOUT_ID)
        copy_rows(target, READOUT_ID, tile, map);
    else
        copy_rows(target, READOUT_DISTANCE, tile, map);
}
