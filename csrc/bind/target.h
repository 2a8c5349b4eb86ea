// The Lua type `target`.
#pragma once

#include "bind/object.h"
#include "pass/pass.h"

extern const Type TARGET_TYPE;

static inline Target *check_target(lua_State *L, int index, const char *name) {
    return check_object(L, index, name, &TARGET_TYPE);
}

// Plans a pass that has been read, on the target at `index`. Returns false if it had to get memory instead.
bool plan_pass(lua_State *L, int index, Pass *pass);

// target:render
int render_pass(lua_State *L);
