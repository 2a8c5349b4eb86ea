#include "codec/memory.h"

#include <stdarg.h>

#define FIRST_CAPACITY 256

bool fail(Memory *memory, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(memory->problem, sizeof memory->problem, format, arguments);
    va_end(arguments);
    return false;
}

bool fail_without(Memory *memory, const char *library) {
    return fail(memory, "it needs the library %s, and frustum was built without it", library);
}

void *allocate_array(Memory *memory, size_t count, size_t element_size) {
    size_t size = 0;
    return memory->resize(memory, NULL, __builtin_mul_overflow(count, element_size, &size) ? SIZE_MAX : size);
}

void buffer_reserve(Memory *memory, Buffer *buffer, size_t extra) {
    if (buffer->data && extra <= buffer->capacity - buffer->size)
        return;
    size_t needed = extra > SIZE_MAX - buffer->size ? SIZE_MAX : buffer->size + extra;
    size_t capacity = MAX(needed, MAX(2 * buffer->capacity, FIRST_CAPACITY));
    buffer->data = memory->resize(memory, buffer->data, capacity);
    buffer->capacity = capacity;
}
