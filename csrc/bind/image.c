#include "bind/image.h"

#include "base/pages.h"
#include "base/parallel.h"
#include "bind/bulk.h"
#include "bind/module.h"
#include "bind/value.h"
#include "image/resample.h"

#include <string.h>

const char *const FORMAT_NAMES[] = {"srgb8", "rgba8", "rgba32f", "r32f", "r32u", NULL};

const Type IMAGE_TYPE = {"image", sizeof(Image), false};

Image *push_unfilled_image(lua_State *L, int width, int height, ImageFormat format) {
    Layout layout = {0};
    image_lay_out(&(Image){0}, &layout, width, height, format);
    Image *image = new_object_with_buffers(L, &IMAGE_TYPE, &layout);
    image_lay_out(image, &layout, width, height, format);
    prefer_huge_pages(image->pixels, image_bytes(image));
    return image;
}

Image *push_image(lua_State *L, int width, int height, ImageFormat format) {
    Image *image = push_unfilled_image(L, width, height, format);
    memset(image->pixels, 0, image_bytes(image));
    return image;
}

// Pushes the image that the caller will fill: the `out` argument at `index`, or a new one.
static Image *push_result(lua_State *L, int index, int width, int height, ImageFormat format) {
    if (is_absent(L, index))
        return push_unfilled_image(L, width, height, format);
    Image *out = check_image(L, index, "out");
    if (out->width != width || out->height != height || out->format != format)
        bad_argument(L, "out", "%dx%d %s image expected, got %dx%d %s", width, height, FORMAT_NAMES[format],
                     out->width, out->height, FORMAT_NAMES[out->format]);
    lua_pushvalue(L, index);
    return out;
}

static int check_side(lua_State *L, int index, const char *name) {
    return (int)check_integer(L, index, name, 1, MAX_IMAGE_SIZE);
}

static int new_image(lua_State *L) {
    enum { WIDTH, HEIGHT, FORMAT, DATA };
    int options =
        push_options(L, 1, "options", (const char *const[]){"width", "height", "format", "data", NULL});
    int width = check_side(L, options + WIDTH, "width"), height = check_side(L, options + HEIGHT, "height");
    ImageFormat format = opt_choice(L, options + FORMAT, "format", FORMAT_NAMES, FORMAT_SRGB8);
    if (is_absent(L, options + DATA)) {
        push_image(L, width, height, format);
        return 1;
    }
    NumberType type = format_is_bytes(format) ? NUMBER_U8 : format == FORMAT_R32U ? NUMBER_U32 : NUMBER_F32;
    Bulk data = check_bulk(L, options + DATA, "data", type);
    size_t count =
        image_bytes(&(Image){.width = width, .height = height, .format = format}) / number_size(type);
    if (data.count != count)
        bad_argument(L, "data", "%I %s values for a %dx%d %s image expected, got %I", (lua_Integer)count,
                     NUMBER_TYPE_NAMES[type], width, height, FORMAT_NAMES[format], (lua_Integer)data.count);
    bulk_read(L, &data, 0, count, type, push_unfilled_image(L, width, height, format)->pixels);
    return 1;
}

// For what does not touch the pixels.
static const Image *check_self(lua_State *L) {
    return check_object(L, 1, "self", &IMAGE_TYPE);
}

static int size(lua_State *L) {
    const Image *image = check_self(L);
    lua_pushinteger(L, image->width);
    lua_pushinteger(L, image->height);
    return 2;
}

static int format_name(lua_State *L) {
    lua_pushstring(L, FORMAT_NAMES[check_self(L)->format]);
    return 1;
}

static int version(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)check_image(L, 1, "self")->version);
    return 1;
}

static int pointer(lua_State *L) {
    Image *image = check_image(L, 1, "self");
    image->is_pinned = true;
    lua_pushlightuserdata(L, image->pixels);
    return 1;
}

static int get(lua_State *L) {
    const Image *image = check_image(L, 1, "self");
    int x = (int)check_integer(L, 2, "x", 0, image->width - 1);
    int y = (int)check_integer(L, 3, "y", 0, image->height - 1);
    double rgba[4];
    image_get(image, x, y, rgba);
    for (int k = 0; k < 4; k++) {
        if (image->format == FORMAT_R32U)
            lua_pushinteger(L, (lua_Integer)rgba[k]);
        else
            lua_pushnumber(L, rgba[k]);
    }
    return 4;
}

static int set(lua_State *L) {
    Image *image = check_image(L, 1, "self");
    int x = (int)check_integer(L, 2, "x", 0, image->width - 1);
    int y = (int)check_integer(L, 3, "y", 0, image->height - 1);
    double rgba[4] = {0, 0, 0, 1};
    rgba[0] = image->format == FORMAT_R32U ? (double)check_integer(L, 4, "r", 0, UINT32_MAX)
                                           : check_number(L, 4, "r");
    if (image->format != FORMAT_R32F && image->format != FORMAT_R32U) {
        rgba[1] = check_number(L, 5, "g");
        rgba[2] = check_number(L, 6, "b");
        rgba[3] = is_absent(L, 7) ? 1 : check_number(L, 7, "a");
    }
    image_set(image, x, y, rgba);
    return 0;
}

static int bytes(lua_State *L) {
    const Image *image = check_image(L, 1, "self");
    lua_pushlstring(L, (const char *)image->pixels, image_bytes(image));
    return 1;
}

static int copy(lua_State *L) {
    const Image *image = check_image(L, 1, "self");
    Image *result = push_result(L, 2, image->width, image->height, image->format);
    memmove(result->pixels, image->pixels, image_bytes(image));
    result->version++;
    return 1;
}

// As new_scratch, but the memory is held weakly for the next call, so that a loop with an `out` makes no
// garbage. No Lua code may run while it is in use.
static void reuse_scratch(lua_State *L, Layout *layout) {
    static const char KEY = 0;
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &KEY) != LUA_TTABLE) {
        lua_pop(L, 1);
        lua_newtable(L);
        lua_pushliteral(L, "v");
        lua_setfield(L, -2, "__mode");
        lua_pushvalue(L, -1);
        lua_setmetatable(L, -2);
        lua_pushvalue(L, -1);
        lua_rawsetp(L, LUA_REGISTRYINDEX, &KEY);
    }
    if (lua_rawgeti(L, -1, 1) == LUA_TUSERDATA && lua_rawlen(L, -1) >= layout_bytes(*layout)) {
        *layout = layout_at(lua_touserdata(L, -1));
    } else {
        lua_pop(L, 1);
        new_scratch(L, layout);
        lua_pushvalue(L, -1);
        lua_rawseti(L, -3, 1);
    }
    lua_remove(L, -2);
}

static int resize(lua_State *L) {
    const Image *image = check_image(L, 1, "self");
    int width = check_side(L, 2, "width"), height = check_side(L, 3, "height"), threads = parallel_threads();
    Image *result = push_result(L, 4, width, height, image->format);
    Resampling plan;
    Layout layout = {0};
    resize_lay_out(&plan, &layout, image, width, height, threads);
    reuse_scratch(L, &layout);
    resize_lay_out(&plan, &layout, image, width, height, threads);
    resample(&plan, image, result);
    lua_pop(L, 1);
    return 1;
}

static int blur(lua_State *L) {
    const Image *image = check_image(L, 1, "self");
    if (image->format == FORMAT_R32U)
        bad_argument(L, "self", "ids cannot be averaged: image of colors or floats expected, got r32u");
    double sigma = check_number(L, 2, "sigma");
    if (!(sigma >= 0 && sigma <= MAX_SIGMA))
        bad_value(L, 2, "sigma", "number from 0 to 16384");
    Image *result = push_result(L, 3, image->width, image->height, image->format);
    int threads = parallel_threads();
    Resampling plan;
    Layout layout = {0};
    blur_lay_out(&plan, &layout, image, sigma, result == image, threads);
    reuse_scratch(L, &layout);
    blur_lay_out(&plan, &layout, image, sigma, result == image, threads);
    resample(&plan, image, result);
    lua_pop(L, 1);
    return 1;
}

static int to_string(lua_State *L) {
    const Image *image = check_self(L);
    lua_pushfstring(L, "image(%dx%d %s)", image->width, image->height, FORMAT_NAMES[image->format]);
    return 1;
}

static int hex_digit(char digit) {
    return digit <= '9' ? digit - '0' : (digit | ' ') - 'a' + 10;
}

// Reads "#rgb", "#rgba", "#rrggbb" or "#rrggbbaa".
static int srgb(lua_State *L) {
    size_t length = 0;
    const char *text = lua_type(L, 1) == LUA_TSTRING ? lua_tolstring(L, 1, &length) : "";
    size_t digits = text[0] == '#' ? strspn(text + 1, "0123456789abcdefABCDEF") : 0;
    if (digits + 1 != length || (digits != 3 && digits != 4 && digits != 6 && digits != 8))
        bad_value(L, 1, "color", "\"#rrggbb\" or \"#rrggbbaa\"");
    size_t step = digits > 4 ? 2 : 1;
    uint8_t levels[4] = {0, 0, 0, 255};
    for (size_t k = 0; k < digits / step; k++)
        levels[k] = (uint8_t)(16 * hex_digit(text[1 + k * step]) + hex_digit(text[(k + 1) * step]));
    uint32_t word = 0;
    memcpy(&word, levels, sizeof word);
    double rgba[4];
    color_decode(FORMAT_SRGB8, &word, rgba);
    return push_vec4(L, 2, (Vec4){rgba[0], rgba[1], rgba[2], rgba[3]});
}

void open_image(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"size", size},
        {"format", format_name},
        {"get", get},
        {"pointer", pointer},
        {"version", version},
        {"set", set},
        {"bytes", bytes},
        {"copy", copy},
        {"resize", resize},
        {"blur", blur},
        {"__tostring", to_string},
        {NULL, NULL},
    };
    register_type(L, &IMAGE_TYPE, methods);
    luaL_setfuncs(L, (const luaL_Reg[]){{"image", new_image}, {"srgb", srgb}, {NULL, NULL}}, 0);
}
