// Reads PNG through libpng. All its memory comes from an arena, so its structs need no destroying.
#include "codec/arena.h"
#include "codec/gzip.h"
#include "codec/picture.h"
#include "codec/png_chunks.h"

#include <png.h>
#include <string.h>

#define HEADER_MEMORY ((size_t)1 << 14)   // libpng's structs and a palette
#define INFLATER_MEMORY ((size_t)1 << 17) // zlib's window, and a piece of the file
#define ROW_BUFFERS 3

typedef struct {
    Decoding *decoding;
    CodecArena arena;
    PngChunks chunks;
    Bytes unread; // of the last chunk
} PngReader;

static png_voidp allocate(png_structp png, png_alloc_size_t size) {
    PngReader *reader = png_get_mem_ptr(png);
    return arena_take(&reader->arena, size);
}

static void keep(png_structp png, png_voidp block) {
    (void)png, (void)block;
}

static void stop(png_structp png, png_const_charp message) {
    PngReader *reader = png_get_mem_ptr(png);
    fail(&reader->decoding->report, "%s", message);
    png_longjmp(png, 1);
}

static void ignore(png_structp png, png_const_charp message) {
    (void)png, (void)message;
}

static void read_bytes(png_structp png, png_bytep to, size_t size) {
    PngReader *reader = png_get_io_ptr(png);
    for (Bytes *unread = &reader->unread; size > 0;) {
        if (unread->size == 0 && !png_chunks_next(&reader->decoding->report, &reader->chunks, unread))
            png_longjmp(png, 1);
        size_t count = MIN(size, unread->size);
        memcpy(to, unread->data, count);
        to += count, size -= count;
        *unread = (Bytes){unread->data + count, unread->size - count};
    }
}

static bool plan_decoding(Decoding *decoding, png_structp png, png_infop info) {
    decoding->width = png_get_image_width(png, info);
    decoding->height = png_get_image_height(png, info);
    size_t channels = png_get_channels(png, info), pixel_bits = png_get_bit_depth(png, info) * channels;
    if (!check_picture_size(decoding, decoding->file.size * MAX_DEFLATE_RATIO * 8 / pixel_bits))
        return false;
    if (channels >= 3 && format_has_one_channel(decoding->format))
        return fail(&decoding->report,
                    "it has colors, which one channel cannot hold: load it as \"rgba32f\"");
    size_t longest_row = 8 * ((size_t)decoding->width + 32);
    decoding->scratch_size =
        HEADER_MEMORY + INFLATER_MEMORY + sizeof(PngInflater) + ROW_BUFFERS * longest_row;
    return true;
}

static double sample_at(const png_byte *row, size_t index, int depth) {
    return depth == 16 ? row[2 * index] << 8 | row[2 * index + 1] : row[index];
}

// In place and backwards, as no pixel of the file is larger than one of the image.
static void widen_row(const Decoding *decoding, int y, size_t channels, int depth) {
    const png_byte *row = (const png_byte *)image_pixel(decoding->image, 0, y);
    bool holds_colors = decoding->scale == 0 && !format_has_one_channel(decoding->format);
    double divisor = holds_colors ? (1 << depth) - 1 : decoding->scale > 0 ? decoding->scale : 1;
    for (size_t x = decoding->width; x-- > 0;) {
        double values[4] = {0};
        for (size_t c = 0; c < channels; c++) {
            values[c] = sample_at(row, x * channels + c, depth) / divisor;
            values[c] = holds_colors && c < 3 ? srgb_to_linear(values[c]) : values[c];
        }
        color_encode(decoding->format, values, image_pixel(decoding->image, (int)x, y));
    }
}

static void read_pixels(const Decoding *decoding, png_structp png, png_infop info) {
    if (format_has_one_channel(
            decoding->format)) { // a palette's indices are kept, as masks have their labels there
        png_set_packing(png);
        png_set_strip_alpha(png);
    } else {
        png_set_expand(png);
        png_set_gray_to_rgb(png);
        png_set_add_alpha(png, 0xFFFF, PNG_FILLER_AFTER);
    }
    if (format_is_bytes(decoding->format))
        png_set_scale_16(png);
    int passes = png_set_interlace_handling(png), height = decoding->image->height;
    png_read_update_info(png, info);
    for (int pass = 0; pass < passes; pass++) {
        for (int y = 0; y < height; y++)
            png_read_row(png, (png_bytep)image_pixel(decoding->image, 0, y), NULL);
    }
    png_read_end(png, NULL);
    for (int y = 0; y < height && !format_is_bytes(decoding->format); y++)
        widen_row(decoding, y, png_get_channels(png, info), png_get_bit_depth(png, info));
}

// Reads the pixels if there is an image for them, and else the header alone.
static bool read_picture(PngReader *reader, png_structp png) {
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, reader, read_bytes);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); // text and profiles can be bombs
#ifdef PNG_IGNORE_ADLER32
    png_set_option(png, PNG_IGNORE_ADLER32, PNG_OPTION_ON); // the chunks' CRCs vouch for the same data
#endif
    if (reader->chunks.inflater) // opening has checked the header's, and png_chunks.c checks the pixels'
        png_set_crc_action(png, PNG_CRC_QUIET_USE, PNG_CRC_NO_CHANGE);
    png_read_info(png, info);
    if (!reader->decoding->image)
        return plan_decoding(reader->decoding, png, info);
    read_pixels(reader->decoding, png, info);
    return true;
}

static bool run_libpng(PngReader *reader) {
    png_structp png =
        png_create_read_struct_2(PNG_LIBPNG_VER_STRING, NULL, stop, ignore, reader, allocate, keep);
    if (!png)
        return fail(&reader->decoding->report, "libpng is not the version that this module was built for");
    if (setjmp(png_jmpbuf(png)))
        return false;
    return read_picture(reader, png);
}

static bool decode_png(Decoding *decoding, void *scratch) {
    PngReader reader = {
        decoding, {scratch, (char *)scratch + decoding->scratch_size}, .chunks.file = decoding->file};
    reader.chunks.inflater = arena_take(&reader.arena, sizeof(PngInflater));
    png_inflater_begin(reader.chunks.inflater);
    return run_libpng(&reader);
}

bool open_png(Decoding *decoding) {
    char memory[HEADER_MEMORY];
    decoding->decode = decode_png;
    return run_libpng(
        &(PngReader){decoding, {memory, memory + sizeof memory}, .chunks.file = decoding->file});
}
