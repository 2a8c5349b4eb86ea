// Writes PNG in strips of rows. Each is compressed by itself into a chunk of its own, so threads can share
// the work, and the bytes do not depend on how many there are.
// ISA-L does the deflate and the checksums, which libpng can only get from zlib.
#include "codec/picture.h"
#include "codec/png_chunks.h"

#include <isa-l/igzip_lib.h>
#include <math.h>
#include <string.h>

#define PNG_SIGNATURE "\x89PNG\r\n\x1A\n"
#define PNG_UP 2 // the filter that subtracts the row above

#define STRIP_SIZE ((size_t)1 << 18) // before compression; the longest row fits
#define ADLER_MODULUS 65521
#define FULL_SAMPLE 65535

// Room for the signature and the chunks before the strips, and for those after them.
#define HEAD_ROOM 64
#define TAIL_ROOM 32

// Rows are worked on in whole vectors, so each has this much room after it.
typedef uint8_t RowBytes __attribute__((vector_size(16), aligned(1)));
#define ROW_MARGIN sizeof(RowBytes)

typedef enum { PNG_GRAY = 0, PNG_RGB = 2, PNG_RGBA = 6 } PngColorType;

// A pixel that 16 bits cannot hold. `sample` is 0 if there is none.
typedef struct {
    int x, y;
    double sample;
} Misfit;

typedef struct {
    size_t size, chunk_size; // before and after compression
    uint32_t adler;
    Misfit misfit;
} PngStrip;

typedef struct {
    struct isal_zstream deflater;
    uint8_t tables[ISAL_DEF_LVL1_DEFAULT];
    uint8_t filtered[STRIP_SIZE + ROW_MARGIN];
    uint8_t rows[2][(size_t)MAX_IMAGE_SIZE * 8 + ROW_MARGIN];
} PngWorker;

typedef struct {
    const PngOptions *options;
    PngColorType type;
    size_t row_size, strip_rows, strip_count;
    PngStrip *strips;
    uint8_t *chunks; // each strip has `chunk_room` bytes
    size_t chunk_room;
    PngWorker *workers;
} PngWriter;

static size_t png_channels(PngColorType type) {
    return type == PNG_RGBA ? 4 : type == PNG_RGB ? 3 : 1;
}

static uint8_t *put_chunk(uint8_t *chunk, const char name[4], const void *data, size_t size) {
    memcpy(chunk + 8, data, size);
    return close_chunk(chunk, name, size);
}

// The checksum of two pieces of data together.
static uint32_t join_adlers(uint32_t first, uint32_t second, size_t second_size) {
    uint64_t first_bytes = (first & 0xFFFF) + ADLER_MODULUS - 1; // each checksum starts its sum at 1
    uint64_t low = first_bytes + (second & 0xFFFF);
    uint64_t high = (first >> 16) + (second >> 16) + first_bytes * second_size;
    return (uint32_t)(high % ADLER_MODULUS << 16 | low % ADLER_MODULUS);
}

// One channel as a 16-bit sample, with a half added for rounding. What is not finite is background, and 0.
INLINE double deep_sample(double value, size_t channel, double scale) {
    if (scale > 0)
        return (isfinite(value) ? value * scale : 0) + 0.5;
    value = CLAMP(value, 0, 1);
    return FULL_SAMPLE * (channel < 3 ? linear_to_srgb(value) : value) + 0.5;
}

// Stops at the first sample that does not fit.
INLINE void pack_deep_row(const PngOptions *options, int y, size_t channels, uint8_t *row, Misfit *misfit) {
    const Image image = *options->image;
    const double scale = options->scale;
    for (int x = 0; x < image.width; x++) {
        double values[4];
        if (channels == 1)
            values[0] = gray_decode(image.format, image_pixel(&image, x, y));
        else
            image_get(&image, x, y, values);
        for (size_t c = 0; c < channels; c++, row += 2) {
            double sample = deep_sample(values[c], c, scale);
            if (sample < 0 || sample >= FULL_SAMPLE + 1) {
                *misfit = misfit->sample != 0 ? *misfit : (Misfit){x, y, sample};
                return;
            }
            memcpy(row, &(uint16_t){__builtin_bswap16((uint16_t)sample)}, 2);
        }
    }
}

static bool refuse_misfit(Memory *memory, Misfit misfit) {
    return fail(memory, "pixel (%d, %d) times the scale is %s, which 16 bits cannot hold: %s", misfit.x,
                misfit.y, misfit.sample < 0 ? "negative" : "over 65535",
                misfit.sample < 0 ? "save it as .npy" : "lower the scale, or save it as .npy");
}

// A row as the file has it, in the image itself or else in `row`.
static const uint8_t *pack_row(const PngWriter *png, size_t y, uint8_t *row, Misfit *misfit) {
    const Image *image = png->options->image;
    const uint32_t *words = image_pixel(image, 0, (int)y);
    size_t width = (size_t)image->width;
    if (png->type == PNG_GRAY) {
        pack_deep_row(png->options, (int)y, 1, row, misfit);
    } else if (png->options->bits == 16) {
        pack_deep_row(png->options, (int)y, 4, row, misfit);
    } else if (png->type == PNG_RGB) {
        for (size_t x = 0; x < width; x += 4) {
            UNROLL for (size_t k = 0; k < 4; k++) {
                memcpy(row + 3 * (x + k), &words[x + k], 4); // the next pixel goes over this one's alpha
            }
        }
    } else {
        return (const uint8_t *)words;
    }
    return row;
}

// Trying every filter on every row would take longer than all the rest, and gain a few percent.
static size_t filter_rows(const PngWriter *png, PngWorker *worker, size_t first, size_t end, Misfit *misfit) {
    const uint8_t *above = first > 0 ? pack_row(png, first - 1, worker->rows[(first - 1) % 2], misfit)
                                     : memset(worker->rows[1], 0, png->row_size);
    uint8_t *to = worker->filtered;
    for (size_t y = first, size = png->row_size; y < end; y++, to += size) {
        const uint8_t *row = pack_row(png, y, worker->rows[y % 2], misfit);
        *to++ = PNG_UP;
        for (size_t i = 0; i < size; i += sizeof(RowBytes))
            *(RowBytes *)(to + i) = *(const RowBytes *)(row + i) - *(const RowBytes *)(above + i);
        above = row;
    }
    return (size_t)(to - worker->filtered);
}

// Gives the end of the compressed bytes, or NULL. With no history to start from, ISA-L 2.30 hashes its own
// address, so its output varies. The first byte is therefore stored, and serves as the history.
static uint8_t *deflate_rows(PngWorker *worker, size_t size, bool is_last, uint8_t *to,
                             const uint8_t *limit) {
    static const uint8_t STORED_FIRST_BYTE[] = {0, 0x01, 0x00, 0xFE, 0xFF, PNG_UP};
    memcpy(to, STORED_FIRST_BYTE, sizeof STORED_FIRST_BYTE);
    struct isal_zstream *deflater = &worker->deflater;
    memset(deflater, 0, sizeof *deflater); // ISA-L reads a field that it does not set
    isal_deflate_init(deflater);
    deflater->level = 1;
    deflater->level_buf = worker->tables;
    deflater->level_buf_size = sizeof worker->tables;
    deflater->flush = SYNC_FLUSH; // ends on a whole byte
    deflater->end_of_stream = is_last;
    deflater->next_in = worker->filtered + 1;
    deflater->avail_in = (uint32_t)size - 1;
    deflater->next_out = to + sizeof STORED_FIRST_BYTE;
    deflater->avail_out = (uint32_t)(limit - deflater->next_out);
    bool ran =
        isal_deflate_set_dict(deflater, worker->filtered, 1) == COMP_OK && isal_deflate(deflater) == COMP_OK;
    return ran && deflater->avail_in == 0 && deflater->avail_out > 0 ? deflater->next_out : NULL;
}

static void write_strip(void *context, size_t index, int worker_index) {
    static const uint8_t ZLIB_HEADER[] = {0x78, 0x01};
    const PngWriter *png = context;
    PngWorker *worker = &png->workers[worker_index];
    PngStrip *strip = &png->strips[index];
    size_t first = index * png->strip_rows, height = (size_t)png->options->image->height;
    strip->misfit = (Misfit){0};
    strip->size = filter_rows(png, worker, first, MIN(first + png->strip_rows, height), &strip->misfit);
    if (strip->misfit.sample != 0)
        return;
    strip->adler = isal_adler32(1, worker->filtered, strip->size);

    uint8_t *chunk = png->chunks + index * png->chunk_room, *data = chunk + 8;
    size_t header_size = index == 0 ? sizeof ZLIB_HEADER : 0;
    memcpy(data, ZLIB_HEADER, header_size);
    uint8_t *end = deflate_rows(worker, strip->size, index == png->strip_count - 1, data + header_size,
                                data + png->chunk_room - CHUNK_FRAME_SIZE);
    strip->chunk_size = end ? (size_t)(close_chunk(chunk, "IDAT", (size_t)(end - data)) - chunk) : 0;
}

static uint8_t *put_head(const PngWriter *png, uint8_t *to) {
    const PngOptions *options = png->options;
    uint8_t header[13] = {[8] = (uint8_t)options->bits, [9] = (uint8_t)png->type}, perceptual_intent = 0;
    put_big_endian(put_big_endian(header, (uint32_t)options->image->width), (uint32_t)options->image->height);
    memcpy(to, (const uint8_t[PNG_SIGNATURE_SIZE]){PNG_SIGNATURE}, PNG_SIGNATURE_SIZE);
    to = put_chunk(to + PNG_SIGNATURE_SIZE, "IHDR", header, sizeof header);
    return options->scale > 0 ? to : put_chunk(to, "sRGB", &perceptual_intent, 1);
}

static PngColorType choose_type(const PngOptions *options) {
    const Image *image = options->image;
    if (options->bits == 16)
        return format_has_one_channel(image->format) ? PNG_GRAY : PNG_RGBA;
    return is_opaque((const uint8_t *)image->pixels, image_bytes(image) / 4) ? PNG_RGB : PNG_RGBA;
}

bool encode_png(Memory *memory, const PngOptions *options, Bytes *file) {
    PngWriter png = {.options = options, .type = choose_type(options)};
    size_t height = (size_t)options->image->height;
    png.row_size = (size_t)options->image->width * png_channels(png.type) * (size_t)options->bits / 8;
    png.strip_rows = MIN(STRIP_SIZE / (png.row_size + 1), height);
    png.strip_count = divide_up(height, png.strip_rows);
    // What does not compress takes at most 9 bits a byte, and a header for each block.
    png.chunk_room = png.strip_rows * (png.row_size + 1) * 9 / 8 + 1024;
    int workers = (int)MIN((size_t)options->threads, png.strip_count);
    png.strips = allocate_array(memory, png.strip_count, sizeof *png.strips);
    png.workers = allocate_array(memory, (size_t)workers, sizeof *png.workers);
    uint8_t *start = allocate_array(memory, HEAD_ROOM + png.strip_count * png.chunk_room + TAIL_ROOM, 1);
    png.chunks = start + HEAD_ROOM;
    options->parallel_for(png.strip_count, workers, write_strip, &png);

    uint8_t *end = put_head(&png, start), checksum[4];
    uint32_t adler = 1;
    for (size_t i = 0; i < png.strip_count; i++) {
        const PngStrip *strip = &png.strips[i];
        if (strip->misfit.sample != 0)
            return refuse_misfit(memory, strip->misfit);
        if (strip->chunk_size == 0)
            return fail(memory, "ISA-L could not compress the pixels");
        end = (uint8_t *)memmove(end, png.chunks + i * png.chunk_room, strip->chunk_size) + strip->chunk_size;
        adler = join_adlers(adler, strip->adler, strip->size);
    }
    put_big_endian(checksum, adler);
    end = put_chunk(put_chunk(end, "IDAT", checksum, sizeof checksum), "IEND", "", 0);
    *file = (Bytes){(char *)start, (size_t)(end - start)};
    return true;
}
