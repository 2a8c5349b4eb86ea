// The Lua type `shader`, as a pass uses it.
#pragma once

#include "bind/uniforms.h"

const Shader *check_shader(lua_State *L, int index, const char *name);

// Pushes F.shaders.unlit. May run Lua code and allocate.
void push_default_shader(lua_State *L);
