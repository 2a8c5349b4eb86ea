// F.array: packed numbers of one type. The capacity and the address never change; the length may.
#pragma once

#include "bind/object.h"
#include "math/numbers.h"

#define MAX_ARRAY_LENGTH (1 << 30)

typedef struct {
    NumberType type;
    size_t length, capacity;
    void *data; // from layout_take: aligned, and one vector can be read or written over its end
} Array;

extern const Type ARRAY_TYPE;

static inline Array *test_array(lua_State *L, int index) {
    return test_object(L, index, &ARRAY_TYPE);
}

// Pushes an array whose elements the caller must fill. Raises if it would be too long.
Array *new_array(lua_State *L, NumberType type, size_t length);

// The array given as `out`, or NULL for nil. Raises unless it has that type and room for `length` elements.
Array *check_out_array(lua_State *L, int out, NumberType type, size_t length);

// Pushes the array at `out` with its length set, or a new one if that is nil or `out` is 0. Call it once
// nothing else can fail, then fill the elements.
Array *push_out_array(lua_State *L, int out, NumberType type, size_t length);

// The same in two steps, for a call that can still fail after it has allocated. The first leaves the array at
// `out`, which must be on the stack, unchanged as yet; a new one gets `capacity`. The second gives 1.
Array *prepare_out_array(lua_State *L, int out, NumberType type, size_t length, size_t capacity);
int give_out_array(lua_State *L, int out, Array *array, size_t length);

// A method that is defined apart from its type.
int array_add_scaled(lua_State *L);
