// Copies a tile's depth, ids or lengths to an image. They are those of the surface that each pixel's first
// sample shows, at the pixel's center.
#include "target/distances_wide.h"
#include "target/target.h"

// The functions here are for a vector of pixels from (x, y) in the tile.
INLINE wfloat load_sample_depths(const Tile *tile, int sample, int x, int y) {
    return tile->state->has_depth ? load_tile_row(plane_part(tile->depth, sample, 0), tile->samples, x, y)
                                  : wf(0);
}

// How depth changes from a pixel's first sample to the one across its center. On a plane, all pixels agree.
INLINE wfloat load_depth_steps(const Tile *tile, int x, int y) {
    return load_sample_depths(tile, sample_opposite_first(tile->samples), x, y) -
           load_sample_depths(tile, 0, x, y);
}

// How much each step differs from the most like it in its block's row, and in its column. A straight edge
// between two surfaces cannot pass between the samples of all three pixels.
INLINE wfloat find_bend(const Tile *tile, int x, int y, wfloat steps) {
    wfloat in_row = wf(INFINITY), in_column = wf(INFINITY);
    UNROLL for (int other = 1; other < BLOCK_SIZE; other++) {
        wfloat beside = steps;
        UNROLL for (int lane = 0; lane < LANES; lane++) {
            beside[lane] = steps[lane ^ other];
        }
        in_row = wf_min(wf_abs(beside - steps), in_row);
        in_column = wf_min(wf_abs(load_depth_steps(tile, x, y ^ other) - steps), in_column);
    }
    return in_row + in_column;
}

// The stored center is kept within the depths of the first sample's triangle, so that a sliver on a
// silhouette cannot throw it far off. But then it falls short where the next triangle carries the same plane
// on. Where the samples show a plane, the center lies halfway along the step.
INLINE wfloat load_center_depths(const Tile *tile, int x, int y) {
    wfloat first = load_sample_depths(tile, 0, x, y);
    if (tile->samples == 1 || !tile->state->has_depth)
        return first;
    wfloat center = load_tile_row(tile->center_depth, 1, x, y), steps = load_depth_steps(tile, x, y);
    wfloat halfway = first + steps * 0.5f, miss = wf_abs(halfway - center);
    // It misses by more than rounding, but its triangle does slope the way of the step.
    wmask is_off = wf_lt(first * 0x1p-20f, miss) & wf_lt(miss, wf_abs(halfway - first));
    if (mask_bits(is_off))
        center = wf_select(is_off & wf_lt(find_bend(tile, x, y, steps), miss), halfway, center);
    return wf_select(wf_eq(first, wf(0)), first, wf_clamp(center, wf(0), wf(1)));
}

// `length` is PAST_DISTANCE or PAST_Z.
INLINE wfloat find_length(const Tile *tile, const DistanceMap *map, int length, int x, int y) {
    wfloat depth = load_center_depths(tile, x, y);
    WideNdc place =
        map_place(map, wi_lanes() + (tile->rect.x0 + x), wi(tile->rect.y0 + y), *sample_positions(1));
    wfloat value = unless_background(depth, length == PAST_Z ? map_z(map, place, depth)
                                                             : map_distance(map, place, depth));
    const TileHistory *history = tile->history;
    if (!history || !history->has_past)
        return value;
    wfloat past_depth = load_tile_row(plane_part(history->past, PAST_DEPTH, 0), PAST_PLANES, x, y);
    wfloat first = load_sample_depths(tile, 0, x, y);
    return wf_select(wf_eq(first, past_depth) & wf_lt(wf(0), first),
                     load_tile_row(plane_part(history->past, length, 0), PAST_PLANES, x, y), value);
}

static void keep_past(const Tile *tile) {
    TileHistory *history = tile->history;
    for (int y = 0; y < TILE_SIZE; y++) {
        for (int x = 0; x < TILE_SIZE; x += LANES) {
            wfloat values[PAST_PLANES] = {load_sample_depths(tile, 0, x, y)};
            values[PAST_DISTANCE] = find_length(tile, &history->map, PAST_DISTANCE, x, y);
            values[PAST_Z] = find_length(tile, &history->map, PAST_Z, x, y);
            UNROLL for (int k = 0; k < PAST_PLANES; k++) {
                wf_store_quads(tile_row(plane_part(history->past, k, 0), PAST_PLANES, x, y),
                               PAST_PLANES * PLANE_WORDS, values[k]);
            }
        }
    }
}

void WIDE(tile_change_camera)(Tile *tile) {
    TileHistory *history = tile->history;
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a map that differs only in bits just costs time
    if (memcmp(&history->map, tile->surface->map, sizeof history->map) == 0)
        return;
    if (tile->state->has_depth)
        keep_past(tile);
    history->has_past = tile->state->has_depth;
    history->map = *tile->surface->map;
}

INLINE void copy_rows(const Target *target, Readout readout, const Tile *tile) {
    const DistanceMap map = tile->history ? tile->history->map : target->map;
    const Image image = *target->readouts[readout];
    const Rect rect = tile->rect, pixels = open_pixels(tile);
    for (int y = pixels.y0; y < pixels.y1; y++) {
        uint32_t *row = image_pixel(&image, rect.x0, rect.y0 + y);
        for (int x = pixels.x0; x < pixels.x1; x += LANES) {
            wfloat values;
            if (readout == READOUT_ID)
                values = tile->state->has_ids ? load_tile_row(tile->ids, tile->samples, x, y) : wf(0);
            else if (readout == READOUT_DEPTH)
                values = 1 - load_center_depths(tile, x, y);
            else
                values = find_length(tile, &map, readout == READOUT_Z ? PAST_Z : PAST_DISTANCE, x, y);
            store_pixels(row + x, &values, 1, pixels.x1 - x);
        }
    }
}

void WIDE(readout_tile)(const Target *target, Readout readout, const Tile *tile) {
    if (readout == READOUT_DEPTH)
        copy_rows(target, READOUT_DEPTH, tile);
    else if (readout == READOUT_ID)
        copy_rows(target, READOUT_ID, tile);
    else
        copy_rows(target, readout, tile);
}

float WIDE(pixel_depth)(const Surface *surface, int x, int y) {
    Tile tile;
    tile_locate(&tile, surface, (Cell){x / TILE_SIZE, y / TILE_SIZE});
    return load_center_depths(&tile, x % TILE_SIZE - x % LANES, y % TILE_SIZE)[x % LANES];
}
