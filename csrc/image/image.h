// Images: rows of pixels, top row first, with no padding and straight alpha.
#pragma once

#include "base/layout.h"

#include <string.h>

#define MAX_IMAGE_SIZE 16384

typedef enum {
    FORMAT_SRGB8,   // bytes r, g, b, a; all but a are sRGB-encoded
    FORMAT_RGBA8,   // the same, linear
    FORMAT_RGBA32F, // four floats
    FORMAT_R32F,    // one float: depth or distance
    FORMAT_R32U,    // one integer: ids
} ImageFormat;

typedef struct Image {
    int width, height;
    ImageFormat format;
    const void *target; // the render target that owns it, or NULL
    uint64_t version;   // whoever changes the pixels adds one
    uint32_t *pixels;
    // Set while the pixels may be out of date, by a target that fills them only when they are read.
    void (*fill)(const struct Image *image);
    void *filler;
    bool is_pinned; // the address of its pixels has been given out, so they must always be current
} Image;

// Comes before any use of the pixels of an image that may be a target's.
static inline void image_make_current(const Image *image) {
    if (image->fill)
        image->fill(image);
}

// 32-bit words in a pixel.
static inline int format_words(ImageFormat format) {
    return format == FORMAT_RGBA32F ? 4 : 1;
}

static inline bool format_is_bytes(ImageFormat format) {
    return format == FORMAT_SRGB8 || format == FORMAT_RGBA8;
}

static inline bool format_has_one_channel(ImageFormat format) {
    return format == FORMAT_R32F || format == FORMAT_R32U;
}

static inline size_t image_bytes(const Image *image) {
    return (size_t)image->width * (size_t)image->height * (size_t)format_words(image->format) * 4;
}

static inline uint32_t *image_pixel(const Image *image, int x, int y) {
    return image->pixels +
           ((size_t)y * (size_t)image->width + (size_t)x) * (size_t)format_words(image->format);
}

// Sets the size and format, and takes the pixels from `layout`.
void image_lay_out(Image *image, Layout *layout, int width, int height, ImageFormat format);

// The sRGB curve, from 0..1 to 0..1.
double srgb_to_linear(double encoded);
double linear_to_srgb(double linear);

// Between a linear color and the format_words(format) words of a pixel. Integer formats clamp, take NaN to 0
// and round to nearest. A format with one channel keeps red, and reads as an opaque gray.
void color_encode(ImageFormat format, const double rgba[4], uint32_t *words);
void color_decode(ImageFormat format, const uint32_t *words, double rgba[4]);

static inline double float_at(const uint32_t *word) {
    float value = 0;
    memcpy(&value, word, sizeof value);
    return value;
}

// For a format with one channel.
static inline double gray_decode(ImageFormat format, const uint32_t *word) {
    return format == FORMAT_R32F ? float_at(word) : *word;
}

static inline void image_get(const Image *image, int x, int y, double rgba[4]) {
    color_decode(image->format, image_pixel(image, x, y), rgba);
}

static inline void image_set(Image *image, int x, int y, const double rgba[4]) {
    color_encode(image->format, rgba, image_pixel(image, x, y));
    image->version++;
}
