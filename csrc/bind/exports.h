// What the core module lends the codec module, through the registry. With it the codecs work straight on
// images and arrays, and on the one pool of threads.
#pragma once

#include "base/parallel.h"
#include "bind/compat.h"
#include "image/image.h"

#define CORE_EXPORTS_KEY "frustum.core exports"

typedef struct {
    const char *const *format_names;
    Image *(*check_image)(lua_State *L, int index, const char *name);
    Image *(*push_unfilled_image)(lua_State *L, int width, int height, ImageFormat format);
    void *(*check_array_bytes)(lua_State *L, int index, size_t *size);
    void (*parallel_for)(size_t count, int workers, ParallelTask *task, void *context);
    int (*parallel_threads)(void);
} CoreExports;

void publish_exports(lua_State *L);

static inline const CoreExports *core_exports(lua_State *L) {
    lua_getfield(L, LUA_REGISTRYINDEX, CORE_EXPORTS_KEY);
    const CoreExports *exports = lua_touserdata(L, -1);
    if (!exports)
        luaL_error(L, "frustum.codec needs frustum.core to be loaded");
    lua_pop(L, 1);
    return exports;
}
