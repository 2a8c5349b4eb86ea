// F.array, and the methods of an array.
#include "bind/box.h"
#include "bind/bulk.h"
#include "bind/module.h"
#include "bind/value.h"

#include <string.h>

#define MAX_COMPONENTS 256

static Array *check_self(lua_State *L) {
    return check_object(L, 1, "self", &ARRAY_TYPE);
}

static char *element(const Array *array, size_t position) {
    return (char *)array->data + position * number_size(array->type);
}

// Where the numbers lie in a string, and how to take them.
typedef struct {
    NumberType type;
    const char *first;
    size_t stride, components, count;
    bool big_endian, normalized;
} StringRecords;

static size_t opt_size(lua_State *L, int index, const char *name, size_t low, size_t high, size_t fallback) {
    return is_absent(L, index) ? fallback
                               : (size_t)check_integer(L, index, name, (int64_t)low, (int64_t)high);
}

static StringRecords check_records(lua_State *L, NumberType type) {
    if (lua_type(L, 2) != LUA_TSTRING)
        bad_value(L, 2, "data", "with options, a string");
    size_t bytes = 0;
    const char *text = lua_tolstring(L, 2, &bytes);
    enum { FROM, OFFSET, STRIDE, COMPONENTS, COUNT, SWAPPED, NORMALIZED };
    int options = push_options(L, 3, "options",
                               (const char *const[]){"from", "offset", "stride", "components", "count",
                                                     "big_endian", "normalized", NULL});
    StringRecords records = {.type = opt_choice(L, options + FROM, "from", NUMBER_TYPE_NAMES, (int)type)};
    size_t offset = opt_size(L, options + OFFSET, "offset", 0, bytes, 0);
    records.first = text + offset;
    records.components = opt_size(L, options + COMPONENTS, "components", 1, MAX_COMPONENTS, 1);
    size_t size = records.components * number_size(records.type), left = bytes - offset;
    records.stride = opt_size(L, options + STRIDE, "stride", size, INT32_MAX, size);
    size_t available = left < size ? 0 : (left - size) / records.stride + 1;
    records.count = opt_size(L, options + COUNT, "count", 0, available, available);
    records.big_endian = opt_boolean(L, options + SWAPPED, "big_endian", false);
    records.normalized = opt_boolean(L, options + NORMALIZED, "normalized", false);
    if (records.normalized &&
        (!number_is_float(type) || number_is_float(records.type) || number_size(records.type) > 4))
        bad_argument(L, "normalized", "integers of up to 32 bits into floats expected, got %s into %s",
                     NUMBER_TYPE_NAMES[records.type], NUMBER_TYPE_NAMES[type]);
    return records;
}

static int array_from_records(lua_State *L, NumberType type) {
    StringRecords records = check_records(L, type);
    Array *array = new_array(L, type, records.count * records.components);
    size_t size = records.components * number_size(records.type), step = BULK_CHUNK / records.components;
    double packed[BULK_CHUNK], values[BULK_CHUNK];
    for (size_t done = 0; done < records.count; done += step) {
        size_t chunk = MIN(records.count - done, step), count = chunk * records.components;
        char *to = element(array, done * records.components);
        void *raw = records.type == type ? (void *)to : packed;
        numbers_pack(raw, records.first + done * records.stride, size, records.stride, chunk);
        if (records.big_endian)
            numbers_swap_bytes(raw, records.type, count);
        if (records.type == type)
            continue;
        numbers_load(values, packed, records.type, count);
        if (records.normalized)
            numbers_normalize(values, records.type, count);
        check_numbers_fit(L, "data", values, done * records.components, count, type);
        numbers_store(to, type, values, count);
    }
    return 1;
}

static int array_new(lua_State *L) {
    NumberType type = check_choice(L, 1, "type", NUMBER_TYPE_NAMES);
    if (!is_absent(L, 3))
        return array_from_records(L, type);
    if (lua_type(L, 2) == LUA_TNUMBER) {
        Array *array = new_array(L, type, (size_t)check_integer(L, 2, "count", 0, MAX_ARRAY_LENGTH));
        // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): a placed layout gives no NULL
        memset(array->data, 0, array->length * number_size(type));
        return 1;
    }
    Bulk data = check_bulk(L, 2, "data", type);
    bulk_read(L, &data, 0, data.count, type, new_array(L, type, data.count)->data);
    return 1;
}

static void push_element(lua_State *L, const Array *array, size_t position) {
    double value = 0;
    numbers_load(&value, element(array, position), array->type, 1);
    if (number_is_float(array->type) || fabs(value) >= 0x1p53)
        lua_pushnumber(L, value);
    else
        lua_pushinteger(L, (lua_Integer)value);
}

// Past the end is nil, as in a table, so that ipairs works.
static int array_index(lua_State *L) {
    if (lua_type(L, 2) != LUA_TNUMBER)
        return push_method(L);
    const Array *array = check_self(L);
    double key = lua_tonumber(L, 2);
    if (key >= 1 && key <= (double)array->length && key == (double)(int64_t)key)
        push_element(L, array, (size_t)key - 1);
    else
        lua_pushnil(L);
    return 1;
}

// The position, from 0, of the argument `index`, where `count` elements must lie.
static size_t check_position(lua_State *L, const Array *array, size_t count) {
    if (count > array->length)
        bad_argument(L, "value", "at most %I numbers expected, got %I", (lua_Integer)array->length,
                     (lua_Integer)count);
    return (size_t)check_integer(L, 2, "index", 1, (int64_t)(array->length - count) + 1) - 1;
}

static void write_numbers(lua_State *L, const Array *array, const double *values, size_t count) {
    size_t position = check_position(L, array, count);
    check_numbers_fit(L, "value", values, position, count, array->type);
    numbers_store(element(array, position), array->type, values, count);
}

static int array_newindex(lua_State *L) {
    const Array *array = check_self(L);
    write_numbers(L, array, (const double[]){check_number(L, 3, "value")}, 1);
    return 0;
}

static int array_write(lua_State *L) {
    const Array *array = check_self(L);
    Mat4 numbers;
    size_t count = read_single_value(L, 3, &numbers);
    const Extent *box = count ? NULL : test_object(L, 3, &BOX_TYPE);
    if (count == 16)
        numbers = check_layout(L, 4, &numbers);
    if (count || box) {
        write_numbers(L, array, box ? (const double *)box : (const double *)&numbers, box ? 6 : count);
    } else {
        Bulk data = check_bulk(L, 3, "value", array->type);
        size_t position = check_position(L, array, data.count);
        bulk_validate(L, &data, array->type);
        bulk_read(L, &data, 0, data.count, array->type, element(array, position));
    }
    lua_settop(L, 1);
    return 1;
}

// The reverse of `write`: fills in the value that it is given.
static int array_read(lua_State *L) {
    const Array *array = check_self(L);
    Mat4 numbers, *matrix = test_mat4(L, 3);
    const Type *type = matrix ? &MAT4_TYPE : test_object(L, 3, &BOX_TYPE) ? &BOX_TYPE : vector_type(L, 3);
    if (!type)
        bad_value(L, 3, "value", "vector, quat, box or mat4");
    size_t count = matrix ? 16 : type == &BOX_TYPE ? 6 : (size_t)vector_size(type);
    numbers_load((double *)&numbers, element(array, check_position(L, array, count)), array->type, count);
    if (matrix)
        numbers = check_layout(L, 4, &numbers);
    memcpy(test_object(L, 3, type), &numbers, count * sizeof(double));
    lua_settop(L, 3);
    return 1;
}

static int array_update(lua_State *L) {
    Array *array = check_self(L);
    Bulk data = check_bulk(L, 2, "data", array->type);
    if (data.count > array->capacity)
        bad_argument(L, "data", "at most %I numbers expected, got %I", (lua_Integer)array->capacity,
                     (lua_Integer)data.count);
    bulk_validate(L, &data, array->type);
    bulk_read(L, &data, 0, data.count, array->type, array->data);
    array->length = data.count;
    lua_settop(L, 1);
    return 1;
}

// The next chunk of indices, each checked to be from 1 to `items`. They are in `buffer` or read in place.
static const uint32_t *read_indices(lua_State *L, const Bulk *indices, size_t first, size_t count,
                                    size_t items, uint32_t *buffer) {
    const uint32_t *direct = bulk_pointer(indices, NUMBER_U32), *values = direct ? direct + first : buffer;
    if (!direct)
        bulk_read(L, indices, first, count, NUMBER_U32, buffer);
    check_index_range(L, "indices", values, first, count, items);
    return values;
}

static int array_gather(lua_State *L) {
    lua_settop(L, 4);
    const Array *array = check_self(L);
    Bulk indices = check_bulk(L, 2, "indices", NUMBER_U32);
    size_t stride = opt_size(L, 3, "stride", 1, MAX_ARRAY_LENGTH, 1), length = indices.count * stride;
    size_t items = array->length / stride, size = stride * number_size(array->type);
    const Array *out = check_out_array(L, 4, array->type, length);

    // Writing in place is safe unless it would overwrite an item or an index that is still to be read.
    bool overwrites = out && out->data == indices.data && stride > 1;
    uint32_t buffer[BULK_CHUNK];
    for (size_t done = 0; done < indices.count; done += BULK_CHUNK) {
        size_t chunk = MIN(indices.count - done, BULK_CHUNK);
        const uint32_t *values = read_indices(L, &indices, done, chunk, items, buffer);
        for (size_t i = 0; out == array && i < chunk; i++)
            overwrites |= values[i] <= done + i;
    }

    char *to = push_out_array(L, overwrites ? 0 : 4, array->type, length)->data;
    for (size_t done = 0; done < indices.count; done += BULK_CHUNK) {
        size_t chunk = MIN(indices.count - done, BULK_CHUNK);
        numbers_gather(to + done * size, array->data, size,
                       read_indices(L, &indices, done, chunk, items, buffer), chunk);
    }
    if (overwrites)
        memcpy(push_out_array(L, 4, array->type, length)->data, to, indices.count * size);
    return 1;
}

// Reads a chunk of each before it writes one, so `out` may be either.
static size_t select_by_keys(lua_State *L, const Array *array, const Bulk *keys, double low, double high,
                             char *to) {
    size_t total = 0, size = number_size(array->type);
    double values[BULK_CHUNK];
    uint32_t chosen[BULK_CHUNK];
    for (size_t done = 0; done < keys->count; done += BULK_CHUNK) {
        size_t chunk = MIN(keys->count - done, BULK_CHUNK), count = 0;
        bulk_read(L, keys, done, chunk, NUMBER_F64, values);
        for (uint32_t i = 0; i < chunk; i++) {
            chosen[count] = i + 1;
            count += (values[i] >= low) & ((values[i] < high) | (high == INFINITY));
        }
        if (to)
            numbers_gather(to + total * size, element(array, done), size, chosen, count);
        total += count;
    }
    return total;
}

static int array_select(lua_State *L) {
    lua_settop(L, 5);
    const Array *array = check_self(L);
    Bulk keys = check_bulk(L, 2, "keys", NUMBER_F32);
    if (keys.count != array->length)
        bad_argument(L, "keys", "%I numbers expected, got %I", (lua_Integer)array->length,
                     (lua_Integer)keys.count);
    double low = check_number(L, 3, "low"), high = is_absent(L, 4) ? INFINITY : check_number(L, 4, "high");
    const Array *out = check_out_array(L, 5, array->type, 0);
    bool is_roomy = !out || out->capacity >= keys.count;
    bulk_validate(L, &keys, NUMBER_F64);
    Array *result = push_out_array(L, 5, array->type,
                                   is_roomy ? keys.count : select_by_keys(L, array, &keys, low, high, NULL));
    result->length = select_by_keys(L, array, &keys, low, high, result->data);
    return 1;
}

static int array_to_table(lua_State *L) {
    const Array *array = check_self(L);
    int table = push_out_table(L, 2, array->length);
    for (size_t i = 0; i < array->length; i++) {
        push_element(L, array, i);
        lua_rawseti(L, table, (lua_Integer)i + 1);
    }
    truncate_list(L, table, array->length);
    return 1;
}

static int array_bytes(lua_State *L) {
    const Array *array = check_self(L);
    lua_pushlstring(L, array->data, array->length * number_size(array->type));
    return 1;
}

static int array_pointer(lua_State *L) {
    lua_pushlightuserdata(L, check_self(L)->data);
    return 1;
}

static int array_type(lua_State *L) {
    lua_pushstring(L, NUMBER_TYPE_NAMES[check_self(L)->type]);
    return 1;
}

static int array_capacity(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)check_self(L)->capacity);
    return 1;
}

static int array_length(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)check_self(L)->length);
    return 1;
}

static int array_tostring(lua_State *L) {
    const Array *array = check_self(L);
    lua_pushfstring(L, "array(%s, %d)", NUMBER_TYPE_NAMES[array->type], (int)array->length);
    return 1;
}

void open_array(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"write", array_write},         {"read", array_read},
        {"update", array_update},       {"gather", array_gather},
        {"select", array_select},       {"add_scaled", array_add_scaled},
        {"to_table", array_to_table},   {"bytes", array_bytes},
        {"pointer", array_pointer},     {"type", array_type},
        {"capacity", array_capacity},   {"__index", array_index},
        {"__newindex", array_newindex}, {"__len", array_length},
        {"__tostring", array_tostring}, {NULL, NULL},
    };
    register_type(L, &ARRAY_TYPE, methods);
    luaL_setfuncs(L, (const luaL_Reg[]){{"array", array_new}, {NULL, NULL}}, 0);
}
