// F.threads, F.cpu and F.clock, and a Lua state's hold on the thread pool.
#define _POSIX_C_SOURCE 200809L // for clock_gettime
#include "base/cpu.h"
#include "base/parallel.h"
#include "bind/module.h"
#include "bind/object.h"

#include <stdlib.h>
#include <time.h>

static const Type POOL_HOLD_TYPE = {"thread pool", sizeof(bool), false};

static int release_pool(lua_State *L) {
    bool *held = check_object(L, 1, "self", &POOL_HOLD_TYPE);
    if (*held)
        parallel_release();
    *held = false;
    return 0;
}

// Lua finalizes in reverse order of creation, so the threads are joined before it unloads this library.
static void hold_pool(lua_State *L) {
    register_type(L, &POOL_HOLD_TYPE, (const luaL_Reg[]){{"__gc", release_pool}, {NULL, NULL}});
    bool *held = new_object(L, &POOL_HOLD_TYPE);
    parallel_retain();
    *held = true;
    lua_rawsetp(L, LUA_REGISTRYINDEX, &POOL_HOLD_TYPE.size);
}

// The count that FRUSTUM_THREADS asks for, or 0.
static int threads_from_environment(lua_State *L) {
    const char *text = getenv("FRUSTUM_THREADS");
    if (!text || !*text)
        return 0;
    char *end = NULL;
    long count = strtol(text, &end, 10);
    if (*end || count < 1 || count > MAX_THREADS)
        luaL_error(L, "bad FRUSTUM_THREADS (integer from 1 to %d expected, got \"%s\")", MAX_THREADS, text);
    return (int)count;
}

static int threads(lua_State *L) {
    if (!is_absent(L, 1))
        parallel_set_threads((int)check_integer(L, 1, "count", 1, MAX_THREADS));
    lua_pushinteger(L, parallel_threads());
    return 1;
}

static int cpu(lua_State *L) {
    lua_pushstring(L, cpu_name());
    return 1;
}

// os.clock adds up the time of all threads, so it cannot time a frame.
static int clock_seconds(lua_State *L) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    lua_pushnumber(L, (double)now.tv_sec + 1e-9 * (double)now.tv_nsec);
    return 1;
}

void open_machine(lua_State *L) {
    const char *choices = cpu_choose();
    if (choices)
        luaL_error(L, "bad FRUSTUM_CPU (%s expected, got \"%s\")", choices, getenv("FRUSTUM_CPU"));
    int count = threads_from_environment(L);
    if (count)
        parallel_set_threads(count);
    hold_pool(L);
    luaL_setfuncs(
        L, (const luaL_Reg[]){{"threads", threads}, {"cpu", cpu}, {"clock", clock_seconds}, {NULL, NULL}}, 0);
}
