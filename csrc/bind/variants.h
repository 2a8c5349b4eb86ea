// A shader is compiled anew for each set of optional maps and attributes that a draw lacks, so that those
// cost nothing. Each such variant is made when a draw first needs it, and lives as long as its shader.
#pragma once

#include "bind/uniforms.h"
#include "mesh/mesh.h"

// The variant for a draw's mesh and gathered uniforms. `index` is that of the draw's shader. NULL if Lua code
// had to run to make it: the caller must then read its arguments again.
const Shader *find_variant(lua_State *L, int index, const Mesh *mesh, const DrawUniforms *uniforms);

// Whether the same uniforms give the same variant and bindings on both meshes.
bool binds_alike(const Shader *shader, const Mesh *a, const Mesh *b);

// For the compiler: makes the variant that lacks all that it may.
int add_bare_variant(lua_State *L);

void register_variant_type(lua_State *L);
