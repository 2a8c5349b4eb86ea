#include "raster/canvas.h"

#include <string.h>

Layers *layers_lay_out(Layout *layout, const DrawList *list) {
    const Surface *surface = list->surface;
    size_t fragments = MAX_LAYERS * PLANE_WORDS * (size_t)(list->shades_samples ? surface->samples : 1);
    Layers *layers = LAYOUT_ARRAY(layout, Layers, 1);
    // Until they are shaded, the colors' memory is free for canvas_keep_records.
    void *colors = layout_take(
        layout, MAX((fragments + MAX_LANES) * sizeof *layers->colors, MAX_LOGGED_SLOTS * sizeof(ArenaSlot)), 1);
    uint32_t *instances = surface->ids ? LAYOUT_ARRAY(layout, uint32_t, fragments + MAX_LANES) : NULL;
    if (layers)
        layers->colors = colors, layers->instances = instances;
    return layers;
}

// The next blocks are likely to be about as deep as the last.
bool window_advance(LayerWindow *window) {
    if (window->floor != 0)
        *window = (LayerWindow){window->first, window->end, .ceiling = window->floor};
    else
        *window = (LayerWindow){window->end, MIN(window->end + 2 * (window->end - window->first), TILE_BLOCKS),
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
