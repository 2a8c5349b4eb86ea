// libpng with every setting at its default.
#include <lauxlib.h>
#include <png.h>

// save(path, pixels, width, height) takes bytes r, g, b, a.
static int save(lua_State *L) {
    const char *path = luaL_checkstring(L, 1), *pixels = luaL_checkstring(L, 2);
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)luaL_checkinteger(L, 3),
                       .height = (png_uint_32)luaL_checkinteger(L, 4),
                       .format = PNG_FORMAT_RGBA};
    return png_image_write_to_file(&image, path, 0, pixels, 0, NULL) ? 0 : luaL_error(L, "%s", image.message);
}

// load(path, wanted) decodes into new memory, and gives the bytes r, g, b, a only if they are wanted.
static int load(lua_State *L) {
    png_image image = {.version = PNG_IMAGE_VERSION};
    int is_wanted = lua_toboolean(L, 2);
    if (!png_image_begin_read_from_file(&image, luaL_checkstring(L, 1)))
        return luaL_error(L, "%s", image.message);
    image.format = PNG_FORMAT_RGBA;
    char *pixels = lua_newuserdata(L, PNG_IMAGE_SIZE(image));
    if (!png_image_finish_read(&image, NULL, pixels, 0, NULL))
        return luaL_error(L, "%s", image.message);
    lua_pushlstring(L, pixels, is_wanted ? PNG_IMAGE_SIZE(image) : 0);
    return 1;
}

int luaopen_peers_libpng(lua_State *L) {
    static const luaL_Reg functions[] = {{"save", save}, {"load", load}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
