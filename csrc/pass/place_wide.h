// A vector of a tile's pixels, and the rays through them.
#pragma once

#include "target/distances_wide.h"
#include "volume/march_wide.h"

typedef struct {
    int block, part;
} TilePart;

// On the surface.
INLINE wint part_columns(const Tile *tile, TilePart place) {
    return part_x(place.part) + (tile->rect.x0 + block_x(place.block));
}

INLINE wint part_rows(const Tile *tile, TilePart place) {
    return part_y(place.part) + (tile->rect.y0 + block_y(place.block));
}

// In a store with a plane for each sample.
INLINE uint32_t *sample_part(const Tile *tile, const void *store, TilePart place, int sample) {
    return plane_part(store, place.block * tile->samples + sample, place.part);
}

// The planes of a sample's color. Unless `splits`, they are those of all the pixel's samples.
INLINE uint32_t *color_part(Tile *tile, TilePart place, int sample, bool splits) {
    int words = tile->color_words;
    if (!splits)
        return plane_part(tile->colors, place.block * words, place.part);
    return plane_part(split_block(tile, place.block, tile->samples, words), sample * words, place.part);
}

// The rays of the other lanes have no length.
INLINE void cast_rays(const VolumeView *view, const Tile *tile, TilePart place, SamplePosition position,
                      wmask lanes, Rays *rays) {
    rays_through(view, wf_from_int(part_columns(tile, place)) + (float)position.x / 16,
                 wf_from_int(part_rows(tile, place)) + (float)position.y / 16, rays);
    rays->exit = wf_select(lanes, rays->exit, rays->enter);
}

INLINE wmask has_length(const Rays *rays) {
    return wf_lt(rays->enter, rays->exit);
}
