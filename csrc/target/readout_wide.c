// Copies a tile's depth, ids or lengths to an image. They are those of the surface that each pixel's first
// sample shows, at the pixel's center.
#include "target/distances_wide.h"
#include "target/target.h"

// For a vector of pixels from (x, y) in the tile.
INLINE wfloat load_depth_row(const Tile *tile, int x, int y) {
    if (!tile->state->has_depth)
        return wf(0);
    wfloat first = load_tile_row(tile->depth, tile->samples, x, y);
    if (tile->samples == 1)
        return first;
    wfloat center = wf_clamp(load_tile_row(tile->center_depth, 1, x, y), wf(0), wf(1));
    return wf_select(wf_eq(first, wf(0)), first, center);
}

// `length` is PAST_DISTANCE or PAST_Z.
INLINE wfloat find_length(const Tile *tile, const DistanceMap *map, int length, int x, int y, wfloat depth) {
    WideNdc place =
        map_place(map, wi_lanes() + (tile->rect.x0 + x), wi(tile->rect.y0 + y), *sample_positions(1));
    wfloat value = unless_background(depth, length == PAST_Z ? map_z(map, place, depth)
                                                             : map_distance(map, place, depth));
    const TileHistory *history = tile->history;
    if (!history || !history->has_past)
        return value;
    wfloat past_depth = load_tile_row(plane_part(history->past, PAST_DEPTH, 0), PAST_PLANES, x, y);
    return wf_select(wf_eq(depth, past_depth) & wf_lt(wf(0), depth),
                     load_tile_row(plane_part(history->past, length, 0), PAST_PLANES, x, y), value);
}

static void keep_past(const Tile *tile) {
    TileHistory *history = tile->history;
    for (int y = 0; y < TILE_SIZE; y++) {
        for (int x = 0; x < TILE_SIZE; x += LANES) {
            wfloat values[PAST_PLANES] = {load_depth_row(tile, x, y)};
            values[PAST_DISTANCE] = find_length(tile, &history->map, PAST_DISTANCE, x, y, values[PAST_DEPTH]);
            values[PAST_Z] = find_length(tile, &history->map, PAST_Z, x, y, values[PAST_DEPTH]);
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
                values = 1 - load_depth_row(tile, x, y);
            else
                values = find_length(tile, &map, readout == READOUT_Z ? PAST_Z : PAST_DISTANCE, x, y,
                                     load_depth_row(tile, x, y));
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
