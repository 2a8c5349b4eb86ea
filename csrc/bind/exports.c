#include "bind/exports.h"

#include "bind/array.h"
#include "bind/image.h"

static void *check_array_bytes(lua_State *L, int index, size_t *size) {
    Array *array = check_object(L, index, "array", &ARRAY_TYPE);
    *size = array->length * number_size(array->type);
    return array->data;
}

void publish_exports(lua_State *L) {
    static const CoreExports EXPORTS = {FORMAT_NAMES,      check_image,  push_unfilled_image,
                                        check_array_bytes, parallel_for, parallel_threads};
    lua_pushlightuserdata(L, (void *)&EXPORTS);
    lua_setfield(L, LUA_REGISTRYINDEX, CORE_EXPORTS_KEY);
}
