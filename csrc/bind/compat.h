// Lua's C API as 5.4 has it. Whatever Lua 5.5 and LuaJIT do differently is settled here and nowhere else.
// Lua 5.5 needs nothing. LuaJIT has the API of 5.1, and gets the parts of 5.4's that the bindings call.
#pragma once

#include <lauxlib.h>
#include <lua.h>

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

#if LUA_VERSION_NUM == 502 || LUA_VERSION_NUM == 503
#error "frustum needs Lua 5.4, Lua 5.5, Lua 5.1 or LuaJIT"
#endif

#if LUA_VERSION_NUM == 501
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static inline int lua_absindex(lua_State *L, int index) {
    return index < 0 && index > LUA_REGISTRYINDEX ? lua_gettop(L) + index + 1 : index;
}

// lua_objlen would turn a number into a string. It gives 0 for light userdata and cdata, as wanted.
static inline size_t lua_rawlen(lua_State *L, int index) {
    return lua_type(L, index) == LUA_TNUMBER ? 0 : lua_objlen(L, index);
}

// In 5.4 these return the type of what they push.
static inline int pushed_type(lua_State *L) {
    return lua_type(L, -1);
}
#define lua_getfield(L, index, key) (lua_getfield(L, index, key), pushed_type(L))
#define lua_rawget(L, index) (lua_rawget(L, index), pushed_type(L))
#define lua_rawgeti(L, index, n) (lua_rawgeti(L, index, (int)(n)), pushed_type(L))

static inline int lua_rawgetp(lua_State *L, int index, const void *key) {
    index = lua_absindex(L, index);
    lua_pushlightuserdata(L, (void *)key);
    return lua_rawget(L, index);
}

static inline void lua_rawsetp(lua_State *L, int index, const void *key) {
    index = lua_absindex(L, index);
    lua_pushlightuserdata(L, (void *)key);
    lua_insert(L, -2);
    lua_rawset(L, index);
}

// LuaJIT has this one, but LuaRocks often builds for it with the headers of Lua 5.1, which do not.
#define luaL_setfuncs(L, ...) luaL_openlib(L, NULL, __VA_ARGS__)

// LuaJIT does not count nested calls from C, so a metamethod that recursed through one would overflow the C
// stack.
static inline void call_unless_too_deep(lua_State *L, int arguments, int results) {
    enum { MAX_CALL_DEPTH = 4000 };
    if (lua_getstack(L, MAX_CALL_DEPTH, &(lua_Debug){0}))
        luaL_error(L, "C stack overflow");
    lua_call(L, arguments, results);
}
#define lua_call call_unless_too_deep

// Its collector takes one small step for an allocation of any size, and would never catch up with large ones.
static inline void collect_in_proportion(lua_State *L, size_t size) {
    enum {
        IS_RUNNING = 9,
        LARGE_KIB = 16,
        MOST_KIB = 1 << 21
    }; // the headers of Lua 5.1 lack LUA_GCISRUNNING
    size_t kib = size >> 10;
    if (kib >= LARGE_KIB && kib < MOST_KIB && lua_gc(L, IS_RUNNING, 0) == 1)
        lua_gc(L, LUA_GCSTEP, (int)kib);
}

// A userdata's environment serves as its one user value, which must be a table. The registry stands for nil.
static inline void *lua_newuserdatauv(lua_State *L, size_t size, int user_values) {
    collect_in_proportion(L, size);
    void *memory = lua_newuserdata(L, size);
    if (user_values) {
        lua_pushvalue(L, LUA_REGISTRYINDEX);
        lua_setfenv(L, -2);
    }
    return memory;
}

static inline int lua_getiuservalue(lua_State *L, int index, int slot) {
    lua_getfenv(L, index);
    if (slot != 1 || lua_rawequal(L, -1, LUA_REGISTRYINDEX)) {
        lua_pop(L, 1);
        lua_pushnil(L);
    }
    return pushed_type(L);
}

#define lua_setiuservalue(L, index, slot) lua_setfenv(L, index)

// LuaJIT's formats lack %I, so each conversion is done by itself.
static inline const char *push_formatted_list(lua_State *L, const char *format, va_list arguments) {
    luaL_checkstack(L, 3, NULL);
    lua_pushliteral(L, "");
    for (const char *mark = NULL; (mark = strchr(format, '%')) != NULL; format = mark + 2) {
        char digits[24];
        lua_pushlstring(L, format, (size_t)(mark - format));
        if (mark[1] == 'I') {
            snprintf(digits, sizeof digits, "%lld", (long long)va_arg(arguments, lua_Integer));
            lua_pushstring(L, digits);
        } else if (mark[1] == 's') {
            lua_pushfstring(L, "%s", va_arg(arguments, const char *));
        } else if (mark[1] == 'f') {
            lua_pushfstring(L, "%f", va_arg(arguments, lua_Number));
        } else if (mark[1] == 'p') {
            lua_pushfstring(L, "%p", va_arg(arguments, void *));
        } else if (mark[1] == '%') {
            lua_pushliteral(L, "%");
        } else {
            lua_pushfstring(L, mark[1] == 'c' ? "%c" : "%d", va_arg(arguments, int));
        }
        lua_concat(L, 3);
    }
    lua_pushstring(L, format);
    lua_concat(L, 2);
    return lua_tostring(L, -1);
}

static inline const char *push_formatted(lua_State *L, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = push_formatted_list(L, format, arguments);
    va_end(arguments);
    return text;
}

#define lua_pushvfstring push_formatted_list
#define lua_pushfstring push_formatted
#define luaL_error(L, ...) luaL_error(L, "%s", push_formatted(L, __VA_ARGS__))
#endif
