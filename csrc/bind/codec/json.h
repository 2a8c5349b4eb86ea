// codec.decode_json.
#pragma once

#include "bind/codec/call.h"

int codec_decode_json(lua_State *L, Memory *memory);
