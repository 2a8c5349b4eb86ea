#include "bind/codec/call.h"

#include <stdlib.h>

// The Call lies on the stack above every codec's arguments.
#define CALL_SLOT 11

typedef struct CallBlock {
    struct CallBlock *next;
    size_t size; // with this header
    double body[];
} CallBlock;

// The blocks come straight from the state's allocator, so that the next call can use the same memory.
typedef struct {
    Memory memory;
    lua_State *L;
    CallBlock *blocks;
} Call;

static const char CALL_TYPE[] = "frustum.codec call";

static void *reallocate(lua_State *L, void *block, size_t old_size, size_t size) {
    void *context = NULL;
    lua_Alloc allocate = lua_getallocf(L, &context);
    return allocate(context, block, old_size, size);
}

static void *resize(Memory *memory, void *body, size_t size) {
    Call *call = (Call *)memory;
    CallBlock **link = &call->blocks;
    while (body && (*link)->body != body)
        link = &(*link)->next;
    CallBlock *old = body ? *link : NULL, *next = body ? old->next : *link;
    CallBlock *block =
        size > SIZE_MAX / 4 ? NULL : reallocate(call->L, old, old ? old->size : 0, sizeof(CallBlock) + size);
    if (!block) {
        lua_pushliteral(call->L, "not enough memory");
        lua_error(call->L);
        abort();
    }
    block->next = next;
    block->size = sizeof(CallBlock) + size;
    *link = block;
    return block->body;
}

static void free_blocks(lua_State *L, Call *call) {
    if (call->memory.held)
        call->memory.release(call->memory.held);
    call->memory.held = NULL;
    while (call->blocks) {
        CallBlock *block = call->blocks;
        call->blocks = block->next;
        reallocate(L, block, block->size, 0);
    }
}

static int collect(lua_State *L) {
    free_blocks(L, luaL_checkudata(L, 1, CALL_TYPE));
    return 0;
}

// A codec's upvalues. The spare is a weak table with the Call of the last codec that returned, since making
// one takes longer than many a codec does.
enum { CODEC = 1, CALL_METATABLE, SPARE };

static Call *push_call(lua_State *L) {
    if (lua_rawgeti(L, lua_upvalueindex(SPARE), 1) == LUA_TNIL) {
        lua_pop(L, 1);
        *(Call *)lua_newuserdatauv(L, sizeof(Call), 0) = (Call){.memory.resize = resize};
        lua_pushvalue(L, lua_upvalueindex(CALL_METATABLE));
        lua_setmetatable(L, -2);
    }
    lua_pushnil(L);
    lua_rawseti(L, lua_upvalueindex(SPARE), 1);
    Call *call = lua_touserdata(L, -1);
    call->L = L;
    call->memory.problem[0] = 0;
    return call;
}

static int run_codec(lua_State *L) {
    const Codec *codec = lua_touserdata(L, lua_upvalueindex(CODEC));
    lua_settop(L, CALL_SLOT - 1);
    Call *call = push_call(L);
    int results = codec->run(L, &call->memory);
    free_blocks(L, call);
    if (results == FAILED) {
        lua_pushnil(L);
        lua_pushstring(L, call->memory.problem);
    }
    lua_pushvalue(L, CALL_SLOT);
    lua_rawseti(L, lua_upvalueindex(SPARE), 1);
    return results == FAILED ? 2 : results;
}

void add_codecs(lua_State *L, const Codec codecs[]) {
    luaL_newmetatable(L, CALL_TYPE);
    lua_pushcfunction(L, collect);
    lua_setfield(L, -2, "__gc");
    lua_createtable(L, 1, 1);
    lua_pushliteral(L, "v");
    lua_setfield(L, -2, "__mode");
    lua_pushvalue(L, -1);
    lua_setmetatable(L, -2);
    for (const Codec *codec = codecs; codec->name; codec++) {
        lua_pushlightuserdata(L, (void *)codec);
        lua_pushvalue(L, -3);
        lua_pushvalue(L, -3);
        lua_pushcclosure(L, run_codec, 3);
        lua_setfield(L, -4, codec->name);
    }
    lua_pop(L, 2);
}

Bytes check_bytes(lua_State *L, int index) {
    Bytes bytes = {0};
    luaL_checktype(L, index, LUA_TSTRING);
    bytes.data = lua_tolstring(L, index, &bytes.size);
    return bytes;
}

size_t check_size(lua_State *L, int index, size_t limit) {
    double value = luaL_checknumber(L, index);
    luaL_argcheck(L, value >= 0 && value <= (double)limit && value == (double)(size_t)value, index,
                  "out of range");
    return (size_t)value;
}

size_t get_size(lua_State *L, const char *key, size_t limit) {
    size_t size = lua_getfield(L, -1, key) == LUA_TNIL ? 0 : check_size(L, -1, limit);
    lua_pop(L, 1);
    return size;
}

// Lua aligns the bytes of a string as it does a pointer.
const void *check_elements(lua_State *L, int index, size_t element_size, size_t *count) {
    Bytes bytes = check_bytes(L, index);
    luaL_argcheck(L, element_size > 0 && bytes.size % element_size == 0, index, "wrong length");
    *count = bytes.size / element_size;
    return bytes.data;
}

int push_bytes(lua_State *L, Bytes bytes) {
    lua_pushlstring(L, bytes.size ? bytes.data : "", bytes.size);
    return 1;
}

int push_buffer(lua_State *L, Buffer buffer) {
    return push_bytes(L, (Bytes){buffer.data, buffer.size});
}

void check_indices_within(lua_State *L, int index, const uint32_t *indices, size_t count, size_t limit) {
    bool in_range = true;
    for (size_t i = 0; i < count; i++)
        in_range &= indices[i] - (size_t)1 < limit;
    luaL_argcheck(L, in_range, index, "index out of range");
}
