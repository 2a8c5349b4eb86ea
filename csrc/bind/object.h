// Makes and recognizes this module's userdata. An object and its buffers are one userdata: the collector
// counts all of it, an error cannot leak it, and it needs no finalizer.
//
// Making a userdata can run the collector, and so any finalizer. Afterwards, trust only the objects that are
// on the stack, and read again whatever Lua code could have changed in them.
#pragma once

#include "base/layout.h"
#include "bind/check.h"

typedef struct {
    const char *name;
    size_t size; // of the C struct, which may need no more than 8-byte alignment
    // Holds only numbers, so a size and a tag are check enough. That is much faster than finding a metatable.
    bool is_value;
} Type;

// Every userdata starts with its type's address.
typedef struct {
    const Type *type;
    double body[];
} Userdata;

// Makes the metatable. `functions` holds methods and metamethods. If there is an __index among them, it
// must leave the methods to push_method.
void register_type(lua_State *L, const Type *type, const luaL_Reg functions[]);

// Ends an __index whose key is no field. Reading a name that a value does not have is misuse.
int push_method(lua_State *L);

// Pushes an object whose struct is zeroed.
void *new_object(lua_State *L, const Type *type);

// The same, with room for the buffers that `layout` has measured. Leaves `layout` ready to place them.
void *new_object_with_buffers(lua_State *L, const Type *type, Layout *layout);

// Pushes memory for the running call alone. Leaves `layout` ready to place what it has measured.
void new_scratch(lua_State *L, Layout *layout);

// Pops a value, and keeps it alive as long as the object at `index` lives. Slots count from 1. The first use
// on an object can run finalizers, so it must come before Lua code can reach that object. Later ones cannot.
void keep_value(lua_State *L, int index, int slot);

// Pushes what keep_value kept, or nil.
void push_kept_value(lua_State *L, int index, int slot);

bool has_metatable_of(lua_State *L, int index, const Type *type);

// The struct, or NULL if the value is anything else.
static inline void *test_object(lua_State *L, int index, const Type *type) {
    Userdata *userdata = lua_touserdata(L, index);
    if (!LIKELY(userdata && lua_rawlen(L, index) >= sizeof(Userdata) + type->size && userdata->type == type))
        return NULL;
    return LIKELY(type->is_value) || has_metatable_of(L, index, type) ? userdata->body : NULL;
}

static inline void *check_object(lua_State *L, int index, const char *name, const Type *type) {
    void *object = test_object(L, index, type);
    if (!object)
        bad_value(L, index, name, type->name);
    return object;
}
