// The functions of frustum.codec that turn OBJ, MTL and STL text into tables: parts, as formats/geometry.lua
// describes them, and materials.
#include "bind/codec/call.h"
#include "codec/obj_parts.h"
#include "codec/origin.h"
#include "codec/statement.h"
#include "codec/stl.h"

#include <math.h>

#define POSITION_SIZE (3 * sizeof(double))

// These set a field of the table on top of the stack, unless the value is empty or false.
static void set_bytes(lua_State *L, const char *key, Bytes bytes) {
    if (bytes.size) {
        push_bytes(L, bytes);
        lua_setfield(L, -2, key);
    }
}

static void set_flag(lua_State *L, const char *key, bool flag) {
    if (flag) {
        lua_pushboolean(L, true);
        lua_setfield(L, -2, key);
    }
}

static void push_numbers(lua_State *L, const double *numbers, int count, int capacity) {
    lua_createtable(L, capacity, 0);
    for (int k = 0; k < count; k++) {
        lua_pushnumber(L, numbers[k]);
        lua_rawseti(L, -2, k + 1);
    }
}

// Pushes a part with only its positions and origin. `whole` is NULL for a model's only part.
static void push_part(lua_State *L, Memory *memory, Bytes positions, Bytes indices, const PositionSpan *whole,
                      Buffer *scratch) {
    const double *wide = (const double *)positions.data;
    size_t count = positions.size / POSITION_SIZE;
    PositionSpan span = span_of_positions(wide, NULL, count);
    if (indices.size && span.size > NEAR_DISTANCE) // perhaps only because of a vertex that is not in use
        span = span_of_positions(wide, (const uint32_t *)indices.data, indices.size / sizeof(uint32_t));
    double origin[3];
    choose_origin(whole ? whole : &span, &span, origin);
    scratch->size = 0;
    narrow_positions(wide, count, origin, BUFFER_ADD(memory, scratch, float, 3 * count));
    lua_createtable(L, 0, 8);
    push_buffer(L, *scratch);
    lua_setfield(L, -2, "positions");
    if (origin[0] != 0 || origin[1] != 0 || origin[2] != 0) {
        push_numbers(L, origin, 3, 3);
        lua_setfield(L, -2, "origin");
    }
}

static int codec_place_positions(lua_State *L, Memory *memory) {
    size_t count = 0, corner_count = 0;
    check_elements(L, 1, POSITION_SIZE, &count);
    const uint32_t *corners = check_elements(L, 2, sizeof(uint32_t), &corner_count);
    check_indices_within(L, 2, corners, corner_count, count);
    push_part(L, memory, check_bytes(L, 1), check_bytes(L, 2), NULL, &(Buffer){0});
    return 1;
}

static int codec_scan_stl(lua_State *L, Memory *memory) {
    Stl stl = {0};
    if (!scan_stl(memory, text_of(check_bytes(L, 1)), &stl))
        return FAILED;
    const StlSolid *solids = (const StlSolid *)stl.solids.data;
    size_t count = stl.solids.size / sizeof(StlSolid), vertex_count = stl.positions.size / POSITION_SIZE;
    bool is_one = solids[count - 1].first_vertex == 0;
    PositionSpan whole =
        span_of_positions((const double *)stl.positions.data, NULL, is_one ? 0 : vertex_count);
    Buffer scratch = stl.positions; // narrowed in place
    lua_newtable(L);
    for (size_t i = 0, pushed = 0; i < count; i++) {
        size_t first = solids[i].first_vertex,
               end = i + 1 < count ? solids[i + 1].first_vertex : vertex_count;
        if (end > first) {
            Bytes positions = {stl.positions.data + first * POSITION_SIZE, (end - first) * POSITION_SIZE};
            push_part(L, memory, positions, (Bytes){0}, is_one ? NULL : &whole, &scratch);
            set_bytes(L, "name", solids[i].name);
            lua_rawseti(L, -2, (lua_Integer)++pushed);
        }
    }
    return 1;
}

static void describe_obj_part(lua_State *L, const ObjPart *part) {
    const ObjRun *run = part->run;
    set_bytes(L, "indices", part->indices);
    set_bytes(L, "colors", part->colors);
    set_bytes(L, "uvs", part->uvs);
    set_bytes(L, "normals", part->normals);
    set_bytes(L, "name", run->state.name);
    set_bytes(L, "material_name", run->state.material);
    set_flag(L, "is_doubled", run->is_doubled);
    if (run->kind != 'f') {
        lua_pushstring(L, run->kind == 'l' ? "lines" : "points");
        lua_setfield(L, -2, "primitive");
    }
    if (smoothing_of_run(run)) {
        lua_pushinteger(L, smoothing_of_run(run));
        lua_setfield(L, -2, "smoothing");
    }
}

// A file with no elements is a point cloud.
static void push_obj_points(lua_State *L, Memory *memory, const Obj *obj) {
    size_t normal_size = 3 * sizeof(float);
    bool has_normals = obj->normals.size / normal_size - 1 == obj->positions.size / POSITION_SIZE;
    ObjPart part = {
        .run = &(ObjRun){.kind = 'p'},
        .colors = {obj->colors.data, obj->colors.size},
        .normals = {obj->normals.data + normal_size, has_normals ? obj->normals.size - normal_size : 0}};
    push_part(L, memory, (Bytes){obj->positions.data, obj->positions.size}, (Bytes){0}, NULL, &(Buffer){0});
    describe_obj_part(L, &part);
}

static bool add_obj_parts(lua_State *L, Memory *memory, Obj *obj) {
    ObjParts parts = {0};
    find_obj_parts(memory, obj, &parts);
    Buffer corners = obj->corners[OBJ_POSITION], scratch = {0};
    PositionSpan whole =
        span_of_positions((const double *)obj->positions.data, (const uint32_t *)corners.data,
                          parts.count > 1 ? corners.size / sizeof(uint32_t) : 0);
    for (size_t i = 0; i < parts.count; i++) {
        ObjPart part;
        if (!gather_obj_part(memory, &parts, i, &part))
            return false;
        push_part(L, memory, part.positions, part.indices, parts.count > 1 ? &whole : NULL, &scratch);
        describe_obj_part(L, &part);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    if (parts.count == 0 && obj->positions.size) {
        push_obj_points(L, memory, obj);
        lua_rawseti(L, -2, 1);
    }
    return true;
}

static int codec_scan_obj(lua_State *L, Memory *memory) {
    Obj obj = {0};
    if (!scan_obj(memory, text_of(check_bytes(L, 1)), &obj))
        return FAILED;
    lua_newtable(L);
    set_bytes(L, "warning", (Bytes){memory->problem, strlen(memory->problem)});
    set_flag(L, "has_curves", obj.has_curves);
    set_flag(L, "is_translucent",
             obj.colors.size &&
                 linearize_colors((float *)obj.colors.data, obj.colors.size / (4 * sizeof(float))));
    lua_newtable(L);
    for (size_t i = 0; i < obj.libraries.size / sizeof(Bytes); i++) {
        push_bytes(L, ((const Bytes *)obj.libraries.data)[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_setfield(L, -2, "libraries");
    return add_obj_parts(L, memory, &obj) ? 1 : FAILED;
}

typedef enum { MTL_NUMBER, MTL_COLOR, MTL_MAP } MtlValue;

static const struct {
    const char *keyword;
    MtlValue value;
} MTL_STATEMENTS[] = {
    {"kd", MTL_COLOR},   {"ks", MTL_COLOR},     {"ke", MTL_COLOR},     {"ns", MTL_NUMBER},
    {"d", MTL_NUMBER},   {"tr", MTL_NUMBER},    {"illum", MTL_NUMBER}, {"pm", MTL_NUMBER},
    {"map_kd", MTL_MAP}, {"map_d", MTL_MAP},    {"map_ke", MTL_MAP},   {"map_ks", MTL_MAP},
    {"map_ns", MTL_MAP}, {"map_pr", MTL_MAP},   {"map_pm", MTL_MAP},   {"map_bump", MTL_MAP},
    {"bump", MTL_MAP},   {"norm", MTL_MAP},     {"disp", MTL_MAP},     {"decal", MTL_MAP},
    {"refl", MTL_MAP},   {"map_refl", MTL_MAP},
};

// Pushes nil if the statement lacks its numbers.
static void push_mtl_value(lua_State *L, Text *text, MtlValue value) {
    if (value == MTL_MAP) {
        push_bytes(L, scan_argument(text));
        return;
    }
    double numbers[3];
    int count = 0;
    while (count < 3 && has_more(text) && scan_number(text, &numbers[count]) && isfinite(numbers[count]))
        count++;
    for (int k = count; k < 3 && count > 0; k++)
        numbers[k] = numbers[0];
    if (count == 0)
        lua_pushnil(L);
    else if (value == MTL_NUMBER)
        lua_pushnumber(L, numbers[0]);
    else
        push_numbers(L, numbers, 3, 4); // with room for alpha
}

static int codec_scan_mtl(lua_State *L, Memory *memory) {
    (void)memory;
    Text text = text_of(check_bytes(L, 1));
    lua_newtable(L);
    int materials = lua_gettop(L);
    lua_newtable(L); // for what precedes the first material
    for (skip_space(&text); text.at < text.end; skip_to_line_end(&text), skip_space(&text)) {
        Bytes word = scan_word(&text);
        if (word_is(word, "newmtl")) {
            lua_settop(L, materials);
            lua_createtable(L, 0, 8);
            push_bytes(L, scan_name(&text));
            lua_pushvalue(L, -2);
            lua_rawset(L, materials);
        }
        for (size_t i = 0; i < COUNT_OF(MTL_STATEMENTS); i++) {
            if ((word.data[0] | 0x20) == MTL_STATEMENTS[i].keyword[0] &&
                word_is(word, MTL_STATEMENTS[i].keyword)) {
                push_mtl_value(L, &text, MTL_STATEMENTS[i].value);
                lua_setfield(L, -2, MTL_STATEMENTS[i].keyword);
                break;
            }
        }
    }
    lua_settop(L, materials);
    return 1;
}

const Codec PART_CODECS[] = {
    {"place_positions", codec_place_positions},
    {"scan_stl", codec_scan_stl},
    {"scan_obj", codec_scan_obj},
    {"scan_mtl", codec_scan_mtl},
    {NULL, NULL},
};
