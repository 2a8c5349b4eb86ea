#include "target/tile.h"

#include "target/distances.h"

#include <string.h>

void tile_locate(Tile *tile, const Surface *surface, Cell place) {
    size_t index = (size_t)place.y * (size_t)surface->tiles_across + (size_t)place.x;
    size_t plane = surface_plane(surface, index, 0);
    tile->surface = surface;
    tile->rect = surface_tile_rect(surface, place);
    tile->open = (Rect){0, 0, (int)divide_up((size_t)(tile->rect.x1 - tile->rect.x0), BLOCK_SIZE),
                        (int)divide_up((size_t)(tile->rect.y1 - tile->rect.y0), BLOCK_SIZE)};
    tile->samples = surface->samples;
    tile->format = surface->color ? surface->color->format : FORMAT_RGBA8;
    tile->color_words = surface->color ? format_words(tile->format) : 0;
    tile->state = &surface->tiles[index];
    tile->depth = surface->depth + plane;
    tile->center_depth =
        surface->center_depth ? surface->center_depth + index * TILE_BLOCKS * PLANE_WORDS : NULL;
    tile->history = surface->history ? surface->history + index : NULL;
    tile->ids = surface->ids ? surface->ids + plane : NULL;
    tile->sample_colors =
        surface->sample_colors ? surface->sample_colors + plane * (size_t)tile->color_words : NULL;
}

// `step` bits for each of the four places from `start` that lie from `low` up to `high`.
static unsigned span_bits(int start, int low, int high, int step) {
    int first = CLAMP(low - start, 0, BLOCK_SIZE), end = CLAMP(high - start, 0, BLOCK_SIZE);
    return ((1u << end * step) - 1) & ~((1u << first * step) - 1);
}

void tile_mask_rect(const Tile *tile, Rect rect, PixelMask masks[TILE_BLOCKS]) {
    if (rect_holds(rect, (Rect){tile->rect.x0, tile->rect.y0, tile->rect.x0 + TILE_SIZE,
                                tile->rect.y0 + TILE_SIZE})) {
        memset(masks, 0xFF, TILE_BLOCKS * sizeof(PixelMask));
        return;
    }
    PixelMask columns[BLOCKS_ACROSS];
    for (int k = 0; k < BLOCKS_ACROSS; k++)
        columns[k] = (PixelMask)(0x1111 * span_bits(tile->rect.x0 + k * BLOCK_SIZE, rect.x0, rect.x1, 1));
    for (int row = 0; row < BLOCKS_ACROSS; row++) {
        PixelMask rows = (PixelMask)span_bits(tile->rect.y0 + row * BLOCK_SIZE, rect.y0, rect.y1, BLOCK_SIZE);
        for (int k = 0; k < BLOCKS_ACROSS; k++)
            masks[row * BLOCKS_ACROSS + k] = columns[k] & rows;
    }
}
