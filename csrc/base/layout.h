// Checked sizes. The core never allocates: an object describes its buffers once, in a function that takes a
// Layout. The caller runs that function to measure, gets the memory, and runs it again to place the buffers.
#pragma once

#include "base/common.h"

// A cache line, and the widest vector.
#define ALIGNMENT 64

typedef struct {
    char *base;  // NULL while measuring
    size_t size; // SIZE_MAX once the total has overflowed
} Layout;

// Bytes of memory, at any alignment, that a measured layout needs. SIZE_MAX if there can be no such memory.
static inline size_t layout_bytes(Layout measured) {
    return measured.size > SIZE_MAX / 2 ? SIZE_MAX : measured.size + ALIGNMENT;
}

static inline Layout layout_at(void *memory) {
    return (Layout){(char *)memory + (-(uintptr_t)memory % ALIGNMENT), 0};
}

// An aligned, uninitialized buffer. One vector can be read from any of its elements, or written over its end.
static inline void *layout_take(Layout *layout, size_t count, size_t element_size) {
    size_t start = layout->size, bytes = 0;
    if (start > SIZE_MAX / 4 || __builtin_mul_overflow(count, element_size, &bytes) || bytes > SIZE_MAX / 4) {
        layout->size = SIZE_MAX;
        return NULL;
    }
    layout->size = start + round_up(bytes, ALIGNMENT) + ALIGNMENT;
    return layout->base ? layout->base + start : NULL;
}

#define LAYOUT_ARRAY(layout, Element, count) ((Element *)layout_take(layout, count, sizeof(Element)))
