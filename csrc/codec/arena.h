// Memory for a library that runs on a worker thread, where the host's allocator must not be called. It is
// taken from the host in one block beforehand, and never freed piece by piece.
#pragma once

#include "base/layout.h"

typedef struct {
    char *next, *end;
} CodecArena;

// NULL if there is no room. The start and the length are both aligned, as libjpeg-turbo's vectors need.
static inline void *arena_take(CodecArena *arena, size_t size) {
    size_t padding = -(uintptr_t)arena->next % ALIGNMENT, room = (size_t)(arena->end - arena->next);
    if (size > room || padding + round_up(size, ALIGNMENT) > room)
        return NULL;
    char *block = arena->next + padding;
    arena->next = block + round_up(size, ALIGNMENT);
    return block;
}
