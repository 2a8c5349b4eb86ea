// Reads the draws of a pass into a block of memory. Nothing here runs Lua code unless it raises or the block
// must grow, so all that the draws point to stays as it was read.
#pragma once

#include "bind/clip_planes.h"
#include "pass/volumes.h"

#define MAX_PASS_ITEMS (1 << 22) // draws and lists
#define MAX_LIST_DEPTH 32

// For an item inside `depth` lists. A list may be there many times over, so a few can stand for very many
// items.
static inline void check_list_limits(lua_State *L, const char *name, int depth, int items) {
    if (depth > MAX_LIST_DEPTH)
        bad_argument(L, name, "lists nested at most %d deep expected, got more, or a cycle", MAX_LIST_DEPTH);
    if (items > MAX_PASS_ITEMS)
        bad_argument(L, name, "at most %d draws and lists expected, got more", MAX_PASS_ITEMS);
}

typedef struct {
    lua_State *L;
    // Draws fill the block from its start, and what they point to fills it from its end.
    Draw *draws;
    size_t draw_count;
    char *data;
    size_t lacking; // bytes; once it is not 0, the items are only counted

    VolumeDraw *volumes;
    int item_count, volume_count;
    const View *view;
    int default_shader, pass_uniforms, volume_key; // stack indices
    int bare_meshes; // 0, or a table that gets each mesh of triangles with no shell as a key
    PassConstants constants;
    const void *target;
} DrawReader;

// Reads the `length` items of the table at `list`. Returns false if it had to grow the block instead: the
// caller then starts again.
bool read_draws(DrawReader *reader, int list, size_t length);

// Checks all of the table's keys, and leaves values on the stack.
void read_volume_draw(lua_State *L, int table, VolumeDraw *draw);
