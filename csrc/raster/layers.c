#include "raster/canvas.h"

#include <string.h>

Layers *layers_lay_out(Layout *layout, const DrawList *list) {
    const Surface *surface = list->surface;
    size_t fragments = MAX_LAYERS * PLANE_WORDS * (size_t)(list->shades_samples ? surface->samples : 1);
    Layers *layers = LAYOUT_ARRAY(layout, Layers, 1);
    // Until they are shaded, the colors' memory is free for canvas_keep_records.
    void *colors = layout_take(
        layout, MAX((fragments + MAX_LANES) * sizeof *layers->colors, MAX_LOGGED_SLOTS * sizeof(ArenaSlot)),
        1);
    void *tints =
        list->sorts_tints ? layout_take(layout, fragments + MAX_LANES, sizeof *layers->tints) : NULL;
    uint32_t *instances = surface->ids ? LAYOUT_ARRAY(layout, uint32_t, fragments + MAX_LANES) : NULL;
    if (layers)
        layers->colors = colors, layers->tints = tints, layers->instances = instances;
    return layers;
}

#define DEEP_BLOCK 24 // layers
#define RADIX_BITS 8

static uint32_t middle_depth_bits(const Layer *layer) {
    const float *p = layer->plane;
    float depth = p[2] + p[4] * ((float)block_y(layer->block) + BLOCK_MIDDLE - p[1]) +
                  p[3] * ((float)block_x(layer->block) + BLOCK_MIDDLE - p[0]);
    depth = depth > 0 ? depth : 0;
    uint32_t bits;
    memcpy(&bits, &depth, sizeof bits);
    return bits;
}

// A stable radix sort by the high half of each item. Returns the buffer that holds the result.
static const uint64_t *sort_by_depth(uint64_t *items, uint64_t *spare, int count) {
    enum { DIGITS = 32 / RADIX_BITS, RADIX = 1 << RADIX_BITS };
    int starts[DIGITS][RADIX] = {0};
    for (int k = 0; k < count; k++)
        UNROLL for (int digit = 0; digit < DIGITS; digit++) {
            starts[digit][items[k] >> (32 + digit * RADIX_BITS) & (RADIX - 1)]++;
        }
    for (int digit = 0; digit < DIGITS; digit++) {
        int shift = 32 + digit * RADIX_BITS, *start = starts[digit];
        if (start[items[0] >> shift & (RADIX - 1)] == count)
            continue;
        for (int value = 0, total = 0; value < RADIX; value++) {
            total += start[value];
            start[value] = total - start[value];
        }
        for (int k = 0; k < count; k++)
            spare[start[items[k] >> shift & (RADIX - 1)]++] = items[k];
        uint64_t *sorted = spare;
        spare = items, items = sorted;
    }
    return items;
}

// Small layers share the rows of a stack, so it is the fragments that make a block deep.
void layers_presort(Layers *layers) {
    uint32_t blocks = 0;
    for (int block = 0; block < TILE_BLOCKS; block++)
        blocks += layers->counts[block] > 0;
    if (layers->fragment_count <= blocks * DEEP_BLOCK * PLANE_WORDS)
        return;
    uint64_t *items = layers->sort_keys[0];
    for (int k = 0; k < layers->count; k++)
        items[k] = (uint64_t)middle_depth_bits(&layers->list[k]) << 32 | (uint32_t)k;
    const uint64_t *sorted = sort_by_depth(items, layers->sort_keys[1], layers->count);
    memset(layers->firsts, NO_LAYER, sizeof layers->firsts);
    for (int k = 0; k < layers->count; k++) {
        int16_t index = (int16_t)(sorted[k] & INT16_MAX);
        Layer *layer = &layers->list[index];
        layer->next = layers->firsts[layer->block], layers->firsts[layer->block] = index;
    }
}

// The next blocks are likely to be about as deep as the last.
bool window_advance(LayerWindow *window) {
    if (window->floor != 0)
        *window = (LayerWindow){window->first, window->end, .ceiling = window->floor};
    else
        *window =
            (LayerWindow){window->end, MIN(window->end + 2 * (window->end - window->first), TILE_BLOCKS),
                          .ceiling = UINT64_MAX};
    return window->first < TILE_BLOCKS;
}

typedef struct {
    const ArenaSlot *from;
    ArenaSlot *to;
    uint32_t count;
} Keeping;

static uint32_t keep(Keeping *keeping, uint32_t slot, size_t bytes) {
    uint32_t place = keeping->count;
    memcpy(keeping->to + place, keeping->from + slot, bytes);
    keeping->count += SLOTS_FOR(bytes);
    return FIXED_SLOTS + place;
}

uint32_t canvas_keep_records(Canvas *canvas, Arena *arena) {
    Keeping keeping = {arena->slots, (ArenaSlot *)canvas->layers->colors, 0};
    Log *log = &canvas->log;
    uint32_t last = NO_SLOT, moved = NO_SLOT;
    for (int at = 0; at < log->count; at++) {
        if (PATCH_RECORD(log->patches[at]) != last) {
            last = PATCH_RECORD(log->patches[at]);
            moved = keep(&keeping, last, sizeof(Record));
            Record *record = &keeping.to[moved - FIXED_SLOTS].record;
            record->instance = keep(&keeping, record->instance, sizeof(Instance));
            if (record->source >= FIXED_SLOTS)
                record->source = keep(&keeping, record->source, sizeof(ClippedSource));
        }
        log->patches[at] = PATCH(moved, (uint32_t)PATCH_BLOCK(log->patches[at]));
    }
    memcpy(arena->slots + FIXED_SLOTS, keeping.to, keeping.count * sizeof(ArenaSlot));
    return keeping.count;
}
