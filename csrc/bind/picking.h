// The methods of a mesh that cast rays.
#pragma once

#include "bind/compat.h"

int raycast_mesh(lua_State *L);
int raycast_mesh_many(lua_State *L);
