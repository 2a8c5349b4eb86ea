// The Lua type `target`.
#pragma once

#include "bind/object.h"
#include "target/target.h"

extern const Type TARGET_TYPE;

static inline Target *check_target(lua_State *L, int index, const char *name) {
    return check_object(L, index, name, &TARGET_TYPE);
}
