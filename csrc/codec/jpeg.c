// JPEG, through libjpeg-turbo. Nothing may come from the Memory while one of its structs is open, so all that
// it will need is taken first.
#include "codec/jpeg_arena.h"
#include "codec/picture.h"

#include <jerror.h>
#include <setjmp.h>

#define MAX_SCANS 256 // each scan of a progressive file costs a pass over the image, however short it is

// From this quality up, color keeps its full resolution, as the sharp edges of a rendering need.
#define FULL_COLOR_QUALITY 90

typedef struct {
    union {
        struct jpeg_common_struct common;
        struct jpeg_decompress_struct reader;
        struct jpeg_compress_struct writer;
    };
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    struct jpeg_destination_mgr destination;
    CodecArena arena;
    jmp_buf escape;
    Memory *report;
} JpegCall;

static void stop(j_common_ptr jpeg) {
    JpegCall *call = (JpegCall *)jpeg;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    fail(call->report, "%s", message);
    longjmp(call->escape, 1);
}

// libjpeg would fill the missing part with gray.
static void stop_if_cut_short(j_common_ptr jpeg, int level) {
    if (level < 0 && (jpeg->err->msg_code == JWRN_JPEG_EOF || jpeg->err->msg_code == JWRN_HIT_MARKER))
        stop(jpeg);
}

static void limit_scans(j_common_ptr jpeg) {
    JpegCall *call = (JpegCall *)jpeg;
    if (call->reader.input_scan_number > MAX_SCANS) {
        fail(call->report, "the file is over the limit of %d scans", MAX_SCANS);
        longjmp(call->escape, 1);
    }
}

// Runs a job that creates the struct, and destroys that however the job ends.
static bool run_protected(JpegCall *call, void (*job)(JpegCall *call, void *context), void *context) {
    call->common.err = jpeg_std_error(&call->errors);
    call->errors.error_exit = stop;
    call->errors.emit_message = stop_if_cut_short;
    if (setjmp(call->escape)) {
        jpeg_destroy(&call->common);
        return false;
    }
    job(call, context);
    jpeg_destroy(&call->common);
    return true;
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

// Reads the header, and the pixels too if there is an arena.
static void read_picture(JpegCall *call, void *context) {
    Decoding *decoding = context;
    j_decompress_ptr jpeg = &call->reader;
    jpeg_create_decompress(jpeg);
    if (call->arena.next)
        jpeg_use_arena(&call->common, &call->arena);
    call->progress.progress_monitor = limit_scans;
    jpeg->progress = &call->progress;
    jpeg_mem_src(jpeg, (const unsigned char *)decoding->file.data, decoding->file.size);
    jpeg_read_header(jpeg, TRUE);
    if (jpeg->data_precision != 8)
        ERREXIT1(jpeg, JERR_BAD_PRECISION, jpeg->data_precision);
    decoding->width = jpeg->image_width;
    decoding->height = jpeg->image_height;
    decoding->scratch_size = jpeg_arena_size(jpeg->image_width, jpeg->image_height,
                                             (size_t)jpeg->num_components, jpeg_has_multiple_scans(jpeg));
    if (call->arena.next)
        read_rows(jpeg, (uint8_t *)decoding->image->pixels);
}

static bool decode_jpeg(Decoding *decoding, void *scratch) {
    JpegCall call = {.report = &decoding->report,
                     .arena = {scratch, (char *)scratch + decoding->scratch_size}};
    return run_protected(&call, read_picture, decoding);
}

bool open_jpeg(Decoding *decoding) {
    decoding->decode = decode_jpeg;
    // A block of 8 x 8 pixels takes at least a bit.
    return run_protected(&(JpegCall){.report = &decoding->report}, read_picture, decoding) &&
           check_picture_size(decoding, decoding->file.size * 8 * 64);
}

typedef struct {
    const Image *image;
    int quality;
} JpegPicture;

static void leave_destination(j_compress_ptr jpeg) {
    (void)jpeg;
}

static boolean stop_when_full(j_compress_ptr jpeg) {
    ERREXIT(jpeg, JERR_BUFFER_SIZE);
    return FALSE;
}

static void write_picture(JpegCall *call, void *context) {
    const JpegPicture *picture = context;
    j_compress_ptr jpeg = &call->writer;
    jpeg_create_compress(jpeg);
    jpeg_use_arena(&call->common, &call->arena);
    jpeg->dest = &call->destination;
    jpeg->image_width = (JDIMENSION)picture->image->width;
    jpeg->image_height = (JDIMENSION)picture->image->height;
    jpeg->input_components = 4;
    jpeg->in_color_space = JCS_EXT_RGBX;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, picture->quality, TRUE);
    if (picture->quality >= FULL_COLOR_QUALITY)
        jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(jpeg, TRUE);
    for (int y = 0; y < picture->image->height; y++)
        jpeg_write_scanlines(jpeg, &(JSAMPROW){(JSAMPROW)image_pixel(picture->image, 0, y)}, 1);
    jpeg_finish_compress(jpeg);
}

bool encode_jpeg(Memory *memory, const Image *image, int quality, Bytes *file) {
    size_t arena_size = jpeg_arena_size((size_t)image->width, (size_t)image->height, 3, false);
    char *arena = allocate_array(memory, arena_size, 1);
    Buffer out = {0};
    // A byte for each pixel is enough for all but noise, which starts again with more.
    for (size_t room = image_bytes(image) / 4 + 4096;; room *= 4) {
        buffer_reserve(memory, &out, room);
        JpegCall call = {
            .report = memory,
            .arena = {arena, arena + arena_size},
            .destination = {(JOCTET *)out.data, room, leave_destination, stop_when_full, leave_destination}};
        if (run_protected(&call, write_picture, &(JpegPicture){image, quality})) {
            *file = (Bytes){out.data, room - call.destination.free_in_buffer};
            return true;
        }
        if (call.errors.msg_code != JERR_BUFFER_SIZE)
            return false;
    }
}
