// Memory for one call of a codec. The caller owns every block and frees them all afterwards. A failed
// allocation does not return: it unwinds to the caller, so while a codec allocates it holds no resource but
// the one in `held`.
#pragma once

#include "base/common.h"

#include <stdio.h>

// MinGW formats as C99 does, but to its compiler `printf` means Microsoft's formats.
#ifdef __MINGW_PRINTF_FORMAT
#define PRINTF_FORMAT __MINGW_PRINTF_FORMAT
#else
#define PRINTF_FORMAT printf
#endif

typedef struct Memory {
    // Like realloc, from NULL or from an earlier block. The result is aligned for a double.
    void *(*resize)(struct Memory *memory, void *block, size_t size);
    void *held; // an object of a library that allocates for itself. The caller passes it to `release`
    void (*release)(void *held);
    char problem[256]; // why the codec returned false
} Memory;

typedef struct {
    const char *data;
    size_t size;
} Bytes;

// Grows as it is filled. It starts as {0}.
typedef struct {
    char *data;
    size_t size, capacity;
} Buffer;

// Records the problem and returns false. Use no float conversions: they depend on the locale.
bool fail(Memory *memory, const char *format, ...) __attribute__((format(PRINTF_FORMAT, 2, 3)));

// The problem of a codec whose library was not found when the module was built.
bool fail_without(Memory *memory, const char *library);

void *allocate_array(Memory *memory, size_t count, size_t element_size);

// Makes room for `extra` more bytes.
void buffer_reserve(Memory *memory, Buffer *buffer, size_t extra);

// Adds `size` uninitialized bytes, and gives their address, which holds until the buffer next grows.
static inline void *buffer_add(Memory *memory, Buffer *buffer, size_t size) {
    if (!buffer->data || size > buffer->capacity - buffer->size)
        buffer_reserve(memory, buffer, size);
    buffer->size += size;
    return buffer->data + buffer->size - size;
}

#define BUFFER_ADD(memory, buffer, Element, count)                                                           \
    ((Element *)buffer_add(memory, buffer, (count) * sizeof(Element)))
