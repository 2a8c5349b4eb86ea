// The methods of a mesh. They are apart from its type so that the modules which use a mesh can supply some.
#include "bind/array.h"
#include "bind/box.h"
#include "bind/mesh.h"
#include "bind/module.h"
#include "bind/picking.h"

#include <string.h>

static int push_values(lua_State *L, const Mesh *mesh, Attribute attribute, int out) {
    size_t count = (size_t)attribute.size * mesh->vertex_count;
    if (attribute.values)
        memcpy(push_out_array(L, out, NUMBER_F32, count)->data, attribute.values, count * sizeof(float));
    else
        lua_pushnil(L);
    return 1;
}

static int push_built_in(lua_State *L, int attribute) {
    const Mesh *mesh = check_mesh(L, 1, "self");
    return push_values(L, mesh, mesh->attributes.list[attribute], 2);
}

static int mesh_positions(lua_State *L) {
    return push_built_in(L, POSITIONS);
}

static int mesh_normals(lua_State *L) {
    return push_built_in(L, NORMALS);
}

static int mesh_uvs(lua_State *L) {
    return push_built_in(L, UVS);
}

static int mesh_colors(lua_State *L) {
    return push_built_in(L, COLORS);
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

static Attribute check_attribute(lua_State *L, const Mesh *mesh) {
    if (lua_type(L, 2) != LUA_TSTRING)
        bad_value(L, 2, "name", "string");
    const char *name = lua_tostring(L, 2);
    int found = strlen(name) == lua_rawlen(L, 2) ? attribute_find(&mesh->attributes, name) : -1;
    return found < 0 ? (Attribute){0} : mesh->attributes.list[found];
}

static int mesh_attribute(lua_State *L) {
    const Mesh *mesh = check_mesh(L, 1, "self");
    Attribute attribute = check_attribute(L, mesh);
    push_values(L, mesh, attribute, 3);
    lua_pushinteger(L, attribute.size);
    lua_pop(L, !attribute.values);
    return attribute.values ? 2 : 1;
}

void push_attribute_sizes(lua_State *L, const Attributes *attributes) {
    lua_newtable(L);
    for (int k = BUILT_IN_ATTRIBUTES; k < attributes->count; k++) {
        lua_pushinteger(L, attributes->list[k].size);
        lua_setfield(L, -2, attributes->list[k].name);
    }
}

static int mesh_attributes(lua_State *L) {
    push_attribute_sizes(L, &check_mesh(L, 1, "self")->attributes);
    return 1;
}

static int mesh_has_attribute(lua_State *L) {
    lua_pushboolean(L, check_attribute(L, check_mesh(L, 1, "self")).values != NULL);
    return 1;
}

static int mesh_version(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)check_mesh(L, 1, "self")->version);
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
    Extent box = extent_of(&check_mesh(L, 1, "self")->bounds);
    check_out(L, 2, &VEC3_TYPE);
    check_out(L, 3, &VEC3_TYPE);
    return box_is_empty(box) ? push_failure(L, "the mesh is empty") : push_corners(L, 2, box);
}

static int mesh_bounding_sphere(lua_State *L) {
    const Mesh *mesh = check_mesh(L, 1, "self");
    check_out(L, 2, &VEC3_TYPE);
    Extent box = extent_of(&mesh->bounds);
    if (box_is_empty(box))
        return push_failure(L, "the mesh is empty");
    Vec3 center = vec3_scale(vec3_add(box.min, box.max), 0.5);
    bool is_finite = vec3_is_finite(center);
    push_vec3(L, 2, is_finite ? center : (Vec3){0, 0, 0});
    lua_pushnumber(L, is_finite ? mesh_radius(mesh, center) : INFINITY);
    return 2;
}

static int mesh_tostring(lua_State *L) {
    const Mesh *mesh = check_mesh(L, 1, "self");
    lua_pushfstring(L, "mesh(%d %s)", (int)mesh->primitive_count, PRIMITIVE_NAMES[mesh->primitive - 1]);
    return 1;
}

void open_mesh(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"update", update_mesh},
        {"positions", mesh_positions},
        {"normals", mesh_normals},
        {"uvs", mesh_uvs},
        {"colors", mesh_colors},
        {"indices", mesh_indices},
        {"attribute", mesh_attribute},
        {"attributes", mesh_attributes},
        {"version", mesh_version},
        {"has", mesh_has_attribute},
        {"primitive", mesh_primitive},
        {"vertex_count", mesh_vertex_count},
        {"primitive_count", mesh_primitive_count},
        {"triangle_count", mesh_triangle_count},
        {"bounds", mesh_bounds},
        {"bounding_sphere", mesh_bounding_sphere},
        {"raycast", raycast_mesh},
        {"raycast_many", raycast_mesh_many},
        {"__tostring", mesh_tostring},
        {NULL, NULL},
    };
    register_type(L, &MESH_TYPE, methods);
    luaL_setfuncs(L, (const luaL_Reg[]){{"mesh", new_mesh}, {NULL, NULL}}, 0);
}
