#include "bind/mesh.h"

#include "bind/bulk.h"
#include "bind/module.h"
#include "bind/value.h"
#include "mesh/picker.h"
#include "occlusion/shell.h"

#include <string.h>

typedef struct {
    Mesh mesh;
    MeshPicker *picker; // made for the first ray
} MeshObject;

const Type MESH_TYPE = {"mesh", sizeof(MeshObject), false};

// The options. From NORMALS on, these are also the slots that keep a mesh's other buffers.
enum { POSITIONS, NORMALS, UVS, COLORS, INDICES, INDEX_BASE, PRIMITIVE };
enum { ATTRIBUTES = INDICES, SMOOTHING_SLOT = INDICES + 1, PICKER_SLOT, SHELL_SLOT };
static const char *const ATTRIBUTE_NAMES[] = {"positions", "normals", "uvs", "colors", NULL};
static const size_t WIDTHS[ATTRIBUTES] = {3, 3, 2, 4};
static const char *const PRIMITIVE_NAMES[] = {"points", "lines", "triangles", NULL};

// What a constructor or an update was given. An absent Bulk has no name.
typedef struct {
    Bulk attributes[ATTRIBUTES], indices;
    uint32_t index_base;
    bool smooths;
} Change;

static float **attribute_of(Mesh *mesh, int attribute) {
    return (float **[]){&mesh->positions, &mesh->normals, &mesh->uvs, &mesh->colors}[attribute];
}

// A buffer that the mesh at `index` makes on first use and then keeps. Each slot always has the same size.
static void *kept_buffer(lua_State *L, int index, int slot, size_t words) {
    for (;;) {
        push_kept_value(L, index, slot);
        void *memory = lua_touserdata(L, -1);
        if (memory)
            return layout_at(memory).base;
        Layout layout = {0};
        LAYOUT_ARRAY(&layout, uint32_t, words);
        new_scratch(L, &layout);
        push_kept_value(L, index, slot);
        bool is_empty = lua_isnil(L, -1); // unless a finalizer has updated this mesh
        lua_pop(L, 1);
        if (is_empty)
            keep_value(L, index, slot);
    }
}

static Change check_change(lua_State *L, int options) {
    Change change = {.index_base = 1};
    change.smooths = lua_type(L, options + NORMALS) == LUA_TSTRING && lua_rawlen(L, options + NORMALS) == 6 &&
                     strcmp(lua_tostring(L, options + NORMALS), "smooth") == 0;
    for (int k = 0; k < ATTRIBUTES; k++) {
        if (!is_absent(L, options + k) && !(k == NORMALS && change.smooths))
            change.attributes[k] = check_bulk(L, options + k, ATTRIBUTE_NAMES[k], NUMBER_F32);
    }
    if (!is_absent(L, options + INDICES))
        change.indices = check_bulk(L, options + INDICES, "indices", NUMBER_U32);
    if (!is_absent(L, options + INDEX_BASE))
        change.index_base = (uint32_t)check_integer(L, options + INDEX_BASE, "index_base", 0, 1);
    return change;
}

static void check_length(lua_State *L, const Bulk *bulk, size_t width, size_t count, const char *items) {
    if (bulk->name && bulk->count != width * count)
        bad_argument(L, bulk->name, "%I numbers expected, %d for each of %I %s, got %I",
                     (lua_Integer)(width * count), (int)width, (lua_Integer)count, items,
                     (lua_Integer)bulk->count);
}

static void check_lengths(lua_State *L, const Mesh *mesh, const Change *change) {
    for (int k = 0; k < ATTRIBUTES; k++)
        check_length(L, &change->attributes[k], WIDTHS[k], mesh->vertex_count, "vertices");
    check_length(L, &change->indices, mesh->primitive, mesh->primitive_count,
                 PRIMITIVE_NAMES[mesh->primitive - 1]);
    if (change->smooths && mesh->primitive != PRIMITIVE_TRIANGLES)
        bad_argument(L, "normals", "\"smooth\" needs triangles, got %s",
                     PRIMITIVE_NAMES[mesh->primitive - 1]);
}

// A new mesh may never be updated, so it does not keep its working space.
static uint32_t *working_space(lua_State *L, int index, int slot, size_t words, bool is_new) {
    if (!is_new)
        return kept_buffer(L, index, slot, words);
    Layout layout = {0};
    LAYOUT_ARRAY(&layout, uint32_t, words);
    new_scratch(L, &layout);
    return LAYOUT_ARRAY(&layout, uint32_t, words);
}

// `converted` is the place for indices that cannot be read where they are.
static const uint32_t *check_indices(lua_State *L, const Mesh *mesh, const Change *change,
                                     uint32_t *converted) {
    const Bulk *bulk = &change->indices;
    if (converted)
        bulk_read(L, bulk, 0, bulk->count, NUMBER_U32, converted);
    const uint32_t *indices = converted ? converted : bulk->data;
    size_t bad = DISPATCH(mesh_find_bad_index)(indices, bulk->count, change->index_base, mesh->vertex_count);
    if (bad == bulk->count)
        return indices;
    uint32_t value = 0;
    bulk_read(L, bulk, bad, 1, NUMBER_U32, &value);
    bad_argument(L, "indices", "integer from %d to %I expected at element %I, got %I%s",
                 (int)change->index_base, (lua_Integer)mesh->vertex_count + change->index_base - 1,
                 (lua_Integer)bad + 1, (lua_Integer)value,
                 value < change->index_base ? "; index_base = 0 counts from 0" : "");
}

// Allocates, then validates, and only then changes the mesh at `index`.
static void apply_change(lua_State *L, int index, MeshObject *object, const Change *change, bool is_new) {
    Mesh *mesh = &object->mesh;
    luaL_checkstack(L, 2 * LUA_MINSTACK, NULL);
    float *buffers[ATTRIBUTES] = {mesh->positions};
    for (int k = NORMALS; k < ATTRIBUTES; k++) {
        if (change->attributes[k].name || (k == NORMALS && change->smooths))
            buffers[k] = kept_buffer(L, index, k, WIDTHS[k] * mesh->vertex_count);
    }
    bool converts =
        change->indices.name && !(change->indices.data && bulk_pointer(&change->indices, NUMBER_U32));
    uint32_t *converted = converts ? working_space(L, index, INDICES, change->indices.count, is_new) : NULL;
    uint32_t *smoothing =
        change->smooths ? working_space(L, index, SMOOTHING_SLOT, mesh_smoothing_words(mesh), is_new) : NULL;

    const uint32_t *indices = change->indices.name ? check_indices(L, mesh, change, converted) : NULL;
    for (int k = 0; k < ATTRIBUTES && !is_new; k++) {
        if (change->attributes[k].name)
            bulk_validate(L, &change->attributes[k], NUMBER_F32);
    }

    for (int k = 0; k < ATTRIBUTES; k++) {
        if (change->attributes[k].name)
            bulk_read(L, &change->attributes[k], 0, change->attributes[k].count, NUMBER_F32, buffers[k]);
        if (buffers[k])
            *attribute_of(mesh, k) = buffers[k];
    }
    if (indices || is_new)
        mesh_set_corners(mesh, indices, change->index_base);
    if (indices || change->attributes[POSITIONS].name)
        mesh_refresh_bounds(mesh);
    if (object->picker && (indices || change->attributes[POSITIONS].name))
        picker_note_change(object->picker, indices != NULL);
    if (mesh->shell && (indices || change->attributes[POSITIONS].name)) {
        mesh->shell->is_current = false;
        mesh->shell->is_linked &= !indices;
    }
    if (smoothing)
        mesh_smooth_normals(mesh, smoothing);
    lua_pushvalue(L, index);
}

static uint32_t check_count(lua_State *L, const char *name, size_t count, const char *items) {
    if (count > MAX_MESH_COUNT)
        bad_argument(L, name, "at most %d %s expected, got %I", (int)MAX_MESH_COUNT, items,
                     (lua_Integer)count);
    return (uint32_t)count;
}

static int mesh_new(lua_State *L) {
    int options = push_options(L, 1, "options",
                               (const char *const[]){"positions", "normals", "uvs", "colors", "indices",
                                                     "index_base", "primitive", NULL});
    check_bulk(L, options + POSITIONS, "positions", NUMBER_F32);
    Change change = check_change(L, options);
    Mesh shape = {.primitive = opt_choice(L, options + PRIMITIVE, "primitive", PRIMITIVE_NAMES, 2) + 1};
    size_t vertices = bulk_items(L, &change.attributes[POSITIONS], 3);
    size_t primitives = change.indices.name
                            ? bulk_items(L, &change.indices, shape.primitive)
                            : bulk_items(L, &change.attributes[POSITIONS], 3 * (size_t)shape.primitive);
    shape.vertex_count = check_count(L, "positions", vertices, "vertices");
    shape.primitive_count = check_count(L, "indices", primitives, PRIMITIVE_NAMES[shape.primitive - 1]);
    check_lengths(L, &shape, &change);

    Layout layout = {0};
    mesh_lay_out(&shape, &layout);
    MeshObject *object = new_object_with_buffers(L, &MESH_TYPE, &layout);
    object->mesh = shape;
    mesh_lay_out(&object->mesh, &layout);
    lua_pushnil(L);
    keep_value(L, -2, NORMALS);
    apply_change(L, lua_gettop(L), object, &change, true);
    return 1;
}

static int mesh_update(lua_State *L) {
    MeshObject *object = check_object(L, 1, "self", &MESH_TYPE);
    int options = push_options(
        L, 2, "options",
        (const char *const[]){"positions", "normals", "uvs", "colors", "indices", "index_base", NULL});
    Change change = check_change(L, options);
    check_lengths(L, &object->mesh, &change);
    apply_change(L, 1, object, &change, false);
    return 1;
}

static int push_attribute(lua_State *L, int attribute) {
    Mesh *mesh = check_mesh(L, 1, "self");
    size_t count = WIDTHS[attribute] * mesh->vertex_count;
    const float *values = *attribute_of(mesh, attribute);
    if (values)
        memcpy(push_out_array(L, 2, NUMBER_F32, count)->data, values, count * sizeof(float));
    else
        lua_pushnil(L);
    return 1;
}

static int mesh_positions(lua_State *L) {
    return push_attribute(L, POSITIONS);
}

static int mesh_normals(lua_State *L) {
    return push_attribute(L, NORMALS);
}

static int mesh_uvs(lua_State *L) {
    return push_attribute(L, UVS);
}

static int mesh_colors(lua_State *L) {
    return push_attribute(L, COLORS);
}

static int mesh_indices(lua_State *L) {
    const Mesh *mesh = check_mesh(L, 1, "self");
    uint32_t *to = push_out_array(L, 2, NUMBER_U32, (size_t)mesh->primitive_count * mesh->primitive)->data;
    for (size_t i = 0; i < mesh->primitive_count; i++) {
        for (int k = 0; k < (int)mesh->primitive; k++)
            *to++ = mesh->corners[k][i] + 1;
    }
    return 1;
}

static int mesh_has(lua_State *L) {
    Mesh *mesh = check_mesh(L, 1, "self");
    lua_pushboolean(L, *attribute_of(mesh, check_choice(L, 2, "attribute", ATTRIBUTE_NAMES)) != NULL);
    return 1;
}

static int mesh_primitive(lua_State *L) {
    lua_pushstring(L, PRIMITIVE_NAMES[check_mesh(L, 1, "self")->primitive - 1]);
    return 1;
}

static int mesh_vertex_count(lua_State *L) {
    lua_pushinteger(L, check_mesh(L, 1, "self")->vertex_count);
    return 1;
}

static int mesh_primitive_count(lua_State *L) {
    lua_pushinteger(L, check_mesh(L, 1, "self")->primitive_count);
    return 1;
}

static int mesh_triangle_count(lua_State *L) {
    const Mesh *mesh = check_mesh(L, 1, "self");
    lua_pushinteger(L, mesh->primitive == PRIMITIVE_TRIANGLES ? mesh->primitive_count : 0);
    return 1;
}

static int mesh_bounds(lua_State *L) {
    lua_settop(L, 3);
    const Mesh *mesh = check_mesh(L, 1, "self");
    check_out(L, 2, &VEC3_TYPE);
    check_out(L, 3, &VEC3_TYPE);
    Extent box = extent_of(&mesh->bounds);
    if (box.min.x > box.max.x)
        return push_failure(L, "the mesh is empty");
    push_vec3(L, 2, box.min);
    push_vec3(L, 3, box.max);
    return 2;
}

static int mesh_bounding_sphere(lua_State *L) {
    const Mesh *mesh = check_mesh(L, 1, "self");
    check_out(L, 2, &VEC3_TYPE);
    Extent box = extent_of(&mesh->bounds);
    if (box.min.x > box.max.x)
        return push_failure(L, "the mesh is empty");
    Vec3 center = vec3_scale(vec3_add(box.min, box.max), 0.5);
    bool is_finite = vec3_is_finite(center);
    push_vec3(L, 2, is_finite ? center : (Vec3){0, 0, 0});
    lua_pushnumber(L, is_finite ? mesh_radius(mesh, center) : INFINITY);
    return 2;
}

static MeshPicker *picker_of(lua_State *L, MeshObject *object) {
    if (!object->picker) {
        Layout layout = {0};
        LAYOUT_ARRAY(&layout, MeshPicker, 1);
        picker_lay_out(&(MeshPicker){0}, &layout, &object->mesh);
        layout = layout_at(kept_buffer(L, 1, PICKER_SLOT, layout.size / sizeof(uint32_t)));
        object->picker = LAYOUT_ARRAY(&layout, MeshPicker, 1);
        picker_lay_out(object->picker, &layout, &object->mesh);
    }
    return object->picker;
}

void give_mesh_a_shell(lua_State *L, int index) {
    Mesh *mesh = check_mesh(L, index, "mesh");
    Layout layout = {0};
    LAYOUT_ARRAY(&layout, Shell, 1);
    shell_lay_out(&(Shell){0}, &layout, mesh);
    layout = layout_at(kept_buffer(L, index, SHELL_SLOT, layout.size / sizeof(uint32_t)));
    mesh->shell = LAYOUT_ARRAY(&layout, Shell, 1);
    shell_lay_out(mesh->shell, &layout, mesh);
}

static int mesh_raycast(lua_State *L) {
    MeshObject *object = check_object(L, 1, "self", &MESH_TYPE);
    Ray ray = check_ray(L, 2);
    RaySpan range = {fmax(opt_finite(L, 4, "t_min", 0), 0), INFINITY};
    if (object->mesh.primitive_count > MAX_BOUNDS_COUNT)
        bad_argument(L, "self", "at most %d triangles expected, got %d", MAX_BOUNDS_COUNT,
                     (int)object->mesh.primitive_count);
    MeshHit hit = {0};
    if (object->mesh.primitive == PRIMITIVE_TRIANGLES && object->mesh.primitive_count > 0)
        hit = picker_raycast(picker_of(L, object), ray, range);
    if (hit.triangle == 0) {
        lua_pushnil(L);
        return 1;
    }
    lua_pushnumber(L, hit.t);
    lua_pushinteger(L, hit.triangle);
    return 2 + push_numbers(L, (const double[]){hit.weights.x, hit.weights.y, hit.weights.z}, 3);
}

static int mesh_tostring(lua_State *L) {
    const Mesh *mesh = check_mesh(L, 1, "self");
    lua_pushfstring(L, "mesh(%d %s)", (int)mesh->primitive_count, PRIMITIVE_NAMES[mesh->primitive - 1]);
    return 1;
}

void open_mesh(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"update", mesh_update},
        {"positions", mesh_positions},
        {"normals", mesh_normals},
        {"uvs", mesh_uvs},
        {"colors", mesh_colors},
        {"indices", mesh_indices},
        {"has", mesh_has},
        {"primitive", mesh_primitive},
        {"vertex_count", mesh_vertex_count},
        {"primitive_count", mesh_primitive_count},
        {"triangle_count", mesh_triangle_count},
        {"bounds", mesh_bounds},
        {"bounding_sphere", mesh_bounding_sphere},
        {"raycast", mesh_raycast},
        {"__tostring", mesh_tostring},
        {NULL, NULL},
    };
    register_type(L, &MESH_TYPE, methods);
    luaL_setfuncs(L, (const luaL_Reg[]){{"mesh", mesh_new}, {NULL, NULL}}, 0);
}
