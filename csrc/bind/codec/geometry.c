// The functions of frustum.codec that read tables of numbers, and reshape vertices. Numbers come and go
// packed in strings.
#include "bind/codec/call.h"
#include "codec/encoding.h"
#include "codec/opacity.h"
#include "codec/polygon.h"
#include "codec/records.h"
#include "codec/vertices.h"

static const char *const ENCODING_NAMES[] = {"text", "little", "big", NULL};

#define MAX_WIDTH 16

// These read a field of the table on top of the stack.
static double get_number(lua_State *L, const char *key, double fallback) {
    lua_getfield(L, -1, key);
    double number = luaL_optnumber(L, -1, fallback);
    lua_pop(L, 1);
    return number;
}

// Gives -1 for nil.
static int get_choice(lua_State *L, const char *key, const char *const names[]) {
    int choice = lua_getfield(L, -1, key) == LUA_TNIL ? -1 : luaL_checkoption(L, -1, NULL, names);
    lua_pop(L, 1);
    return choice;
}

static Column get_column(lua_State *L) {
    int type = get_choice(L, "type", NUMBER_TYPE_NAMES);
    Column column = {.type = (NumberType)type,
                     .width = get_size(L, "width", MAX_WIDTH),
                     .fill = type == NUMBER_U32 ? 0 : get_number(L, "fill", 0),
                     .lowest = get_number(L, "lowest", 0) < 0 ? -1 : 0,
                     .count = (double)get_size(L, "count", UINT32_MAX)};
    luaL_argcheck(L, type == NUMBER_F32 || type == NUMBER_U32 || (type == NUMBER_F64 && column.width > 0), 3,
                  "bad column");
    return column;
}

static Field get_field(lua_State *L, const RecordTable *records) {
    int type = get_choice(L, "type", NUMBER_TYPE_NAMES),
        length_type = get_choice(L, "length_type", NUMBER_TYPE_NAMES);
    size_t column = get_size(L, "column", records->column_count);
    Field field = {.type = (NumberType)type,
                   .length_type = (NumberType)MAX(length_type, 0),
                   .is_list = length_type >= 0,
                   .column = column ? &records->columns[column - 1] : NULL,
                   .slot = get_size(L, "slot", MAX_WIDTH),
                   .scale = get_number(L, "scale", 1),
                   .bias = get_number(L, "bias", 0)};
    bool fits =
        !field.column || (field.is_list ? field.column->width == 0 : field.slot < field.column->width);
    luaL_argcheck(L, type >= 0 && MAX(type, length_type) < NUMBER_I64 && fits, 3, "bad field");
    return field;
}

static int codec_read_records(lua_State *L, Memory *memory) {
    Text text = text_of(check_bytes(L, 1));
    text.at += check_size(L, 2, (size_t)(text.end - text.start));
    luaL_checktype(L, 3, LUA_TTABLE);
    luaL_checktype(L, 4, LUA_TTABLE);
    lua_pushvalue(L, 3);
    int encoding = get_choice(L, "encoding", ENCODING_NAMES);
    RecordTable records = {.encoding = encoding < 0 ? ENCODING_LITTLE_ENDIAN : (Encoding)encoding,
                           .count = get_size(L, "count", UINT32_MAX),
                           .field_count = lua_rawlen(L, 3),
                           .column_count = lua_rawlen(L, 4)};
    records.fields = allocate_array(memory, records.field_count, sizeof(Field));
    records.columns = allocate_array(memory, records.column_count, sizeof(Column));
    for (size_t i = 0; i < records.column_count; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, 4, (lua_Integer)i + 1);
        records.columns[i] = get_column(L);
    }
    for (size_t i = 0; i < records.field_count; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, 3, (lua_Integer)i + 1);
        records.fields[i] = get_field(L, &records);
    }
    if (!read_records(memory, &text, &records))
        return FAILED;
    for (size_t i = 0; i < records.column_count; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, 4, (lua_Integer)i + 1);
        push_buffer(L, records.columns[i].values);
        lua_setfield(L, -2, "values");
        push_buffer(L, records.columns[i].sizes);
        lua_setfield(L, -2, "sizes");
    }
    lua_pushinteger(L, text.at - text.start);
    return 1;
}

static int codec_triangulate(lua_State *L, Memory *memory) {
    size_t vertex_count = 0, corner_count = 0, total = 0;
    Polygons polygons = {0};
    polygons.positions = check_elements(L, 1, 3 * sizeof(double), &vertex_count);
    polygons.corners = check_elements(L, 2, sizeof(uint32_t), &corner_count);
    polygons.sizes = check_elements(L, 3, sizeof(uint32_t), &polygons.count);
    bool all_triangles = true;
    for (size_t i = 0; i < polygons.count; i++) {
        total += polygons.sizes[i];
        all_triangles &= polygons.sizes[i] == 3;
    }
    luaL_argcheck(L, total == corner_count, 3, "wrong sum");
    if (all_triangles) {
        lua_pushvalue(L, 2);
        return 1;
    }
    check_indices_within(L, 2, polygons.corners, corner_count, vertex_count);
    Buffer triangles = {0};
    return triangulate(memory, &polygons, &triangles) ? push_buffer(L, triangles) : FAILED;
}

static int codec_weld_corners(lua_State *L, Memory *memory) {
    int stream_count = 1;
    while (stream_count < MAX_STREAMS && !lua_isnil(L, stream_count + 1))
        stream_count++;
    const uint32_t *streams[MAX_STREAMS];
    size_t counts[MAX_STREAMS] = {0};
    for (int k = 0; k < stream_count; k++) {
        streams[k] = check_elements(L, k + 1, sizeof(uint32_t), &counts[k]);
        luaL_argcheck(L, counts[k] == counts[0] && counts[k] < UINT32_MAX, k + 1, "wrong length");
    }
    Weld weld = {0};
    weld_corners(memory, streams, (size_t)stream_count, counts[0], &weld);
    push_buffer(L, weld.indices);
    for (int k = 0; k < stream_count; k++)
        push_buffer(L, weld.sources[k]);
    return 1 + stream_count;
}

static void *copy_elements(lua_State *L, Memory *memory, size_t element_size, Buffer *copy, size_t *count) {
    const void *elements = check_elements(L, 1, element_size, count);
    return memcpy(buffer_add(memory, copy, *count * element_size), elements, *count * element_size);
}

static int codec_linearize_colors(lua_State *L, Memory *memory) {
    size_t count = 0;
    Buffer out = {0};
    float *colors = copy_elements(L, memory, 4 * sizeof(float), &out, &count);
    bool is_translucent = linearize_colors(colors, count);
    push_buffer(L, out);
    lua_pushboolean(L, is_translucent);
    return 2;
}

static int codec_transform_uvs(lua_State *L, Memory *memory) {
    double m[6];
    for (int k = 0; k < 6; k++)
        m[k] = luaL_checknumber(L, 2 + k);
    size_t count = 0;
    Buffer out = {0};
    float *uv = copy_elements(L, memory, 2 * sizeof(float), &out, &count);
    for (size_t i = 0; i < count; i++, uv += 2) {
        double u = uv[0], v = uv[1];
        uv[0] = (float)(m[0] * u + m[1] * v + m[2]);
        uv[1] = (float)(m[3] * u + m[4] * v + m[5]);
    }
    return push_buffer(L, out);
}

static int codec_offset_indices(lua_State *L, Memory *memory) {
    uint32_t offset = (uint32_t)check_size(L, 2, UINT32_MAX);
    size_t count = 0;
    Buffer out = {0};
    uint32_t *indices = copy_elements(L, memory, sizeof(uint32_t), &out, &count);
    for (size_t i = 0; i < count; i++)
        indices[i] += offset;
    return push_buffer(L, out);
}

static int codec_count_up(lua_State *L, Memory *memory) {
    size_t count = check_size(L, 1, UINT32_MAX);
    Buffer out = {0};
    uint32_t *indices = BUFFER_ADD(memory, &out, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        indices[i] = (uint32_t)i + 1;
    return push_buffer(L, out);
}

static int codec_find_zero_normals(lua_State *L, Memory *memory) {
    size_t count = 0;
    const float *normals = check_elements(L, 1, 3 * sizeof(float), &count);
    Buffer vertices = {0};
    find_zero_normals(memory, normals, count, &vertices);
    return push_buffer(L, vertices);
}

static int codec_scan_number(lua_State *L, Memory *memory) {
    Text text = text_of(check_bytes(L, 1));
    double number = 0;
    if (!scan_number(&text, &number)) {
        fail_expecting(memory, &text, "number");
        return FAILED;
    }
    lua_pushnumber(L, number);
    return 1;
}

static int codec_utf8_from_utf16(lua_State *L, Memory *memory) {
    Bytes bytes = check_bytes(L, 1);
    Buffer out = {0};
    return utf8_from_utf16(memory, bytes, &out) ? push_buffer(L, out) : FAILED;
}

static int codec_decode_base64(lua_State *L, Memory *memory) {
    Bytes bytes = check_bytes(L, 1);
    size_t offset = check_size(L, 2, bytes.size);
    Buffer out = {0};
    bool ok = decode_base64(memory, (Bytes){bytes.data + offset, bytes.size - offset}, &out);
    return ok ? push_buffer(L, out) : FAILED;
}

static int codec_mask_texels(lua_State *L, Memory *memory) {
    static const char *const CHANNELS[] = {"r", "g", "b", "m", "l", NULL};
    static const char *const COVERAGES[] = {"opaque", "cutout", "blended"};
    size_t count = 0, mask_count = 0;
    const uint8_t *mask = check_elements(L, 2, 4, &mask_count);
    MaskChannel channel = (MaskChannel)luaL_checkoption(L, 3, NULL, CHANNELS);
    Buffer out = {0};
    uint8_t *texels = copy_elements(L, memory, 4, &out, &count);
    luaL_argcheck(L, count == mask_count, 2, "wrong length");
    Coverage coverage = mask_texels(texels, mask, channel, count);
    push_buffer(L, out);
    lua_pushstring(L, COVERAGES[coverage]);
    return 2;
}

const Codec GEOMETRY_CODECS[] = {
    {"read_records", codec_read_records},
    {"triangulate", codec_triangulate},
    {"weld_corners", codec_weld_corners},
    {"linearize_colors", codec_linearize_colors},
    {"find_zero_normals", codec_find_zero_normals},
    {"scan_number", codec_scan_number},
    {"utf8_from_utf16", codec_utf8_from_utf16},
    {"decode_base64", codec_decode_base64},
    {"mask_texels", codec_mask_texels},
    {"transform_uvs", codec_transform_uvs},
    {"offset_indices", codec_offset_indices},
    {"count_up", codec_count_up},
    {NULL, NULL},
};
