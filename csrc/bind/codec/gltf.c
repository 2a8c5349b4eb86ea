// The functions of frustum.codec that read the bulk of a glTF file. Numbers come and go packed in strings.
#include "bind/codec/json.h"
#include "codec/accessor.h"
#include "codec/draco.h"
#include "codec/meshopt.h"

#include <math.h>
#include <string.h>

#define MAX_STRIDE 65535

// From the arguments bytes, offset, stride, count and type.
static Accessor check_accessor(lua_State *L, size_t components) {
    Bytes bytes = check_bytes(L, 1);
    size_t offset = check_size(L, 2, bytes.size);
    Accessor accessor = {bytes.data + offset, check_size(L, 3, MAX_STRIDE), check_size(L, 4, UINT32_MAX),
                         components, (NumberType)luaL_checkoption(L, 5, NULL, NUMBER_TYPE_NAMES)};
    size_t size = components * number_size(accessor.type);
    luaL_argcheck(L,
                  accessor.count == 0 || (accessor.count - 1) * accessor.stride + size <= bytes.size - offset,
                  4, "out of range");
    return accessor;
}

static int codec_read_floats(lua_State *L, Memory *memory) {
    Accessor accessor = check_accessor(L, check_size(L, 6, MAX_COMPONENTS));
    size_t width = check_size(L, 8, MAX_COMPONENTS);
    float fill = (float)luaL_checknumber(L, 9);
    Buffer out = {0};
    read_floats(&accessor, lua_toboolean(L, 7), width, fill,
                BUFFER_ADD(memory, &out, float, width *accessor.count));
    return push_buffer(L, out);
}

static int codec_read_indices(lua_State *L, Memory *memory) {
    Accessor accessor = check_accessor(L, 1);
    uint32_t vertex_count = (uint32_t)check_size(L, 6, UINT32_MAX);
    Buffer out = {0};
    uint32_t *to = BUFFER_ADD(memory, &out, uint32_t, accessor.count);
    return read_indices(memory, &accessor, vertex_count, to) ? push_buffer(L, out) : FAILED;
}

// The records that formats/gltf/schema.lua lays out. An absent slot is UINT32_MAX.
typedef struct {
    uint32_t header, count, form, component_type, view, offset, normalized, stride;
} AccessorRecord;

typedef struct {
    uint32_t header, buffer, offset, length, stride;
} ViewRecord;

enum { GLTF_U16 = 5123, GLTF_U32 = 5125, GLTF_F32 = 5126 };

static uint32_t or_zero(uint32_t slot) {
    return slot == UINT32_MAX ? 0 : slot;
}

// Finds an accessor that lies packed in the given buffer. Anything else, right or wrong, is left to Lua.
static bool find_plain_accessor(lua_State *L, Accessor *accessor) {
    size_t accessor_count = 0, view_count = 0;
    const AccessorRecord *record = check_elements(L, 1, sizeof(AccessorRecord), &accessor_count);
    const ViewRecord *view = check_elements(L, 2, sizeof(ViewRecord), &view_count);
    Bytes bytes = check_bytes(L, 4);
    size_t start = check_size(L, 5, bytes.size), length = check_size(L, 6, bytes.size - start);
    size_t index = (size_t)luaL_checkinteger(L, 7) - 1;
    if (index >= accessor_count || record[index].view - (size_t)1 >= view_count)
        return false;
    record += index, view += record->view - 1;
    luaL_checktype(L, 10, LUA_TTABLE);
    if (lua_rawgeti(L, 10, record->view) != LUA_TNIL) // it has extensions, so it may be compressed
        return false;
    NumberType type = record->component_type == GLTF_F32   ? NUMBER_F32
                      : record->component_type == GLTF_U32 ? NUMBER_U32
                                                           : NUMBER_U16;
    size_t size = record->form * number_size(type),
           stride = or_zero(view->stride == UINT32_MAX ? record->stride : view->stride);
    if ((type == NUMBER_U16 && record->component_type != GLTF_U16) || record->form > 4 ||
        (stride && stride != size) || view->buffer != luaL_checkinteger(L, 3) ||
        (size_t)or_zero(view->offset) + view->length > length ||
        or_zero(record->offset) + record->count * size > view->length)
        return false;
    const char *data = bytes.data + start + or_zero(view->offset) + or_zero(record->offset);
    *accessor = (Accessor){data, size, record->count, record->form, type};
    return true;
}

static int codec_read_plain(lua_State *L, Memory *memory) {
    Accessor accessor;
    size_t width = check_size(L, 8, MAX_COMPONENTS), count = check_size(L, 9, UINT32_MAX);
    if (!find_plain_accessor(L, &accessor) || accessor.components != MAX(width, 1))
        return 0;
    if (width > 0)
        return accessor.type == NUMBER_F32 && accessor.count == count &&
               push_bytes(L, (Bytes){accessor.data, count * accessor.stride});
    Buffer out = {0};
    uint32_t *indices = BUFFER_ADD(memory, &out, uint32_t, accessor.count);
    return read_indices(memory, &accessor, (uint32_t)count, indices) && push_buffer(L, out);
}

static int codec_replace_elements(lua_State *L, Memory *memory) {
    size_t size = check_size(L, 4, MAX_STRIDE), count = 0, place_count = 0, change_count = 0;
    const char *values = check_elements(L, 1, size, &count),
               *changes = check_elements(L, 3, size, &change_count);
    const uint32_t *places = check_elements(L, 2, sizeof(uint32_t), &place_count);
    luaL_argcheck(L, place_count == change_count, 3, "wrong length");
    Buffer out = {0};
    memcpy(buffer_add(memory, &out, count * size), values, count * size);
    for (size_t i = 0; i < place_count; i++) {
        size_t place = places[i] - (size_t)1;
        luaL_argcheck(L, place < count, 2, "index out of range");
        memcpy(out.data + place * size, changes + i * size, size);
    }
    return push_buffer(L, out);
}

static int codec_are_finite(lua_State *L, Memory *memory) {
    (void)memory;
    size_t count = 0, finite = 0;
    const float *values = check_elements(L, 1, sizeof(float), &count);
    while (finite < count && isfinite(values[finite]))
        finite++;
    lua_pushboolean(L, finite == count);
    return 1;
}

// The argument holds sets of four floats for each vertex, one set after another.
static float *interleave_sets(lua_State *L, Memory *memory, int index, size_t sets, size_t vertex_count) {
    size_t count = 0, size = 4 * sizeof(float);
    const char *from = check_elements(L, index, size, &count);
    luaL_argcheck(L, count == sets * vertex_count, index, "wrong length");
    char *to = allocate_array(memory, count, size);
    for (size_t vertex = 0; vertex < vertex_count; vertex++)
        numbers_pack(to + vertex * sets * size, from + vertex * size, size, vertex_count * size, sets);
    return (float *)to;
}

static int codec_bind_joints(lua_State *L, Memory *memory) {
    size_t sets = check_size(L, 3, UINT32_MAX), vertex_count = 0;
    check_elements(L, 1, sets * 4 * sizeof(float), &vertex_count);
    uint32_t joint_count = (uint32_t)check_size(L, 4, UINT32_MAX);
    float *joints = interleave_sets(L, memory, 1, sets, vertex_count);
    float *weights = interleave_sets(L, memory, 2, sets, vertex_count);
    Buffer indices = {0};
    BUFFER_ADD(memory, &indices, uint32_t, 4 * sets * vertex_count);
    if (!bind_joints(memory, joints, vertex_count, 4 * sets, joint_count, (uint32_t *)indices.data, weights))
        return FAILED;
    push_buffer(L, indices);
    push_bytes(L, (Bytes){(char *)weights, indices.size});
    return 2;
}

static int codec_decode_meshopt(lua_State *L, Memory *memory) {
    static const char *const MODES[] = {"ATTRIBUTES", "TRIANGLES", "INDICES", NULL};
    static const char *const FILTERS[] = {"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", NULL};
    MeshoptView view = {check_bytes(L, 1), check_size(L, 2, UINT32_MAX), check_size(L, 3, UINT32_MAX),
                        (MeshoptMode)luaL_checkoption(L, 4, NULL, MODES),
                        (MeshoptFilter)luaL_checkoption(L, 5, "NONE", FILTERS)};
    Buffer out = {0};
    return decode_meshopt(memory, &view, &out) ? push_buffer(L, out) : FAILED;
}

static int codec_decode_draco(lua_State *L, Memory *memory) {
    DracoMesh mesh;
    if (!decode_draco(memory, check_bytes(L, 1), &mesh))
        return FAILED;
    lua_newtable(L);
    lua_pushinteger(L, (lua_Integer)mesh.point_count);
    lua_setfield(L, -2, "count");
    push_bytes(L, mesh.indices);
    lua_setfield(L, -2, "indices");
    Buffer scratch = {0};
    for (size_t i = 0; i < mesh.attribute_count; i++) {
        DracoAttribute attribute;
        if (!read_draco_attribute(memory, i, &scratch, &attribute))
            return FAILED;
        lua_pushinteger(L, attribute.id);
        lua_createtable(L, 0, 3);
        lua_pushstring(L, NUMBER_TYPE_NAMES[attribute.type]);
        lua_setfield(L, -2, "type");
        lua_pushinteger(L, (lua_Integer)attribute.components);
        lua_setfield(L, -2, "components");
        push_bytes(L, attribute.values);
        lua_setfield(L, -2, "values");
        lua_rawset(L, -3);
    }
    return 1;
}

static int codec_has_library(lua_State *L, Memory *memory) {
    (void)memory;
    static const char *const FOUND[] = {
#ifndef WITHOUT_DRACO
        "libdraco",
#endif
#ifndef WITHOUT_MESHOPT
        "libmeshoptimizer",
#endif
#ifndef WITHOUT_WEBP
        "libwebp",
#endif
        NULL};
    const char *name = check_bytes(L, 1).data, *const *found = FOUND;
    while (*found && strcmp(*found, name) != 0)
        found++;
    lua_pushboolean(L, *found != NULL);
    return 1;
}

const Codec GLTF_CODECS[] = {
    {"has_library", codec_has_library},
    {"decode_json", codec_decode_json},
    {"record", codec_record},
    {"read_plain", codec_read_plain},
    {"read_floats", codec_read_floats},
    {"read_indices", codec_read_indices},
    {"replace_elements", codec_replace_elements},
    {"are_finite", codec_are_finite},
    {"bind_joints", codec_bind_joints},
    {"decode_meshopt", codec_decode_meshopt},
    {"decode_draco", codec_decode_draco},
    {NULL, NULL},
};
