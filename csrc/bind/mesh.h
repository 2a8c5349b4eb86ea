// The Lua type `mesh`. Its counts never change and its buffers never move, though it may gain an attribute.
#pragma once

#include "bind/object.h"
#include "mesh/mesh.h"

typedef struct MeshCache {
    struct MeshCache *next;
    const void *key;
    void *memory;
} MeshCache;

typedef struct {
    Mesh mesh; // first, so that a Mesh leads to its caches
    MeshCache *caches;
    // A crease adds copies of vertices. `origins` and `groups` are then those of its Creases.
    uint32_t given_count, *origins, *groups;
} MeshObject;

extern const Type MESH_TYPE;

static inline Mesh *check_mesh(lua_State *L, int index, const char *name) {
    return check_object(L, index, name, &MESH_TYPE);
}

// A cache is memory that lives as long as a mesh, for what another module derives from it. That module names
// it by the address of something of its own, and compares the mesh's versions to learn of changes.

// NULL if there is none yet.
void *find_mesh_cache(const Mesh *mesh, const void *key);

// Finds or makes a cache for the mesh at `index`, and leaves `layout` ready to place what it has measured. A
// key always has the same size for a mesh. A new cache starts with ALIGNMENT bytes of zeros, so it can hold a
// flag. May allocate, and leave values on the stack.
void place_in_mesh_cache(lua_State *L, int index, const void *key, Layout *layout);

// Pushes a table of the named attributes' sizes, by name.
void push_attribute_sizes(lua_State *L, const Attributes *attributes);

// F.mesh and mesh:update
int new_mesh(lua_State *L);
int update_mesh(lua_State *L);

extern const char *const PRIMITIVE_NAMES[]; // by Primitive - 1
