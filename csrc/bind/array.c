#include "bind/array.h"

#include "base/pages.h"

const Type ARRAY_TYPE = {"array", sizeof(Array), false};

Array *new_array(lua_State *L, NumberType type, size_t length) {
    if (length > MAX_ARRAY_LENGTH)
        luaL_error(L, "an array holds at most %d elements, not %I", MAX_ARRAY_LENGTH, (lua_Integer)length);
    Layout layout = {0};
    layout_take(&layout, length, number_size(type));
    Array *array = new_object_with_buffers(L, &ARRAY_TYPE, &layout);
    *array = (Array){type, length, length, layout_take(&layout, length, number_size(type))};
    prefer_huge_pages(array->data, length * number_size(type));
    return array;
}

Array *check_out_array(lua_State *L, int out, NumberType type, size_t length) {
    if (out == 0 || is_absent(L, out))
        return NULL;
    Array *array = check_object(L, out, "out", &ARRAY_TYPE);
    if (array->type != type)
        bad_argument(L, "out", "%s array expected, got %s array", NUMBER_TYPE_NAMES[type],
                     NUMBER_TYPE_NAMES[array->type]);
    if (array->capacity < length)
        bad_argument(L, "out", "array with room for %I elements expected, got a capacity of %I",
                     (lua_Integer)length, (lua_Integer)array->capacity);
    return array;
}

Array *push_out_array(lua_State *L, int out, NumberType type, size_t length) {
    Array *array = check_out_array(L, out, type, length);
    if (!array)
        return new_array(L, type, length);
    array->length = length;
    lua_pushvalue(L, out);
    return array;
}

Array *prepare_out_array(lua_State *L, int out, NumberType type, size_t length, size_t capacity) {
    Array *array = check_out_array(L, out, type, length);
    if (!array) {
        array = new_array(L, type, capacity);
        lua_replace(L, out);
    }
    return array;
}

int give_out_array(lua_State *L, int out, Array *array, size_t length) {
    array->length = length;
    lua_pushvalue(L, out);
    return 1;
}
