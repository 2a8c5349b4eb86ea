#include "raster/arena.h"

static uint32_t take_shared(Arena *arena, uint32_t count) {
    if (arena_is_full(arena))
        return NO_SLOT;
    uint32_t first = atomic_fetch_add_explicit(&arena->used, count, memory_order_relaxed);
    return first + count <= arena->capacity ? first : NO_SLOT;
}

uint32_t arena_take(Arena *arena, ArenaPage *page, uint32_t count) {
    if (count > PAGE_SLOTS / 8)
        return take_shared(arena, count);
    if (page->end - page->next < count) {
        uint32_t first = take_shared(arena, PAGE_SLOTS);
        if (first == NO_SLOT)
            return NO_SLOT;
        *page = (ArenaPage){first, first + PAGE_SLOTS};
    }
    page->next += count;
    return page->next - count;
}
