#include "bind/blocks.h"

#include "base/pages.h"

#define SMALL_BLOCK (8 << 20) // one of this size is kept for good

// Its address is the registry's key for the table of frustum.working_memory.
static const char KEY;

// The lists in that table.
enum { BLOCKS = 1, RECENT, SMALL };

// Pushes nil before the first block is made.
static void push_list(lua_State *L, int list) {
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &KEY) == LUA_TTABLE) {
        lua_rawgeti(L, -1, list);
        lua_remove(L, -2);
    }
}

Block push_block(lua_State *L, BlockKind kind) {
    push_list(L, BLOCKS);
    if (lua_istable(L, -1)) {
        lua_rawgeti(L, -1, (int)kind + 1);
        lua_remove(L, -2);
    }
    return (Block){lua_touserdata(L, -1), lua_rawlen(L, -1)};
}

// Stores the block at the top of the stack.
static void keep_in(lua_State *L, int list, BlockKind kind) {
    push_list(L, list);
    lua_pushvalue(L, -2);
    lua_rawseti(L, -2, (int)kind + 1);
    lua_pop(L, 1);
}

void grow_block(lua_State *L, BlockKind kind, size_t size) {
    luaL_checkstack(L, 4, NULL);
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &KEY) != LUA_TTABLE) {
        lua_getglobal(L, "require");
        lua_pushliteral(L, "frustum.working_memory");
        lua_call(L, 1, 1);
        lua_rawsetp(L, LUA_REGISTRYINDEX, &KEY);
    }
    size = round_up(size + size / 4, 1 << 16);
    prefer_huge_pages(lua_newuserdatauv(L, size, 0), size);
    keep_in(L, BLOCKS, kind);
    keep_in(L, size <= SMALL_BLOCK ? SMALL : RECENT, kind);
    lua_pop(L, 2);
}

void note_block_use(lua_State *L, BlockKind kind, Block block, size_t used) {
    if (block.size > SMALL_BLOCK && used >= block.size / 8) {
        push_block(L, kind);
        keep_in(L, RECENT, kind);
        lua_pop(L, 1);
    }
}

bool place_in_work_block(lua_State *L, Layout *layout) {
    Block block = push_block(L, WORK_BLOCK);
    if (block.size < layout_bytes(*layout)) {
        grow_block(L, WORK_BLOCK, layout_bytes(*layout));
        return false;
    }
    note_block_use(L, WORK_BLOCK, block, layout_bytes(*layout));
    *layout = layout_at(block.start);
    return true;
}
