// What image:save and image:encode need of the core: image:viewable, and the exports for the codecs.
#include "image/viewable.h"
#include "bind/exports.h"
#include "bind/image.h"
#include "bind/module.h"
#include "bind/value.h"

#include <string.h>

static Range check_range(lua_State *L, int index, const Image *image) {
    if (is_absent(L, index))
        return viewable_range(image);
    if (image->format == FORMAT_R32U)
        bad_value(L, index, "range", "no range for an image of ids");
    if (lua_type(L, index) == LUA_TSTRING && image->format == FORMAT_R32F) {
        check_choice(L, index, "range", (const char *const[]){"fit", NULL});
        return fitted_range(image);
    }
    if (!lua_istable(L, index) || lua_rawlen(L, index) != 2)
        bad_value(L, index, "range", "{ black, white }");
    lua_rawgeti(L, index, 1);
    lua_rawgeti(L, index, 2);
    Range range = {check_finite(L, -2, "range"), check_finite(L, -1, "range")};
    if (range.black == range.white)
        bad_argument(L, "range", "two different numbers expected, got %f twice", range.black);
    return range;
}

static int viewable(lua_State *L) {
    const Image *image = check_image(L, 1, "self");
    int range_at = NOT_GIVEN, background_at = NOT_GIVEN;
    if (!is_absent(L, 2)) {
        range_at = push_options(L, 2, "options", (const char *const[]){"range", "background", NULL});
        background_at = range_at + 1;
    }
    bool has_background = !is_absent(L, background_at);
    bool is_unchanged = image->format == FORMAT_SRGB8 && is_absent(L, range_at) && !has_background;
    Vec4 color = {0};
    if (has_background && !test_color(L, background_at, &color))
        bad_value(L, background_at, "background", "color");
    float background[3] = {(float)color.x, (float)color.y, (float)color.z};
    Range range = check_range(L, range_at, image);
    Image *out = push_unfilled_image(L, image->width, image->height, FORMAT_SRGB8);
    if (is_unchanged)
        memcpy(out->pixels, image->pixels, image_bytes(image));
    else
        DISPATCH(make_viewable)(image, range, has_background ? background : NULL, out);
    return 1;
}

void open_viewable(lua_State *L) {
    lua_rawgetp(L, LUA_REGISTRYINDEX, &IMAGE_TYPE);
    lua_getfield(L, -1, "methods");
    lua_pushcfunction(L, viewable);
    lua_setfield(L, -2, "viewable");
    lua_pop(L, 2);
    publish_exports(L);
}
