// The fastest PNG writer that is made of a packaged library: libdeflate at level 1 on Up-filtered RGB rows.
#include <lauxlib.h>
#include <libdeflate.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void put_big_endian(uint8_t *to, uint32_t value) {
    memcpy(to, &(uint32_t){__builtin_bswap32(value)}, 4);
}

static void write_chunk(FILE *file, const char *name, const void *data, size_t size) {
    uint8_t word[4];
    put_big_endian(word, (uint32_t)size);
    fwrite(word, 1, 4, file);
    fwrite(name, 1, 4, file);
    fwrite(data, 1, size, file);
    put_big_endian(word, libdeflate_crc32(libdeflate_crc32(0, name, 4), data, size));
    fwrite(word, 1, 4, file);
}

static void filter_row(uint8_t *restrict to, const uint8_t *row, const uint8_t *above, size_t width) {
    for (size_t x = 0; x < width; x++) {
        for (size_t c = 0; c < 3; c++)
            to[3 * x + c] = (uint8_t)(row[4 * x + c] - above[4 * x + c]);
    }
}

// save(path, pixels, width, height) takes opaque bytes r, g, b, a. Its buffers are kept from call to call.
static int save(lua_State *L) {
    static struct libdeflate_compressor *compressor;
    static uint8_t *rows, *packed, zeros[4 * 16384];
    const char *path = luaL_checkstring(L, 1);
    const uint8_t *pixels = (const uint8_t *)luaL_checkstring(L, 2);
    size_t width = (size_t)luaL_checkinteger(L, 3), height = (size_t)luaL_checkinteger(L, 4);
    compressor = compressor ? compressor : libdeflate_alloc_compressor(1);
    size_t stride = 3 * width + 1, bound = libdeflate_zlib_compress_bound(compressor, stride * height);
    rows = realloc(rows, stride * height);
    packed = realloc(packed, bound);
    for (size_t y = 0; y < height; y++) {
        const uint8_t *row = pixels + y * 4 * width;
        rows[y * stride] = 2;
        filter_row(rows + y * stride + 1, row, y > 0 ? row - 4 * width : zeros, width);
    }
    size_t size = libdeflate_zlib_compress(compressor, rows, stride * height, packed, bound);

    uint8_t header[13] = {[8] = 8, [9] = 2};
    put_big_endian(header, (uint32_t)width);
    put_big_endian(header + 4, (uint32_t)height);
    FILE *file = fopen(path, "wb");
    if (!file)
        return luaL_error(L, "cannot write %s", path);
    fwrite("\x89PNG\r\n\x1A\n", 1, 8, file);
    write_chunk(file, "IHDR", header, sizeof header);
    write_chunk(file, "IDAT", packed, size);
    write_chunk(file, "IEND", "", 0);
    fclose(file);
    return 0;
}

int luaopen_peers_libdeflate(lua_State *L) {
    static const luaL_Reg functions[] = {{"save", save}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
