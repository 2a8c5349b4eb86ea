// PNG, JPEG and WebP files. Color profiles are ignored.
#pragma once

#include "base/parallel.h"
#include "codec/memory.h"
#include "image/image.h"

// A file on its way into an image. Decoding allocates nothing, so any thread can do it.
typedef struct Decoding {
    Bytes file;
    ImageFormat format;
    double scale; // what the samples are divided by, or 0 to take them as colors

    // Set by open_picture.
    uint32_t width, height;
    size_t scratch_size;
    bool (*decode)(struct Decoding *decoding, void *scratch);

    Image *image;  // set by the caller
    Memory report; // holds the problem, and gives no memory
} Decoding;

// Reads the header. It goes by the first bytes, since a file's name is often wrong.
bool open_picture(Decoding *decoding);
bool open_png(Decoding *decoding);
bool open_jpeg(Decoding *decoding);
bool open_webp(Decoding *decoding);

// `most_pixels` is what a file of its length can hold, so that a false header allocates nothing.
bool check_picture_size(Decoding *decoding, uint64_t most_pixels);

typedef struct {
    const Image *image; // FORMAT_SRGB8, unless `bits` is 16
    int bits;           // 8 or 16
    double scale;       // with 16 bits: what the values are multiplied by, or 0 to write them as colors
    void (*parallel_for)(size_t count, int workers, ParallelTask *task, void *context);
    int threads;
} PngOptions;

// Colors are marked as sRGB, and 8-bit ones lose their alpha if every pixel is opaque. It fails if a scaled
// value does not fit.
bool encode_png(Memory *memory, const PngOptions *options, Bytes *file);

// Takes FORMAT_SRGB8, and ignores alpha. The quality is from 1 to 100.
bool encode_jpeg(Memory *memory, const Image *image, int quality, Bytes *file);

bool is_opaque(const uint8_t *pixels, size_t count);
