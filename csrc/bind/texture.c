#include "bind/texture.h"

#include "bind/image.h"
#include "bind/module.h"

const Type TEXTURE_TYPE = {"texture", sizeof(Texture), false};

enum { KEPT_IMAGE = 1 };

static const char *const FILTERS[] = {"nearest", "bilinear", "trilinear", "anisotropic", NULL};
static const char *const MAG_FILTERS[] = {"linear", "nearest", NULL};
static const char *const WRAPS[] = {"repeat", "clamp", "mirror", NULL};

// One name for both axes, or a list of two.
static void read_wrap(lua_State *L, int index, Wrap wrap[2]) {
    if (!lua_istable(L, index)) {
        wrap[0] = wrap[1] = opt_choice(L, index, "wrap", WRAPS, (int)wrap[0]);
        return;
    }
    size_t length = check_list(L, index, "wrap");
    if (length != 2)
        bad_argument(L, "wrap", "one name or a list of two expected, got a list of %d", (int)length);
    for (int axis = 0; axis < 2; axis++) {
        lua_rawgeti(L, index, axis + 1);
        wrap[axis] = check_choice(L, -1, "wrap", WRAPS);
    }
}

static Texture read_texture(lua_State *L) {
    const Image *image = check_image(L, 1, "image");
    bool is_depth_or_ids = format_has_one_channel(image->format);
    Wrap wrap = image->target ? WRAP_CLAMP : WRAP_REPEAT;
    Texture texture = {.image = image,
                       .filter = is_depth_or_ids ? FILTER_NEAREST : FILTER_TRILINEAR,
                       .is_blocky = is_depth_or_ids,
                       .wrap = {wrap, wrap}};
    if (is_absent(L, 2))
        return texture;

    enum { FILTER, MAG_FILTER, WRAP, IS_OPAQUE };
    int options =
        push_options(L, 2, "options", (const char *const[]){"filter", "mag_filter", "wrap", "opaque", NULL});
    texture.filter = opt_choice(L, options + FILTER, "filter", FILTERS, (int)texture.filter);
    texture.is_blocky =
        opt_choice(L, options + MAG_FILTER, "mag_filter", MAG_FILTERS, texture.filter == FILTER_NEAREST);
    if (image->format == FORMAT_R32U && texture.filter != FILTER_NEAREST)
        bad_value(L, options + FILTER, "filter", "ids cannot be averaged: \"nearest\"");
    if (image->format == FORMAT_R32U && !texture.is_blocky)
        bad_value(L, options + MAG_FILTER, "mag_filter", "ids cannot be averaged: \"nearest\"");
    read_wrap(L, options + WRAP, texture.wrap);
    texture.ignores_alpha = opt_boolean(L, options + IS_OPAQUE, "opaque", false);
    return texture;
}

static int new_texture(lua_State *L) {
    Texture described = read_texture(L);
    Layout layout = {0};
    texture_lay_out(&described, &layout);
    Texture *texture = new_object_with_buffers(L, &TEXTURE_TYPE, &layout);
    *texture = described;
    texture_lay_out(texture, &layout);
    lua_pushvalue(L, 1);
    keep_value(L, -2, KEPT_IMAGE);
    return 1;
}

static int image_of(lua_State *L) {
    check_object(L, 1, "self", &TEXTURE_TYPE);
    push_kept_value(L, 1, KEPT_IMAGE);
    return 1;
}

static int options_of(lua_State *L) {
    const Texture *texture = check_object(L, 1, "self", &TEXTURE_TYPE);
    lua_createtable(L, 0, 4);
    lua_pushstring(L, FILTERS[texture->filter]);
    lua_setfield(L, -2, "filter");
    lua_pushstring(L, MAG_FILTERS[texture->is_blocky]);
    lua_setfield(L, -2, "mag_filter");
    lua_createtable(L, 2, 0);
    for (int axis = 0; axis < 2; axis++) {
        lua_pushstring(L, WRAPS[texture->wrap[axis]]);
        lua_rawseti(L, -2, axis + 1);
    }
    lua_setfield(L, -2, "wrap");
    lua_pushboolean(L, texture->ignores_alpha);
    lua_setfield(L, -2, "opaque");
    return 1;
}

void open_texture(lua_State *L) {
    register_type(L, &TEXTURE_TYPE,
                  (const luaL_Reg[]){{"image", image_of}, {"options", options_of}, {NULL, NULL}});
    luaL_setfuncs(L, (const luaL_Reg[]){{"texture", new_texture}, {NULL, NULL}}, 0);
}
