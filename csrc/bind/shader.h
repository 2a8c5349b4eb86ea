// The Lua type `shader`, as a pass uses it.
#pragma once

#include "bind/uniforms.h"

// Pushes F.shaders.unlit. May run Lua code and allocate.
void push_default_shader(lua_State *L);
