// The Lua type `image`.
#pragma once

#include "bind/object.h"
#include "image/image.h"

// By ImageFormat, then NULL.
extern const char *const FORMAT_NAMES[];

extern const Type IMAGE_TYPE;

static inline Image *check_image(lua_State *L, int index, const char *name) {
    Image *image = check_object(L, index, name, &IMAGE_TYPE);
    image_make_current(image);
    return image;
}

// Pushes an image of zeroed pixels. The sizes are from 1 to MAX_IMAGE_SIZE.
Image *push_image(lua_State *L, int width, int height, ImageFormat format);

// The same, for a caller that writes every pixel.
Image *push_unfilled_image(lua_State *L, int width, int height, ImageFormat format);
