#include "bind/object.h"

#include <string.h>

// Tools probe for names that start with an underscore, so those are nil.
int push_method(lua_State *L) {
    lua_settop(L, 2);
    lua_pushvalue(L, 2);
    if (LIKELY(lua_rawget(L, lua_upvalueindex(1)) != LUA_TNIL))
        return 1;
    const Type *type = lua_touserdata(L, lua_upvalueindex(2));
    int kind = lua_type(L, 2);
    if (kind == LUA_TNUMBER && strcmp(type->name, "mat4") == 0)
        bad_argument(L, "key",
                     "method expected, got a number: use get(row, column), position() or to_table(layout)");
    if (type->is_value && (kind == LUA_TNUMBER || (kind == LUA_TSTRING && lua_tostring(L, 2)[0] != '_')))
        bad_value(L, 2, "key", lua_pushfstring(L, "field or method of a %s", type->name));
    return 1;
}

// Gives the function the upvalues that push_method needs.
static void push_indexer(lua_State *L, lua_CFunction function, int methods, const Type *type) {
    lua_pushvalue(L, methods);
    lua_pushlightuserdata(L, (void *)type);
    lua_pushcclosure(L, function, 2);
}

void register_type(lua_State *L, const Type *type, const luaL_Reg functions[]) {
    // Loading the module again must not orphan the objects that exist.
    bool registered = lua_rawgetp(L, LUA_REGISTRYINDEX, type) == LUA_TTABLE;
    lua_pop(L, 1);
    if (registered)
        return;

    lua_newtable(L);
    lua_newtable(L);
    int metatable = lua_gettop(L) - 1, methods = metatable + 1;
    lua_pushstring(L, type->name);
    lua_setfield(L, metatable, "__name");
    lua_pushvalue(L, methods);
    lua_setfield(L, metatable, "__index");
    for (const luaL_Reg *function = functions; function->name; function++) {
        if (strcmp(function->name, "__index") == 0)
            push_indexer(L, function->func, methods, type);
        else
            lua_pushcfunction(L, function->func);
        lua_setfield(L, strncmp(function->name, "__", 2) == 0 ? metatable : methods, function->name);
    }
    if (type->is_value) {
        lua_newtable(L);
        push_indexer(L, push_method, methods, type);
        lua_setfield(L, -2, "__index");
        lua_setmetatable(L, methods);
    }
    lua_setfield(L, metatable, "methods"); // lets the Lua parts add methods, and tools list them
    lua_rawsetp(L, LUA_REGISTRYINDEX, type);
}

static void *new_userdata(lua_State *L, const Type *type, size_t extra) {
    Userdata *userdata = lua_newuserdatauv(L, sizeof(Userdata) + type->size + extra, !type->is_value);
    userdata->type = type;
    memset(userdata->body, 0, type->size);
    lua_rawgetp(L, LUA_REGISTRYINDEX, type);
    lua_setmetatable(L, -2);
    return userdata->body;
}

void *new_object(lua_State *L, const Type *type) {
    return new_userdata(L, type, 0);
}

static size_t checked_bytes(lua_State *L, Layout measured) {
    if (layout_bytes(measured) == SIZE_MAX)
        luaL_error(L, "not enough memory");
    return layout_bytes(measured);
}

void *new_object_with_buffers(lua_State *L, const Type *type, Layout *layout) {
    char *object = new_userdata(L, type, checked_bytes(L, *layout));
    *layout = layout_at(object + type->size);
    return object;
}

void new_scratch(lua_State *L, Layout *layout) {
    *layout = layout_at(lua_newuserdatauv(L, checked_bytes(L, *layout), 0));
}

void keep_value(lua_State *L, int index, int slot) {
    index = lua_absindex(L, index);
    if (lua_getiuservalue(L, index, 1) != LUA_TTABLE) {
        lua_pop(L, 1);
        lua_newtable(L);
        lua_pushvalue(L, -1);
        lua_setiuservalue(L, index, 1);
    }
    lua_insert(L, -2);
    lua_rawseti(L, -2, slot);
    lua_pop(L, 1);
}

void push_kept_value(lua_State *L, int index, int slot) {
    if (lua_getiuservalue(L, index, 1) == LUA_TTABLE) {
        lua_rawgeti(L, -1, slot);
        lua_remove(L, -2);
    }
}

bool has_metatable_of(lua_State *L, int index, const Type *type) {
    if (!lua_getmetatable(L, index))
        return false;
    lua_rawgetp(L, LUA_REGISTRYINDEX, type);
    bool same = lua_rawequal(L, -1, -2);
    lua_pop(L, 2);
    return same;
}
