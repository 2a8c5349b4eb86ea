#include "target/surface.h"

#include <string.h>

void surface_lay_out(Surface *surface, Layout *layout, int color_words, bool has_ids) {
    surface->tiles_across = (int)divide_up((size_t)surface->width, TILE_SIZE);
    surface->tiles_down = (int)divide_up((size_t)surface->height, TILE_SIZE);
    size_t tiles = surface_tile_count(surface), words = surface_plane(surface, tiles, 0);
    bool splits = color_words > 0 && surface->samples > 1;
    surface->tiles = LAYOUT_ARRAY(layout, TileState, tiles);
    surface->depth = LAYOUT_ARRAY(layout, float, words);
    surface->ids = has_ids ? LAYOUT_ARRAY(layout, uint32_t, words) : NULL;
    surface->sample_colors = splits ? LAYOUT_ARRAY(layout, uint32_t, words * (size_t)color_words) : NULL;
    surface->center_depth =
        surface->samples > 1 ? LAYOUT_ARRAY(layout, float, words / (size_t)surface->samples) : NULL;
    if (surface->tiles)
        memset(surface->tiles, 0, tiles * sizeof(TileState));
}

uint32_t surface_id(const Surface *surface, int x, int y) {
    PixelPlace place = surface_place(surface, x, y);
    size_t word = surface_plane(surface, place.tile, place.block) + (size_t)place.word;
    return surface->tiles[place.tile].has_ids ? surface->ids[word] : 0;
}
