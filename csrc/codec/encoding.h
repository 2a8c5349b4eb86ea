// Two ways in which model files wrap their contents.
#pragma once

#include "codec/memory.h"

// `text` starts with a byte order mark, which is dropped.
bool utf8_from_utf16(Memory *memory, Bytes text, Buffer *out);

// Skips spaces, and stops at the padding.
bool decode_base64(Memory *memory, Bytes text, Buffer *out);
