// The Lua type `target`.
#pragma once

#include "bind/object.h"
#include "target/target.h"

extern const Type TARGET_TYPE;

static inline Target *check_target(lua_State *L, int index, const char *name) {
    return check_object(L, index, name, &TARGET_TYPE);
}

// Pushes the shader of the draws that name none.
void push_target_shader(lua_State *L, int index);

// target:render
int render_pass(lua_State *L);
