// Makes libjpeg take its memory from one block that the host has given, instead of from malloc.
#pragma once

#include "codec/arena.h"

#include <stdio.h>

#include <jpeglib.h>

// Enough for a picture of that size. `holds_coefficients` is for a file with several scans.
size_t jpeg_arena_size(size_t width, size_t height, size_t components, bool holds_coefficients);

// For a struct that has just been created. The arena becomes its client_data.
void jpeg_use_arena(j_common_ptr jpeg, CodecArena *arena);
