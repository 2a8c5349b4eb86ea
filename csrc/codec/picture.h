// PNG and JPEG. Pixels are bytes r, g, b, a, top row first. Color profiles are ignored.
#pragma once

#include "codec/memory.h"
#include "image/image.h"

typedef struct {
    uint32_t width, height;
    Bytes pixels;
} Picture;

// `most_pixels` is what a file of its length can hold, so that a false header allocates nothing.
bool check_picture_size(Memory *memory, const Picture *picture, uint64_t most_pixels);

// Every color type and depth; 16 bits are rounded to 8.
bool decode_png(Memory *memory, Bytes file, Picture *picture);

// Marks the file as sRGB, and leaves alpha out if every pixel is opaque.
bool encode_png(Memory *memory, const Picture *picture, Buffer *file);

bool decode_jpeg(Memory *memory, Bytes file, Picture *picture);

bool is_opaque(const uint8_t *pixels, size_t count);

// Copies the pixels, with the mask's alpha or, if that is all opaque, with its green as alpha.
void apply_mask(const uint8_t *pixels, const uint8_t *mask, size_t count, uint8_t *out);
