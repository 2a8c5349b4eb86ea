// Reads the table that target:render is given.
#pragma once

#include "bind/check.h"
#include "pass/pass.h"

// Fills a pass that has only its target, up to its volumes, from the second argument. Returns false if it had
// to get memory or run Lua instead: the caller then starts again.
bool read_pass(lua_State *L, Pass *pass);
