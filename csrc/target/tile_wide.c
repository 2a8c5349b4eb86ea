#include "target/distances_wide.h"

static uint32_t *image_row(const Tile *tile, int y) {
    return image_pixel(tile->surface->color, tile->rect.x0, tile->rect.y0 + y);
}

INLINE void fill_colors(Tile *tile, const uint32_t *color, int words) {
    wint values[4];
    UNROLL for (int k = 0; k < words; k++) {
        values[k] = wi((int32_t)color[k]);
    }
    for (int block = 0; block < TILE_BLOCKS; block++)
        UNROLL for (int k = 0; k < words * PARTS; k++) {
            wi_store(plane_part(tile->colors, block * words, k), values[k / PARTS]);
        }
}

// Moves a vector of pixels, or the first `count`, between the tile's colors at (x, y) and the image.
INLINE void move_pixels(Tile *tile, int x, int y, uint32_t *image, int count, int words, bool reads) {
    wfloat values[4];
    if (reads)
        load_pixels(image, values, words, count);
    UNROLL for (int k = 0; k < words; k++) {
        uint32_t *planes = plane_part(tile->colors, k, 0);
        if (reads)
            wf_store_quads(tile_row(planes, words, x, y), (size_t)words * PLANE_WORDS, values[k]);
        else
            values[k] = load_tile_row(planes, words, x, y);
    }
    if (!reads)
        store_pixels(image, values, words, count);
}

// Goes a row of blocks at a time. Rows past the image's last are read as copies of it.
INLINE void move_open_pixels(Tile *tile, int words, bool reads) {
    const Rect pixels = open_pixels(tile);
    const size_t pitch = (size_t)tile->surface->width * (size_t)words;
    uint32_t *const corner = image_row(tile, 0);
    for (int y = pixels.y0 & -BLOCK_SIZE; y < pixels.y1; y += BLOCK_SIZE) {
        const int rows = pixels.y1 - y;
        for (int x = pixels.x0; x < pixels.x1; x += LANES) {
            uint32_t *image = corner + (size_t)y * pitch + (size_t)x * (size_t)words;
            if (rows >= BLOCK_SIZE && pixels.x1 - x >= LANES) {
                UNROLL for (int k = 0; k < BLOCK_SIZE; k++) {
                    move_pixels(tile, x, y + k, image + (size_t)k * pitch, LANES, words, reads);
                }
                continue;
            }
            for (int k = 0; k < BLOCK_SIZE && (reads || k < rows); k++)
                move_pixels(tile, x, y + k, image + (size_t)MIN(k, rows - 1) * pitch, pixels.x1 - x, words,
                            reads);
        }
    }
}

INLINE void read_image(Tile *tile, int words) {
    move_open_pixels(tile, words, true);
}

INLINE void write_image(Tile *tile, int words) {
    move_open_pixels(tile, words, false);
}

// The mean in linear light, weighted by alpha. Where the samples agree it is exactly their color, so it
// makes no difference whether a block was split.
INLINE void resolve_part(const Tile *tile, int block, int part, uint32_t *to, int words, int samples) {
    const uint32_t *first = plane_part(tile->sample_colors, block * samples * words, part);
    wmask differs = mask_not(samples_agree(first, samples, words));
    UNROLL for (int k = 0; k < words; k++) {
        wi_store(plane_part(to, k, 0), wi_load(plane_part(first, k, 0)));
    }
    if (!mask_bits(differs))
        return;
    wfloat sum[4] = {0}, weights = {0};
    UNROLL for (int sample = 0; sample < samples; sample++) {
        wfloat rgba[4];
        load_colors(plane_part(first, sample * words, 0), tile->format, words, rgba);
        wfloat weight = wf_max(rgba[3], wf(1e-20f)); // so that clear samples still have a mean
        UNROLL for (int k = 0; k < 3; k++) {
            sum[k] = wf_fma(rgba[k], weight, sum[k]);
        }
        sum[3] += rgba[3], weights += weight;
    }
    wfloat scale = 1 / weights;
    wfloat mean[4] = {sum[0] * scale, sum[1] * scale, sum[2] * scale, sum[3] * (1.0f / (float)samples)};
    store_colors(to, tile->format, words, differs, mean);
}

INLINE void resolve_blocks(Tile *tile, int words, int samples) {
    const Rect open = tile->open;
    for (int row = open.y0 * BLOCKS_ACROSS; row < open.y1 * BLOCKS_ACROSS; row += BLOCKS_ACROSS)
        for (int block = row + open.x0; block < row + open.x1; block++)
            for (int part = 0; part < PARTS && tile->state->split[block]; part++)
                resolve_part(tile, block, part, plane_part(tile->colors, block * words, part), words,
                             samples);
}

// A pixel that is not the mean of its samples was set from Lua, and all its samples take that color.
static void adopt_edits(Tile *tile) {
    int words = tile->color_words, samples = tile->samples;
    for (int block = 0; block < TILE_BLOCKS; block++) {
        for (int part = 0; part < PARTS && tile->state->split[block]; part++) {
            uint32_t mean[4 * PLANE_WORDS] = {0}, *pixels = plane_part(tile->colors, block * words, part);
            resolve_part(tile, block, part, mean, words, samples);
            wint differences = {0};
            for (int k = 0; k < words; k++)
                differences |= wi_load(plane_part(mean, k, 0)) ^ wi_load(plane_part(pixels, k, 0));
            for (int k = 0; k < samples * words; k++)
                store_where(plane_part(tile->sample_colors, block * samples * words + k, part),
                            mask_not(wi_eq(differences, wi(0))), wi_load(plane_part(pixels, k % words, 0)));
        }
    }
}

static void open_colors(Tile *tile, const uint32_t *clear_color) {
    bool is_float = tile->color_words == 4;
    if (clear_color) {
        is_float ? fill_colors(tile, clear_color, 4) : fill_colors(tile, clear_color, 1);
        memset(tile->state->split, 0, sizeof tile->state->split);
    } else {
        is_float ? read_image(tile, 4) : read_image(tile, 1);
        if (tile->state->edited && tile->sample_colors)
            adopt_edits(tile);
    }
    tile->state->edited = false;
}

static void clear_part_of_tile(Tile *tile, const Clear *clear) {
    PixelMask masks[TILE_BLOCKS];
    tile_mask_rect(tile, clear->rect, masks);
    int words = clear->color ? tile->color_words : 0, samples = tile->samples;
    for (int block = 0; block < TILE_BLOCKS; block++) {
        for (int plane = block * samples; masks[block] && plane < (block + 1) * samples; plane++) {
            if (tile->state->has_depth)
                fill_where(tile->depth, plane, masks[block], 0);
            if (tile->state->has_ids && clear->color)
                fill_where(tile->ids, plane, masks[block], 0);
            for (int k = 0; k < words && tile->state->split[block]; k++)
                fill_where(tile->sample_colors, plane * words + k, masks[block], clear->words[k]);
        }
        if (tile->history && tile->history->has_past)
            fill_where(tile->history->past, block * PAST_PLANES + PAST_DEPTH, masks[block], 0);
        for (int k = 0; masks[block] && k < words; k++)
            fill_where(tile->colors, block * words + k, masks[block], clear->words[k]);
    }
}

static void zero_planes(void *store, int samples) {
    memset(store, 0, (size_t)samples * TILE_BLOCKS * PLANE_WORDS * 4);
}

// Clearing such a tile again, as the background of each frame does, need not touch the image.
static bool is_blank_already(const Tile *tile, const Clear *clear) {
    const TileState *state = tile->state;
    return state->is_blank && !state->edited && !tile->surface->color->is_pinned &&
           memcmp(state->blank_color, clear->words, sizeof clear->words) == 0;
}

static void prefetch_open_pixels(const Tile *tile) {
    const Rect pixels = open_pixels(tile);
    for (int y = pixels.y0; y < pixels.y1; y++)
        for (int x = pixels.x0 * tile->color_words; x < pixels.x1 * tile->color_words; x += PLANE_WORDS)
            __builtin_prefetch(image_row(tile, y) + x, 1);
}

void WIDE(tile_need_colors)(Tile *tile) {
    if (tile->color_words && !tile->writes_colors)
        open_colors(tile, NULL);
    tile->writes_colors = tile->color_words;
}

void WIDE(tile_open)(Tile *tile, const Clear *clear, TileUse use) {
    TileState *state = tile->state;
    bool clears_all = clear && rect_holds(clear->rect, tile->rect);
    bool is_blank = clears_all && clear->color && use == TILE_CLEARED;
    tile->writes_colors = tile->color_words && !(is_blank && is_blank_already(tile, clear));
    if (tile->writes_colors && use == TILE_COVERED && !clear) {
        tile->writes_colors = false;
        prefetch_open_pixels(tile);
    }
    if (tile->writes_colors)
        open_colors(tile, clears_all && clear->color ? clear->words : NULL);
    state->is_blank = is_blank;
    tile->rows_to_prefetch = tile->color_words && clears_all ? tile->rect.y1 - tile->rect.y0 : 0;
    if (is_blank)
        memcpy(state->blank_color, clear->words, sizeof clear->words);
    if (clears_all) {
        state->has_depth = false;
        state->has_ids &= !clear->color;
        if (tile->history)
            tile->history->has_past = false;
    } else if (clear) {
        clear_part_of_tile(tile, clear);
    }
    if (use == TILE_CLEARED || use == TILE_COLORED)
        return;
    if (tile->history && tile->surface->map)
        WIDE(tile_change_camera)(tile);
    if (!state->has_depth)
        zero_planes(tile->depth, tile->samples);
    // Its values are not needed, but a masked store is very slow in a page that has never been written.
    if (!state->has_depth && tile->center_depth)
        zero_planes(tile->center_depth, 1);
    if (!state->has_ids && tile->ids)
        zero_planes(tile->ids, tile->samples);
    state->has_depth = true;
    state->has_ids = tile->ids != NULL;
}

void WIDE(tile_close)(Tile *tile) {
    if (!tile->writes_colors)
        return;
    if (tile->color_words == 1) {
        if (tile->sample_colors)
            WITH_SAMPLES(tile->samples, resolve_blocks, tile, 1);
        write_image(tile, 1);
    } else {
        if (tile->sample_colors)
            resolve_blocks(tile, 4, tile->samples);
        write_image(tile, 4);
    }
}
