// JPEG, through libjpeg-turbo. It has an allocator of its own, so nothing may come from the Memory while it
// is open: the file is opened once for its size, and again for its pixels.
#include "codec/picture.h"

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include <jerror.h>

#define MAX_SCANS 256 // each scan of a progressive file costs a pass over the image, however short it is

typedef struct {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    Memory *memory;
} Decoder;

static void stop(j_common_ptr jpeg) {
    Decoder *decoder = (Decoder *)jpeg;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    fail(decoder->memory, "%s", message);
    longjmp(decoder->escape, 1);
}

// libjpeg would fill the missing part with gray.
static void stop_if_cut_short(j_common_ptr jpeg, int level) {
    if (level < 0 && (jpeg->err->msg_code == JWRN_JPEG_EOF || jpeg->err->msg_code == JWRN_HIT_MARKER))
        stop(jpeg);
}

static void limit_scans(j_common_ptr jpeg) {
    Decoder *decoder = (Decoder *)jpeg;
    if (decoder->jpeg.input_scan_number > MAX_SCANS) {
        fail(decoder->memory, "the file is over the limit of %d scans", MAX_SCANS);
        longjmp(decoder->escape, 1);
    }
}

// Such files hold each ink inverted, as Photoshop writes it.
static void rgba_from_cmyk(uint8_t *row, size_t width) {
    for (uint8_t *pixel = row; pixel < row + 4 * width; pixel += 4) {
        for (int k = 0; k < 3; k++)
            pixel[k] = (uint8_t)((pixel[k] * pixel[3] + 127) / 255);
        pixel[3] = 255;
    }
}

static void read_rows(j_decompress_ptr jpeg, uint8_t *pixels) {
    bool has_inks = jpeg->out_color_space == JCS_CMYK;
    if (!has_inks)
        jpeg->out_color_space = JCS_EXT_RGBA;
    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW row = pixels + (size_t)jpeg->output_scanline * jpeg->output_width * 4;
        jpeg_read_scanlines(jpeg, &row, 1);
        if (has_inks)
            rgba_from_cmyk(row, jpeg->output_width);
    }
}

// Reads the size, and the pixels too if there is a place for them.
static bool read_picture(Decoder *decoder, Bytes file, Picture *picture, uint8_t *pixels) {
    j_decompress_ptr jpeg = &decoder->jpeg;
    jpeg->err = jpeg_std_error(&decoder->errors);
    decoder->errors.error_exit = stop;
    decoder->errors.emit_message = stop_if_cut_short;
    if (setjmp(decoder->escape)) {
        jpeg_destroy_decompress(&decoder->jpeg);
        return false;
    }
    jpeg_create_decompress(jpeg);
    decoder->progress.progress_monitor = limit_scans;
    jpeg->progress = &decoder->progress;
    jpeg_mem_src(jpeg, (const unsigned char *)file.data, file.size);
    jpeg_read_header(jpeg, TRUE);
    picture->width = jpeg->image_width;
    picture->height = jpeg->image_height;
    if (pixels)
        read_rows(jpeg, pixels);
    jpeg_destroy_decompress(jpeg);
    return true;
}

bool decode_jpeg(Memory *memory, Bytes file, Picture *picture) {
    // A block of 8 x 8 pixels takes at least a bit.
    if (!read_picture(&(Decoder){.memory = memory}, file, picture, NULL) ||
        !check_picture_size(memory, picture, file.size * 8 * 64))
        return false;
    size_t size = (size_t)picture->width * picture->height * 4;
    uint8_t *pixels = allocate_array(memory, size, 1);
    picture->pixels = (Bytes){(char *)pixels, size};
    return read_picture(&(Decoder){.memory = memory}, file, picture, pixels);
}
