// The Lua type `mesh`. Its counts never change and its buffers never move, though it may gain an attribute.
#pragma once

#include "bind/object.h"
#include "mesh/mesh.h"

extern const Type MESH_TYPE;

static inline Mesh *check_mesh(lua_State *L, int index, const char *name) {
    return check_object(L, index, name, &MESH_TYPE);
}

// Allocates, and leaves values on the stack. The shell is built when it is first drawn.
void give_mesh_a_shell(lua_State *L, int index);
