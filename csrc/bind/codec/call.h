// Calls a codec from Lua. Its memory is freed as it returns or, after an error, by the collector.
#pragma once

#include "bind/compat.h"
#include "codec/memory.h"

// Like a lua_CFunction, but it may return FAILED to give nil and the problem that `memory` has recorded.
typedef struct {
    const char *name;
    int (*run)(lua_State *L, Memory *memory);
} Codec;

#define FAILED (-1)

// Adds functions to the table on top of the stack. The list is static, and ends with NULL.
void add_codecs(lua_State *L, const Codec codecs[]);

extern const Codec GEOMETRY_CODECS[], PART_CODECS[], GLTF_CODECS[];

Bytes check_bytes(lua_State *L, int index);

// A whole number from 0 to `limit`.
size_t check_size(lua_State *L, int index, size_t limit);

// The same from a field of the table on top of the stack. Gives 0 for nil.
size_t get_size(lua_State *L, const char *key, size_t limit);

// A string of whole elements.
const void *check_elements(lua_State *L, int index, size_t element_size, size_t *count);

// Refuses argument `index` unless all its indices are from 1 to `limit`.
void check_indices_within(lua_State *L, int index, const uint32_t *indices, size_t count, size_t limit);

// These give 1.
int push_bytes(lua_State *L, Bytes bytes);
int push_buffer(lua_State *L, Buffer buffer);
