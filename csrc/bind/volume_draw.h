// Reads a draw of a volume.
#pragma once

#include "bind/check.h"
#include "pass/volumes.h"

// Checks all of the table's keys but `name`, and leaves values on the stack. It allocates nothing.
void read_volume_draw(lua_State *L, int table, VolumeDraw *draw);
