// PNG, through libpng. All its memory comes from the Memory, so its structs need no destroying.
#include "codec/gzip.h"
#include "codec/picture.h"

#include <png.h>
#include <string.h>
#include <zlib.h>

typedef struct {
    Bytes file;
    size_t offset;
} Source;

static png_voidp allocate(png_structp png, png_alloc_size_t size) {
    // libpng keeps a jmp_buf in its struct, which may need more alignment than a double.
    char *block = allocate_array(png_get_mem_ptr(png), divide_up(size, 16) + 1, 16);
    return block + -(uintptr_t)block % 16;
}

static void keep(png_structp png, png_voidp block) {
    (void)png, (void)block;
}

static void stop(png_structp png, png_const_charp message) {
    fail(png_get_mem_ptr(png), "%s", message);
    png_longjmp(png, 1);
}

static void ignore(png_structp png, png_const_charp message) {
    (void)png, (void)message;
}

static void read_bytes(png_structp png, png_bytep to, size_t size) {
    Source *source = png_get_io_ptr(png);
    if (size > source->file.size - source->offset) {
        fail(png_get_mem_ptr(png), "the file is cut short at offset %zu", source->file.size);
        png_longjmp(png, 1);
    }
    memcpy(to, source->file.data + source->offset, size);
    source->offset += size;
}

static bool read_picture(Memory *memory, png_structp png, Source *source, Picture *picture) {
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, source, read_bytes);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); // text and profiles can be bombs
    png_read_info(png, info);
    picture->width = png_get_image_width(png, info);
    picture->height = png_get_image_height(png, info);
    size_t pixel_bits = (size_t)png_get_bit_depth(png, info) * png_get_channels(png, info);
    if (!check_picture_size(memory, picture, source->file.size * MAX_DEFLATE_RATIO * 8 / pixel_bits))
        return false;

    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 255, PNG_FILLER_AFTER);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);

    size_t row_size = (size_t)picture->width * 4;
    png_bytep pixels = allocate_array(memory, picture->height, row_size);
    for (int pass = 0; pass < passes; pass++) {
        for (size_t y = 0; y < picture->height; y++)
            png_read_row(png, pixels + y * row_size, NULL);
    }
    png_read_end(png, NULL);
    picture->pixels = (Bytes){(char *)pixels, picture->height * row_size};
    return true;
}

bool decode_png(Memory *memory, Bytes file, Picture *picture) {
    png_structp png =
        png_create_read_struct_2(PNG_LIBPNG_VER_STRING, NULL, stop, ignore, memory, allocate, keep);
    if (!png)
        return fail(memory, "libpng is not the version that this module was built for");
    if (setjmp(png_jmpbuf(png)))
        return false;
    return read_picture(memory, png, &(Source){file, 0}, picture);
}

static void write_bytes(png_structp png, png_bytep from, size_t size) {
    memcpy(buffer_add(png_get_mem_ptr(png), png_get_io_ptr(png), size), from, size);
}

static void flush_nothing(png_structp png) {
    (void)png;
}

static void write_picture(png_structp png, const Picture *picture, Buffer *file) {
    png_infop info = png_create_info_struct(png);
    bool opaque = is_opaque((const uint8_t *)picture->pixels.data, picture->pixels.size / 4);
    png_set_write_fn(png, file, write_bytes, flush_nothing);
    png_set_IHDR(png, info, picture->width, picture->height, 8,
                 opaque ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_RGBA, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    // Trying every filter on every row takes most of libpng's time and gains a few percent. Below level 4,
    // flat colors come out three times as large.
    png_set_filter(png, PNG_FILTER_TYPE_DEFAULT, PNG_FILTER_UP);
    png_set_compression_level(png, 4);
    png_set_compression_strategy(png, Z_DEFAULT_STRATEGY);
    png_write_info(png, info);
    png_bytep rgb = allocate_array(png_get_mem_ptr(png), picture->width, 4);
    for (size_t y = 0; y < picture->height; y++) {
        png_const_bytep rgba = (png_const_bytep)picture->pixels.data + y * picture->width * 4;
        for (size_t x = 0, width = opaque ? picture->width : 0; x < width; x++)
            memcpy(rgb + 3 * x, rgba + 4 * x, 4); // several times as fast as png_set_filler
        png_write_row(png, opaque ? rgb : rgba);
    }
    png_write_end(png, NULL);
}

bool encode_png(Memory *memory, const Picture *picture, Buffer *file) {
    png_structp png =
        png_create_write_struct_2(PNG_LIBPNG_VER_STRING, NULL, stop, ignore, memory, allocate, keep);
    if (!png)
        return fail(memory, "libpng is not the version that this module was built for");
    if (setjmp(png_jmpbuf(png)))
        return false;
    write_picture(png, picture, file);
    return true;
}
