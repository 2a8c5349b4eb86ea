// The memory that a Lua state keeps from one pass to the next, so that a repeated pass makes no garbage. A
// large block goes back once a few collections have passed without a pass that needed it.
#pragma once

#include "base/layout.h"
#include "bind/compat.h"

typedef enum { DRAW_BLOCK, WORK_BLOCK, BLOCK_KINDS } BlockKind;

typedef struct {
    char *start;
    size_t size;
} Block;

// The block must stay on the stack while it is in use.
Block push_block(lua_State *L, BlockKind kind);

// This can run finalizers, which can change anything, so the arguments must then be read again.
void grow_block(lua_State *L, BlockKind kind, size_t size);

// Keeps the block for longer, unless it is far larger than was needed. Never allocates.
void note_block_use(lua_State *L, BlockKind kind, Block block, size_t used);

// Leaves a measured layout ready to place its buffers. Returns false if it had to grow the block instead.
bool place_in_work_block(lua_State *L, Layout *layout);
