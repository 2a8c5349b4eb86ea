// The option `clip_planes` of a pass or a draw.
#pragma once

#include "bind/check.h"
#include "target/view.h"

// Reads a list of at most MAX_CLIP_PLANES planes, or nil, and returns their number.
int read_clip_planes(lua_State *L, int index, Plane *planes);
