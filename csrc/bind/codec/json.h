// codec.decode_json, and codec.record for the records that it packs.
#pragma once

#include "bind/codec/call.h"

int codec_decode_json(lua_State *L, Memory *memory);
int codec_record(lua_State *L, Memory *memory);
