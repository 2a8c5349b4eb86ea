// The functions of frustum.codec for image files.
#pragma once

#include "bind/codec/call.h"

extern const Codec PICTURE_CODECS[];
