#include "bind/codec/pictures.h"

#include "bind/exports.h"
#include "codec/picture.h"

typedef struct {
    Decoding *decodings;
    void *scratches[MAX_THREADS];
} PictureBatch;

static int codec_picture_size(lua_State *L, Memory *memory) {
    Decoding decoding = {.file = check_bytes(L, 1)};
    if (!open_picture(&decoding)) {
        fail(memory, "%s", decoding.report.problem);
        return FAILED;
    }
    lua_pushinteger(L, decoding.width);
    lua_pushinteger(L, decoding.height);
    return 2;
}

static void decode_task(void *context, size_t index, int worker) {
    const PictureBatch *batch = context;
    Decoding *decoding = &batch->decodings[index];
    if (decoding->image && !decoding->decode(decoding, batch->scratches[worker]))
        decoding->image = NULL;
}

static int codec_decode_pictures(lua_State *L, Memory *memory) {
    const CoreExports *core = core_exports(L);
    luaL_checktype(L, 1, LUA_TTABLE);
    luaL_checktype(L, 2, LUA_TTABLE);
    double scale = luaL_optnumber(L, 3, 0);
    size_t count = lua_rawlen(L, 1), scratch_size = 0;
    PictureBatch batch = {.decodings = allocate_array(memory, count, sizeof(Decoding))};
    lua_newtable(L); // keeps the strings, which a finalizer could take out of the caller's list
    lua_newtable(L);
    int results = lua_gettop(L), files = results - 1;
    for (size_t i = 0; i < count; i++) {
        Decoding *decoding = &batch.decodings[i];
        lua_rawgeti(L, 2, (lua_Integer)i + 1);
        *decoding = (Decoding){.format = luaL_checkoption(L, -1, NULL, core->format_names), .scale = scale};
        lua_pop(L, 1);
        lua_rawgeti(L, 1, (lua_Integer)i + 1);
        decoding->file = check_bytes(L, -1);
        lua_rawseti(L, files, (lua_Integer)i + 1);
        if (open_picture(decoding)) {
            decoding->image =
                core->push_unfilled_image(L, (int)decoding->width, (int)decoding->height, decoding->format);
            lua_rawseti(L, results, (lua_Integer)i + 1);
            scratch_size = MAX(scratch_size, decoding->scratch_size);
        }
    }
    int threads = core->parallel_threads(), workers = (int)MIN((size_t)threads, MAX(count, 1));
    for (int i = 0; i < workers; i++)
        batch.scratches[i] = allocate_array(memory, scratch_size, 1);
    core->parallel_for(count, workers, decode_task, &batch);
    for (size_t i = 0; i < count; i++) {
        if (!batch.decodings[i].image) {
            lua_pushstring(L, batch.decodings[i].report.problem);
            lua_rawseti(L, results, (lua_Integer)i + 1);
        }
    }
    return 1;
}

static int codec_encode_png(lua_State *L, Memory *memory) {
    const CoreExports *core = core_exports(L);
    PngOptions options = {core->check_image(L, 1, "image"), (int)check_size(L, 2, 16),
                          luaL_optnumber(L, 3, 0), core->parallel_for, core->parallel_threads()};
    luaL_argcheck(L, options.bits == 16 || (options.bits == 8 && options.image->format == FORMAT_SRGB8), 2,
                  "16, or 8 for an srgb8 image, expected");
    Bytes file;
    return encode_png(memory, &options, &file) ? push_bytes(L, file) : FAILED;
}

static int codec_encode_jpeg(lua_State *L, Memory *memory) {
    const Image *image = core_exports(L)->check_image(L, 1, "image");
    luaL_argcheck(L, image->format == FORMAT_SRGB8, 1, "srgb8 image expected");
    Bytes file;
    return encode_jpeg(memory, image, (int)check_size(L, 2, 100), &file) ? push_bytes(L, file) : FAILED;
}

const Codec PICTURE_CODECS[] = {
    {"picture_size", codec_picture_size},
    {"decode_pictures", codec_decode_pictures},
    {"encode_png", codec_encode_png},
    {"encode_jpeg", codec_encode_jpeg},
    {NULL, NULL},
};
