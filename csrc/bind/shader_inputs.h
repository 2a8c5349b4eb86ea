// The attributes that a shader reads.
#pragma once

#include "bind/object.h"
#include "mesh/mesh.h"
#include "shade/program.h"

// For a new shader at the stack index `shader`. `list` describes its named attributes, and `retrace` is a
// function from a mesh's sizes by name to the same shader for those sizes.
void read_shader_inputs(lua_State *L, int shader, int list, int retrace, Inputs *inputs);

// Pushes the form of a shader that suits the mesh. False if Lua code had to run to make it.
bool push_shader_form(lua_State *L, int index, const Mesh *mesh);

// That form, which lives as long as the shader. NULL if Lua code had to run: the caller must then read its
// arguments again.
const Shader *check_shader_for(lua_State *L, int index, const Mesh *mesh);
