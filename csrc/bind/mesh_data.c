// F.mesh and mesh:update. They allocate, then validate, and only then change the mesh.
#include "bind/bulk.h"
#include "bind/mesh.h"
#include "math/batch.h"
#include "mesh/crease.h"

#include <string.h>

// The options, after those that the built-in attributes number.
enum { ATTRIBUTES = BUILT_IN_ATTRIBUTES, INDICES, INDEX_BASE, PRIMITIVE, CREASE };
#define UPDATE_KEYS "positions", "normals", "uvs", "colors", "attributes", "indices", "index_base"

static const Attributes BUILT_IN = {
    BUILT_IN_ATTRIBUTES,
    {{"positions", 3, NULL}, {"normals", 3, NULL}, {"uvs", 2, NULL}, {"colors", 4, NULL}}};

typedef struct {
    Attribute attribute;
    Bulk data;                    // has no name if the normals are to be smoothed
    int name_index, buffer_index; // on the stack, or NOT_GIVEN
} AttributeChange;

// What a constructor or an update was given. An absent Bulk has no name.
typedef struct {
    AttributeChange attributes[MAX_ATTRIBUTES];
    int count;
    Bulk indices;
    uint32_t index_base;
    bool moves, smooths;
} Change;

// Shaders read an attribute as v.name, beside their built-in inputs.
static const char *check_attribute_name(lua_State *L, int index) {
    static const char *const TAKEN[] = {"position", "normal",    "uv",    "color", "eye",
                                        "pixel",    "screen_uv", "depth", "front", "normal_sign"};
    const char *name = lua_type(L, index) == LUA_TSTRING ? lua_tostring(L, index) : "";
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
    if (length == 0 || length != lua_rawlen(L, index) || name[0] <= '9')
        bad_value(L, index, "attributes", "name of letters, digits and underscores");
    bool is_taken = attribute_find(&BUILT_IN, name) >= 0;
    for (size_t k = 0; k < COUNT_OF(TAKEN); k++)
        is_taken |= strcmp(name, TAKEN[k]) == 0;
    if (is_taken)
        bad_value(L, index, "attributes", "name that is not built in");
    return name;
}

static _Noreturn void refuse_attribute_count(lua_State *L) {
    bad_argument(L, "attributes", "at most %d expected, got more", MAX_ATTRIBUTES - BUILT_IN_ATTRIBUTES);
}

// Leaves the names and the data on the stack.
static void check_named_attributes(lua_State *L, int table, const Mesh *mesh, Change *change) {
    enum { SIZE, DATA };
    check_table(L, table, "attributes");
    for (lua_pushnil(L); lua_next(L, table);) {
        int key = lua_gettop(L) - 1;
        const char *name = check_attribute_name(L, key);
        if (change->count == MAX_ATTRIBUTES)
            refuse_attribute_count(L);
        int fields = push_options(L, key + 1, name, (const char *const[]){"size", "data", NULL});
        int known = attribute_find(&mesh->attributes, name);
        int size = known >= 0 && is_absent(L, fields + SIZE)
                       ? mesh->attributes.list[known].size
                       : (int)check_integer(L, fields + SIZE, "size", 1, 4);
        change->attributes[change->count++] = (AttributeChange){
            {name, size, NULL}, check_bulk(L, fields + DATA, name, NUMBER_F32), key, NOT_GIVEN};
        lua_pushvalue(L, key);
    }
}

// The positions, if there are any, come first.
static void check_change(lua_State *L, int options, const Mesh *mesh, Change *change) {
    change->count = 0;
    change->moves = !is_absent(L, options + POSITIONS);
    change->smooths = lua_type(L, options + NORMALS) == LUA_TSTRING &&
                      lua_rawlen(L, options + NORMALS) == 6 &&
                      strcmp(lua_tostring(L, options + NORMALS), "smooth") == 0;
    for (int k = 0; k < BUILT_IN_ATTRIBUTES; k++) {
        if (is_absent(L, options + k))
            continue;
        AttributeChange *given = &change->attributes[change->count++];
        *given = (AttributeChange){.attribute = BUILT_IN.list[k]};
        if (k != NORMALS || !change->smooths)
            given->data = check_bulk(L, options + k, given->attribute.name, NUMBER_F32);
    }
    if (!is_absent(L, options + ATTRIBUTES))
        check_named_attributes(L, options + ATTRIBUTES, mesh, change);
    change->indices =
        is_absent(L, options + INDICES) ? (Bulk){0} : check_bulk(L, options + INDICES, "indices", NUMBER_U32);
    change->index_base = is_absent(L, options + INDEX_BASE)
                             ? 1
                             : (uint32_t)check_integer(L, options + INDEX_BASE, "index_base", 0, 1);
}

static void check_length(lua_State *L, const Bulk *bulk, size_t width, size_t count, const char *items) {
    if (bulk->name && bulk->count != width * count)
        bad_argument(L, bulk->name, "%I numbers expected, %d for each of %I %s, got %I",
                     (lua_Integer)(width * count), (int)width, (lua_Integer)count, items,
                     (lua_Integer)bulk->count);
}

static void check_lengths(lua_State *L, const MeshObject *object, const Change *change) {
    const Mesh *mesh = &object->mesh;
    for (const AttributeChange *given = change->attributes; given < change->attributes + change->count;
         given++) {
        size_t size = (size_t)given->attribute.size;
        if (given->data.count != size * mesh->vertex_count)
            check_length(L, &given->data, size, object->given_count, "vertices");
    }
    check_length(L, &change->indices, mesh->primitive, mesh->primitive_count,
                 PRIMITIVE_NAMES[mesh->primitive - 1]);
    if (change->smooths && mesh->primitive != PRIMITIVE_TRIANGLES)
        bad_argument(L, "normals", "\"smooth\" needs triangles, got %s",
                     PRIMITIVE_NAMES[mesh->primitive - 1]);
}

static uint32_t *push_words(lua_State *L, size_t words) {
    Layout layout = {0};
    LAYOUT_ARRAY(&layout, uint32_t, words);
    new_scratch(L, &layout);
    return LAYOUT_ARRAY(&layout, uint32_t, words);
}

// A new mesh may never be updated, so it does not keep its working space.
static uint32_t *working_space(lua_State *L, int index, const void *key, size_t words, bool is_new) {
    if (is_new)
        return push_words(L, words);
    Layout layout = {0};
    LAYOUT_ARRAY(&layout, uint32_t, words);
    place_in_mesh_cache(L, index, key, &layout);
    return LAYOUT_ARRAY(&layout, uint32_t, words);
}

// `converted` is the place for indices that cannot be read where they are.
static const uint32_t *check_indices(lua_State *L, const Mesh *mesh, const Change *change,
                                     uint32_t *converted) {
    const Bulk *bulk = &change->indices;
    if (converted)
        bulk_read(L, bulk, 0, bulk->count, NUMBER_U32, converted);
    const uint32_t *indices = converted ? converted : bulk->data;
    size_t bad =
        DISPATCH(batch_find_bad_index)(indices, bulk->count, change->index_base, mesh->vertex_count, 0);
    if (bad == bulk->count)
        return indices;
    uint32_t value = 0;
    bulk_read(L, bulk, bad, 1, NUMBER_U32, &value);
    bad_argument(L, "indices", "integer from %d to %I expected at element %I, got %I%s",
                 (int)change->index_base, (lua_Integer)mesh->vertex_count + change->index_base - 1,
                 (lua_Integer)bad + 1, (lua_Integer)value,
                 value < change->index_base ? "; index_base = 0 counts from 0" : "");
}

static void allocate_attributes(lua_State *L, const Mesh *mesh, Change *change) {
    for (AttributeChange *given = change->attributes; given < change->attributes + change->count; given++) {
        int known = attribute_find(&mesh->attributes, given->attribute.name);
        if (known < 0 || !mesh->attributes.list[known].values) {
            given->attribute.values =
                (float *)push_words(L, (size_t)given->attribute.size * mesh->vertex_count);
            given->buffer_index = lua_gettop(L);
        }
    }
}

// Adds to a copy of the mesh's list, after all that can run a finalizer, which may add to the mesh too.
static void place_attributes(lua_State *L, int index, Change *change, Attributes *attributes) {
    for (AttributeChange *given = change->attributes; given < change->attributes + change->count; given++) {
        int place = attribute_find(attributes, given->attribute.name);
        if (place < 0) {
            if (attributes->count == MAX_ATTRIBUTES)
                refuse_attribute_count(L);
            place = attributes->count++;
            attributes->list[place] = (Attribute){given->attribute.name, given->attribute.size, NULL};
            lua_pushvalue(L, given->name_index);
            keep_value(L, index, MAX_ATTRIBUTES + place);
        }
        Attribute *attribute = &attributes->list[place];
        if (attribute->size != given->attribute.size)
            bad_argument(L, attribute->name, "size %d expected, got %d", attribute->size,
                         given->attribute.size);
        if (!attribute->values) {
            lua_pushvalue(L, given->buffer_index);
            keep_value(L, index, place);
            attribute->values = given->attribute.values;
        }
        given->attribute = *attribute;
    }
}

static void write_attribute(lua_State *L, const MeshObject *object, const AttributeChange *given) {
    size_t size = (size_t)given->attribute.size;
    float *values = given->attribute.values;
    bulk_read(L, &given->data, 0, given->data.count, NUMBER_F32, values);
    for (size_t copy = given->data.count / size; object->origins && copy < object->mesh.vertex_count; copy++)
        memcpy(values + copy * size, values + object->origins[copy] * size, size * sizeof(float));
}

// Whether these are the indices that a mesh had before its creases split it, and so change nothing.
static bool are_uncreased(const MeshObject *object, const uint32_t *indices, uint32_t base) {
    const Mesh *mesh = &object->mesh;
    for (size_t corner = 0; corner < 3 * (size_t)mesh->primitive_count; corner++) {
        if (indices[corner] - base != object->origins[mesh->corners[corner % 3][corner / 3]])
            return false;
    }
    return true;
}

static void apply_change(lua_State *L, int index, MeshObject *object, Change *change, bool is_new) {
    static const char INDICES_KEY = 0, TWINS_KEY = 0;
    Mesh *mesh = &object->mesh;
    luaL_checkstack(L, MAX_ATTRIBUTES + 2 * LUA_MINSTACK, NULL);
    allocate_attributes(L, mesh, change);
    bool converts =
        change->indices.name && !(change->indices.data && bulk_pointer(&change->indices, NUMBER_U32));
    uint32_t *converted =
        converts ? working_space(L, index, &INDICES_KEY, change->indices.count, is_new) : NULL;
    uint32_t *twins =
        change->smooths && !object->groups
            ? working_space(L, index, &TWINS_KEY, mesh->vertex_count + mesh_twin_table_words(mesh), is_new)
            : NULL;

    const uint32_t *indices = change->indices.name ? check_indices(L, mesh, change, converted) : NULL;
    if (indices && object->origins && !is_new && are_uncreased(object, indices, change->index_base))
        indices = NULL;
    for (int k = 0; k < change->count && !is_new; k++) {
        if (change->attributes[k].data.name)
            bulk_validate(L, &change->attributes[k].data, NUMBER_F32);
    }
    Attributes attributes = mesh->attributes;
    place_attributes(L, index, change, &attributes);

    mesh->attributes = attributes;
    for (int k = 0; k < change->count; k++) {
        if (change->attributes[k].data.name)
            write_attribute(L, object, &change->attributes[k]);
    }
    mesh->version++;
    if (indices || is_new) {
        mesh_set_corners(mesh, indices, change->index_base);
        mesh->corners_version = mesh->version;
    }
    if (indices || change->moves) {
        mesh_refresh_bounds(mesh);
        mesh->shape_version = mesh->version;
    }
    if (twins)
        mesh_find_twins(mesh, twins, twins + mesh->vertex_count);
    if (change->smooths)
        mesh_smooth_normals(mesh, twins ? twins : object->groups);
    lua_pushvalue(L, index);
}

static uint32_t check_count(lua_State *L, const char *name, size_t count, const char *items) {
    if (count > MAX_MESH_COUNT)
        bad_argument(L, name, "at most %d %s expected, got %I", (int)MAX_MESH_COUNT, items,
                     (lua_Integer)count);
    return (uint32_t)count;
}

// The built-in attributes that a mesh is made with lie in its own block, which spares the collector work.
static void lay_out(MeshObject *object, Layout *layout, const Change *change, bool has_creases) {
    Mesh *mesh = &object->mesh;
    mesh_lay_out(mesh, layout);
    for (int k = 0; k < change->count; k++) {
        int place = attribute_find(&mesh->attributes, change->attributes[k].attribute.name);
        if (place > POSITIONS)
            mesh->attributes.list[place].values =
                LAYOUT_ARRAY(layout, float, (size_t)mesh->attributes.list[place].size * mesh->vertex_count);
    }
    object->origins = has_creases ? LAYOUT_ARRAY(layout, uint32_t, object->mesh.vertex_count) : NULL;
    object->groups = has_creases ? LAYOUT_ARRAY(layout, uint32_t, object->mesh.vertex_count) : NULL;
}

static MeshObject *push_mesh(lua_State *L, MeshObject plan, Change *change, const Creases *creases) {
    Layout layout = {0};
    lay_out(&plan, &layout, change, creases);
    MeshObject *object = new_object_with_buffers(L, &MESH_TYPE, &layout);
    *object = plan;
    lay_out(object, &layout, change, creases);
    if (creases) {
        memcpy(object->origins, creases->origins, creases->vertex_count * sizeof(uint32_t));
        memcpy(object->groups, creases->groups, creases->vertex_count * sizeof(uint32_t));
    }
    lua_pushnil(L);
    keep_value(L, -2, NORMALS); // the first use may run finalizers, which later ones must not
    apply_change(L, lua_gettop(L), object, change, true);
    return object;
}

// Finds the creases in a mesh of the positions alone, and then makes the whole mesh with more vertices.
static void push_creased_mesh(lua_State *L, MeshObject plan, Change *change, double angle) {
    Change outline = *change;
    outline.count = 1, outline.smooths = false;
    const Mesh *mesh = &push_mesh(L, plan, &outline, NULL)->mesh;
    Creases creases;
    Layout layout = {0};
    creases_lay_out(&creases, &layout, mesh);
    new_scratch(L, &layout);
    creases_lay_out(&creases, &layout, mesh);
    creases_find(&creases, mesh, angle);
    plan.mesh.vertex_count = check_count(L, "crease", creases.vertex_count, "vertices");
    change->indices = (Bulk){.data = creases.indices,
                             .type = NUMBER_U32,
                             .count = 3 * (size_t)mesh->primitive_count,
                             .name = "indices"};
    change->index_base = 0;
    push_mesh(L, plan, change, &creases);
}

int new_mesh(lua_State *L) {
    int options =
        push_options(L, 1, "options", (const char *const[]){UPDATE_KEYS, "primitive", "crease", NULL});
    Bulk positions = check_bulk(L, options + POSITIONS, "positions", NUMBER_F32);
    MeshObject plan = {.mesh.attributes = BUILT_IN};
    Mesh *mesh = &plan.mesh;
    Change change;
    check_change(L, options, mesh, &change);
    mesh->primitive = opt_choice(L, options + PRIMITIVE, "primitive", PRIMITIVE_NAMES, 2) + 1;
    size_t vertices = bulk_items(L, &positions, 3);
    size_t primitives = change.indices.name ? bulk_items(L, &change.indices, mesh->primitive)
                                            : bulk_items(L, &positions, 3 * (size_t)mesh->primitive);
    mesh->vertex_count = plan.given_count = check_count(L, "positions", vertices, "vertices");
    mesh->primitive_count = check_count(L, "indices", primitives, PRIMITIVE_NAMES[mesh->primitive - 1]);
    check_lengths(L, &plan, &change);

    if (is_absent(L, options + CREASE)) {
        push_mesh(L, plan, &change, NULL);
        return 1;
    }
    double angle = check_number(L, options + CREASE, "crease");
    if (!(angle >= 0 && angle <= PI))
        bad_value(L, options + CREASE, "crease", "angle from 0 to pi radians");
    if (!change.smooths)
        bad_argument(L, "crease", "it needs normals = \"smooth\"");
    push_creased_mesh(L, plan, &change, angle);
    return 1;
}

int update_mesh(lua_State *L) {
    MeshObject *object = check_object(L, 1, "self", &MESH_TYPE);
    int options = push_options(L, 2, "options", (const char *const[]){UPDATE_KEYS, NULL});
    Change change;
    check_change(L, options, &object->mesh, &change);
    check_lengths(L, object, &change);
    apply_change(L, 1, object, &change, false);
    return 1;
}
