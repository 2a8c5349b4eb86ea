// WebP pictures, lossy or lossless.
#pragma once

#include "codec/picture.h"

bool decode_webp(Memory *memory, Bytes file, Picture *picture);
