#include "bind/bulk.h"

#include "bind/blocks.h"
#include "math/batch.h"

#include <math.h>
#include <string.h>

// Pops many at a time, and only checks if `values` is NULL: each call into Lua is a third of the time.
static void load_table(lua_State *L, const Bulk *bulk, size_t first, size_t count, double *values) {
    enum { BATCH = 32 };
    luaL_checkstack(L, BATCH, NULL);
    int top = lua_gettop(L);
    for (size_t i = 0; i < count; i++) {
        lua_Integer key = (lua_Integer)(first + i) + 1;
        if (lua_rawgeti(L, bulk->index, key) != LUA_TNUMBER)
            bad_argument(L, bulk->name, "number expected at element %I, got %s", key, luaL_typename(L, -1));
        if (values)
            values[i] = lua_tonumber(L, -1);
        if (i % BATCH == BATCH - 1)
            lua_settop(L, top);
    }
    lua_settop(L, top);
}

Bulk check_bulk(lua_State *L, int index, const char *name, NumberType packed) {
    Bulk bulk = {.type = packed, .index = lua_absindex(L, index), .name = name};
    const Array *array = test_array(L, index);
    if (array) {
        bulk.data = array->data;
        bulk.type = array->type;
        bulk.count = array->length;
    } else if (lua_type(L, index) == LUA_TSTRING) {
        size_t bytes = 0;
        bulk.data = lua_tolstring(L, index, &bytes);
        bulk.count = bytes / number_size(packed);
        if (bytes % number_size(packed) != 0)
            bad_argument(L, name, "packed %s values of %d bytes each expected, got %I bytes",
                         NUMBER_TYPE_NAMES[packed], (int)number_size(packed), (lua_Integer)bytes);
    } else if (lua_istable(L, index)) {
        bulk.count = lua_rawlen(L, index);
        if (bulk.count > 0)
            load_table(L, &bulk, 0, 1, NULL); // so that a list of vectors is not refused for its length
        if (bulk.count > MAX_ARRAY_LENGTH)
            bad_argument(L, name, "at most %d numbers expected, got %I", MAX_ARRAY_LENGTH,
                         (lua_Integer)bulk.count);
    } else {
        bad_value(L, index, name, "array, table of numbers or string");
    }
    return bulk;
}

size_t bulk_items(lua_State *L, const Bulk *bulk, size_t size) {
    if (bulk->count % size != 0)
        bad_argument(L, bulk->name, "a multiple of %d numbers expected, got %I", (int)size,
                     (lua_Integer)bulk->count);
    return bulk->count / size;
}

void check_numbers_fit(lua_State *L, const char *name, const double *values, size_t first, size_t count,
                       NumberType type) {
    size_t bad = numbers_fit(values, type, count);
    if (bad == count)
        return;
    double value = values[bad];
    const char *text = isnan(value)                         ? "nan"
                       : numbers_fit(&value, NUMBER_I64, 1) ? lua_pushfstring(L, "%I", (lua_Integer)value)
                                                            : lua_pushfstring(L, "%f", value);
    bad_argument(L, name, "integer from %I to %I expected at element %I, got %s",
                 (lua_Integer)NUMBER_TRAITS[type].low, (lua_Integer)NUMBER_TRAITS[type].high,
                 (lua_Integer)(first + bad) + 1, text);
}

void check_index_range(lua_State *L, const char *name, const uint32_t *values, size_t first, size_t count,
                       size_t items) {
    size_t bad = DISPATCH(batch_find_bad_index)(values, count, 1, (uint32_t)items, 0);
    if (bad < count)
        bad_argument(L, name, "integer from 1 to %I expected at element %I, got %I", (lua_Integer)items,
                     (lua_Integer)(first + bad) + 1, (lua_Integer)values[bad]);
}

// Only checks if `to` is NULL.
static void convert(lua_State *L, const Bulk *bulk, size_t first, size_t count, NumberType type, char *to) {
    double buffer[BULK_CHUNK];
    for (size_t done = 0; done < count; done += BULK_CHUNK) {
        size_t start = first + done, chunk = MIN(count - done, BULK_CHUNK);
        double *values = to && type == NUMBER_F64 ? (double *)to + done : buffer;
        if (bulk->data)
            numbers_load(values, (const char *)bulk->data + start * number_size(bulk->type), bulk->type,
                         chunk);
        else
            load_table(L, bulk, start, chunk, values);
        check_numbers_fit(L, bulk->name, values, start, chunk, type);
        if (to && values == buffer)
            numbers_store(to + done * number_size(type), type, values, chunk);
    }
}

void bulk_read(lua_State *L, const Bulk *bulk, size_t first, size_t count, NumberType type, void *to) {
    if (bulk->data && bulk->type == type)
        memmove(to, (const char *)bulk->data + first * number_size(type), count * number_size(type));
    else
        convert(L, bulk, first, count, type, to);
}

void bulk_validate(lua_State *L, const Bulk *bulk, NumberType type) {
    if (!number_is_float(type) && (!bulk->data || bulk->type != type))
        convert(L, bulk, 0, bulk->count, type, NULL);
    else if (!bulk->data)
        load_table(L, bulk, 0, bulk->count, NULL);
}

void take_work_block(lua_State *L, Layout *layout) {
    for (int top = lua_gettop(L); layout->size && !place_in_work_block(L, layout);)
        lua_settop(L, top);
}
