// The entry point of frustum.codec, with its functions for files and gzip.
#include "bind/codec/call.h"
#include "bind/codec/pictures.h"
#include "bind/exports.h"
#include "codec/file.h"
#include "codec/gzip.h"

#include <string.h>

#define MAX_LIMIT ((size_t)1 << 53)

static const char *check_path(lua_State *L, int index) {
    Bytes path = check_bytes(L, index);
    luaL_argcheck(L, strlen(path.data) == path.size, index, "path without a zero byte expected");
    return path.data;
}

static int codec_resolve_path(lua_State *L, Memory *memory) {
    const char *path = check_path(L, 1);
    Bytes resolved;
    return resolve_path(memory, path, &resolved) ? push_bytes(L, resolved) : FAILED;
}

static int codec_read_file(lua_State *L, Memory *memory) {
    const char *path = check_path(L, 1);
    size_t limit = check_size(L, 2, MAX_LIMIT);
    Bytes contents;
    return read_file(memory, path, limit, &contents) ? push_bytes(L, contents) : FAILED;
}

static int codec_write_file(lua_State *L, Memory *memory) {
    const char *path = check_path(L, 1);
    Bytes contents = check_bytes(L, 2);
    if (!write_file(memory, path, contents))
        return FAILED;
    lua_pushboolean(L, true);
    return 1;
}

static int codec_gunzip(lua_State *L, Memory *memory) {
    Bytes file = check_bytes(L, 1);
    size_t limit = check_size(L, 2, MAX_LIMIT);
    bool prefix = lua_toboolean(L, 3);
    Buffer out = {0};
    return gunzip_all(memory, file, limit, prefix, &out) ? push_buffer(L, out) : FAILED;
}

static const char GUNZIP_TYPE[] = "frustum.codec gunzip";

static int codec_begin_gunzip(lua_State *L, Memory *memory) {
    (void)memory;
    gunzip_begin(lua_newuserdatauv(L, sizeof(Gunzip), 0));
    luaL_newmetatable(L, GUNZIP_TYPE);
    lua_setmetatable(L, -2);
    return 1;
}

static int codec_gunzip_into(lua_State *L, Memory *memory) {
    Gunzip *gunzip = luaL_checkudata(L, 1, GUNZIP_TYPE);
    Bytes file = check_bytes(L, 2);
    size_t size = 0;
    void *to = core_exports(L)->check_array_bytes(L, 3, &size);
    if (!gunzip_more(memory, gunzip, file, to, &size))
        return FAILED;
    lua_pushinteger(L, (lua_Integer)size);
    return 1;
}

EXPORT int luaopen_frustum_codec(lua_State *L);

int luaopen_frustum_codec(lua_State *L) {
    static const Codec codecs[] = {
        {"resolve_path", codec_resolve_path},
        {"read_file", codec_read_file},
        {"write_file", codec_write_file},
        {"gunzip", codec_gunzip},
        {"begin_gunzip", codec_begin_gunzip},
        {"gunzip_into", codec_gunzip_into},
        {NULL, NULL},
    };
    lua_newtable(L);
    add_codecs(L, codecs);
    add_codecs(L, PICTURE_CODECS);
    add_codecs(L, GEOMETRY_CODECS);
    add_codecs(L, PART_CODECS);
    add_codecs(L, GLTF_CODECS);
    return 1;
}
