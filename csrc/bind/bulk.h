// Bulk data: an array, a flat table of numbers, or a string of packed little-endian values. Nothing here
// allocates or runs Lua code, and errors have the form of bind/check.h.
//
//     Bulk positions = check_bulk(L, 2, "positions", NUMBER_F32);
//     size_t vertices = bulk_items(L, &positions, 3);
//     bulk_validate(L, &positions, NUMBER_F32);    // only if a failed read would spoil something
//     bulk_read(L, &positions, 0, 3 * vertices, NUMBER_F32, buffer);
//
// The value must stay at its stack index. If a finalizer changes it meanwhile, reads stay within its memory.
#pragma once

#include "bind/array.h"

typedef struct {
    const void *data; // NULL for a table. A string has no room after its end
    NumberType type;  // of `data`
    size_t count;     // of numbers
    int index;        // absolute
    const char *name;
} Bulk;

// A string is taken to hold the `packed` type. An array has its own.
Bulk check_bulk(lua_State *L, int index, const char *name, NumberType packed);

// The number of items of `size` numbers. Raises if some numbers are left over.
size_t bulk_items(lua_State *L, const Bulk *bulk, size_t size);

// The numbers themselves if they are aligned values of that type, else NULL.
static inline const void *bulk_pointer(const Bulk *bulk, NumberType type) {
    return bulk->type == type && (uintptr_t)bulk->data % number_size(type) == 0 ? bulk->data : NULL;
}

// Converts `count` numbers from position `first`, counted from 0. Raises, perhaps with some already written,
// at an element that is no number or that an integer type cannot hold.
void bulk_read(lua_State *L, const Bulk *bulk, size_t first, size_t count, NumberType type, void *to);

// Raises whatever reading all of it as that type would. Takes no time for packed data that cannot fail.
void bulk_validate(lua_State *L, const Bulk *bulk, NumberType type);

// Raises unless the values, which are elements `first` onwards of the argument `name`, fit the type.
void check_numbers_fit(lua_State *L, const char *name, const double *values, size_t first, size_t count,
                       NumberType type);

// Raises unless those elements are all from 1 to `items`.
void check_index_range(lua_State *L, const char *name, const uint32_t *values, size_t first, size_t count,
                       size_t items);

// Leaves a measured layout ready to place its buffers in the work block. It can run finalizers; no more Lua
// code may run while the buffers are in use.
void take_work_block(lua_State *L, Layout *layout);

// How many numbers to convert at a time, on the C stack. Items of 2, 3, 4, 6 or 16 numbers fill it exactly.
#define BULK_CHUNK 768
