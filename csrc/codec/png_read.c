// Reads PNG of every color type and depth, a band of rows at a time.
#include "codec/gzip.h"
#include "codec/png.h"

// Large enough to hide the cost of a call to ISA-L, and small enough for the cache. The longest row fits.
#define BAND_SIZE ((size_t)1 << 18)

#define OPAQUE_ALPHA 0xFF000000U

typedef struct {
    Decoding *decoding;
    size_t offset; // of the next chunk
    char name[5];  // of this one
    const uint8_t *data;
    size_t size;

    int depth;
    PngColorType type;
    bool is_interlaced, has_key;
    unsigned key[3];       // the color that is transparent
    uint32_t palette[256]; // also for grays of up to 8 bits
} PngReader;

typedef struct {
    struct inflate_state inflater;
    uint8_t band[BAND_SIZE + ROW_MARGIN];
    uint32_t words[MAX_IMAGE_SIZE / 2]; // a row of a pass, before it is spread out
    uint8_t rows[];                     // two
} PngScratch;

// The pixels that one pass of Adam7 holds.
typedef struct {
    uint32_t x, y, step_x, step_y;
} PngPass;

static uint32_t big_endian_at(const uint8_t *bytes) {
    uint32_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return __builtin_bswap32(word);
}

static unsigned sample_at(const uint8_t *row, size_t index, int depth) {
    if (depth == 16)
        return (unsigned)row[2 * index] << 8 | row[2 * index + 1];
    size_t bit = index * (size_t)depth;
    return row[bit / 8] >> (8 - depth - (int)(bit % 8)) & ((1U << depth) - 1);
}

static size_t pixel_bits(const PngReader *png) {
    return (size_t)png->depth * png_channels(png->type);
}

static size_t row_size(const PngReader *png, size_t width) {
    return divide_up(width * pixel_bits(png), 8);
}

static bool is_chunk(const PngReader *png, const char *name) {
    return strcmp(png->name, name) == 0;
}

// A chunk that a reader may not skip starts with a capital.
static bool is_critical(const PngReader *png) {
    return png->name[0] <= 'Z';
}

static bool next_chunk(PngReader *png) {
    Bytes file = png->decoding->file;
    Memory *report = &png->decoding->report;
    const uint8_t *start = (const uint8_t *)file.data + png->offset;
    size_t left = file.size - png->offset;
    if (left < CHUNK_FRAME_SIZE || big_endian_at(start) > left - CHUNK_FRAME_SIZE)
        return fail(report, "the file is cut short at offset %zu", file.size);
    png->size = big_endian_at(start);
    png->data = start + 8;
    for (int i = 0; i < 4; i++) {
        png->name[i] = (char)start[4 + i];
        if ((start[4 + i] | ' ') < 'a' || (start[4 + i] | ' ') > 'z')
            return fail(report, "the file is damaged at offset %zu: no chunk starts there", png->offset);
    }
    if (is_critical(png) &&
        crc32_gzip_refl(0, start + 4, png->size + 4) != big_endian_at(png->data + png->size))
        return fail(report, "the %s chunk at offset %zu is damaged: wrong CRC", png->name, png->offset);
    png->offset += CHUNK_FRAME_SIZE + png->size;
    return true;
}

static bool read_header(PngReader *png) {
    Decoding *decoding = png->decoding;
    if (memcmp(decoding->file.data, PNG_SIGNATURE, MIN(decoding->file.size, PNG_SIGNATURE_SIZE)) != 0)
        return fail(&decoding->report, "the PNG signature is damaged, as by a transfer in text mode");
    png->offset = MIN(decoding->file.size, PNG_SIGNATURE_SIZE);
    if (!next_chunk(png))
        return false;
    if (!is_chunk(png, "IHDR") || png->size != 13)
        return fail(&decoding->report, "the first chunk is %s, and not a PNG header", png->name);
    const uint8_t *header = png->data;
    decoding->width = big_endian_at(header);
    decoding->height = big_endian_at(header + 4);
    png->depth = header[8];
    png->type = header[9];
    png->is_interlaced = header[12];
    // Each depth is a bit of its own.
    static const uint8_t DEPTHS[] = {[PNG_GRAY] = 1 | 2 | 4 | 8 | 16,
                                     [PNG_RGB] = 8 | 16,
                                     [PNG_PALETTE] = 1 | 2 | 4 | 8,
                                     [PNG_GRAY_ALPHA] = 8 | 16,
                                     [PNG_RGBA] = 8 | 16};
    if (header[9] >= COUNT_OF(DEPTHS) || __builtin_popcount(header[8]) != 1 ||
        !(DEPTHS[header[9]] & header[8]))
        return fail(&decoding->report, "IHDR has color type %d at depth %d, which PNG lacks", header[9],
                    header[8]);
    if (decoding->width == 0 || decoding->height == 0 || header[10] != 0 || header[11] != 0 || header[12] > 1)
        return fail(&decoding->report, "IHDR has a size of 0, or an unknown method");
    return true;
}

static void read_transparency(PngReader *png) {
    if (png->type == PNG_PALETTE) {
        for (size_t i = 0; i < MIN(png->size, COUNT_OF(png->palette)); i++)
            png->palette[i] = (png->palette[i] & ~OPAQUE_ALPHA) | (uint32_t)png->data[i] << 24;
    } else if ((png->type == PNG_GRAY || png->type == PNG_RGB) && png->size == 2 * png_channels(png->type)) {
        png->has_key = true;
        for (size_t c = 0; c < 3; c++)
            png->key[c] = sample_at(png->data, png->type == PNG_GRAY ? 0 : c, 16) & ((1U << png->depth) - 1);
        if (png->type == PNG_GRAY && png->depth <= 8)
            png->palette[png->key[0]] &= ~OPAQUE_ALPHA;
    }
}

// Stops at the first IDAT.
static bool read_palette(PngReader *png) {
    uint32_t gray_step = png->type == PNG_GRAY ? 0x010101 * (255 / ((1U << png->depth) - 1)) : 0;
    for (uint32_t i = 0; i < COUNT_OF(png->palette); i++)
        png->palette[i] = OPAQUE_ALPHA | i * gray_step;
    bool lacks_palette = png->type == PNG_PALETTE;
    while (next_chunk(png)) {
        if (is_chunk(png, "IDAT"))
            return !lacks_palette || fail(&png->decoding->report, "the PLTE chunk is missing");
        if (is_chunk(png, "tRNS")) {
            read_transparency(png);
        } else if (is_chunk(png, "PLTE")) {
            for (size_t i = 0; lacks_palette && i < MIN(png->size / 3, COUNT_OF(png->palette)); i++)
                memcpy(&png->palette[i], png->data + 3 * i, 3);
            lacks_palette = false;
        } else if (is_critical(png)) {
            return fail(&png->decoding->report, "a chunk %s stands where the pixels should", png->name);
        }
    }
    return false;
}

static bool inflate_band(PngReader *png, PngScratch *scratch, size_t size) {
    struct inflate_state *inflater = &scratch->inflater;
    inflater->next_out = scratch->band;
    inflater->avail_out = (uint32_t)size;
    for (;;) {
        int status = isal_inflate(inflater);
        // The chunks' CRCs have vouched for the data, and browsers ignore the stream's own checksum too.
        if (status != ISAL_DECOMP_OK && status != ISAL_INCORRECT_CHECKSUM)
            return fail(&png->decoding->report, "bad IDAT data before offset %zu: %s", png->offset,
                        inflate_problem(status));
        if (inflater->avail_out == 0)
            return true;
        if (!next_chunk(png))
            return false;
        if (!is_chunk(png, "IDAT") || inflater->block_state == ISAL_BLOCK_FINISH)
            return fail(&png->decoding->report, "the IDAT data ends before the last row");
        inflater->next_in = (uint8_t *)png->data;
        inflater->avail_in = (uint32_t)png->size;
    }
}

// Gives what a full sample is.
INLINE unsigned rgba_at(const PngReader *png, const uint8_t *row, size_t x, unsigned rgba[4]) {
    size_t channels = png_channels(png->type);
    if (channels == 1 && png->depth <= 8) {
        uint32_t word = png->palette[sample_at(row, x, png->depth)];
        for (int c = 0; c < 4; c++)
            rgba[c] = word >> 8 * c & 255;
        return 255;
    }
    unsigned full = (1U << png->depth) - 1;
    for (size_t c = 0; c < 3; c++)
        rgba[c] = sample_at(row, x * channels + (channels < 3 ? 0 : c), png->depth);
    bool is_key = png->has_key && memcmp(rgba, png->key, sizeof png->key) == 0;
    rgba[3] = channels % 2 == 0 ? sample_at(row, (x + 1) * channels - 1, png->depth) : is_key ? 0 : full;
    return full;
}

static void convert_to_bytes(const PngReader *png, const uint8_t *row, size_t width, uint32_t *words) {
    if (png->depth == 8 && png->type == PNG_RGBA) {
        memcpy(words, row, 4 * width);
    } else if (png->depth == 8 && png->type == PNG_RGB && !png->has_key) {
        for (size_t x = 0; x < width; x++) {
            uint32_t word = 0;
            memcpy(&word, row + 3 * x, sizeof word);
            words[x] = word | OPAQUE_ALPHA;
        }
    } else if (png->depth == 8 && png_channels(png->type) == 1) {
        for (size_t x = 0; x < width; x++)
            words[x] = png->palette[row[x]];
    } else {
        for (size_t x = 0; x < width; x++) {
            unsigned rgba[4], full = rgba_at(png, row, x, rgba);
            words[x] = 0;
            for (int c = 0; c < 4; c++)
                words[x] |= (full == 255 ? rgba[c] : (rgba[c] + 128) / 257) << 8 * c;
        }
    }
}

static void convert_to_numbers(const PngReader *png, const uint8_t *row, size_t x, uint32_t *words) {
    double scale = png->decoding->scale, values[4] = {0};
    if (png->decoding->format == FORMAT_RGBA32F) {
        unsigned rgba[4], full = rgba_at(png, row, x, rgba);
        for (int c = 0; c < 4; c++) {
            values[c] = rgba[c] / (scale > 0 ? scale : full);
            values[c] = scale > 0 || c == 3 ? values[c] : srgb_to_linear(values[c]);
        }
    } else {
        values[0] = sample_at(row, x * png_channels(png->type), png->depth) / (scale > 0 ? scale : 1);
    }
    color_encode(png->decoding->format, values, words);
}

static void store_row(const PngReader *png, PngScratch *scratch, const uint8_t *row, size_t width,
                      PngPass pass, uint32_t y) {
    Image *image = png->decoding->image;
    uint32_t *first = image_pixel(image, (int)pass.x, (int)y);
    if (!format_is_bytes(image->format)) {
        for (size_t x = 0; x < width; x++)
            convert_to_numbers(png, row, x, first + x * pass.step_x * (size_t)format_words(image->format));
    } else if (pass.step_x == 1) {
        convert_to_bytes(png, row, width, first);
    } else {
        convert_to_bytes(png, row, width, scratch->words);
        for (size_t x = 0; x < width; x++)
            first[x * pass.step_x] = scratch->words[x];
    }
}

static bool read_pass(PngReader *png, PngScratch *scratch, PngPass pass) {
    Decoding *decoding = png->decoding;
    if (pass.x >= decoding->width)
        return true;
    size_t width = divide_up(decoding->width - pass.x, pass.step_x), size = row_size(png, width);
    uint8_t *above = memset(scratch->rows, 0, 2 * (size + ROW_MARGIN)), *row = above + size + ROW_MARGIN;
    for (uint32_t y = pass.y; y < decoding->height;) {
        size_t rows = MIN(BAND_SIZE / (size + 1), divide_up(decoding->height - y, pass.step_y));
        if (!inflate_band(png, scratch, rows * (size + 1)))
            return false;
        for (const uint8_t *filtered = scratch->band; rows-- > 0; filtered += size + 1, y += pass.step_y) {
            if (filtered[0] > PNG_PAETH)
                return fail(&decoding->report, "bad IDAT data: row %u has the unknown filter %d", y,
                            filtered[0]);
            png_unfilter(filtered[0], divide_up(pixel_bits(png), 8), filtered + 1, above, row, size);
            store_row(png, scratch, row, width, pass, y);
            uint8_t *spare = above;
            above = row, row = spare;
        }
    }
    return true;
}

static bool decode_png(Decoding *decoding, void *memory) {
    static const PngPass ADAM7[] = {{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4},
                                    {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
    PngReader png = {.decoding = decoding};
    if (!read_header(&png) || !read_palette(&png))
        return false;
    PngScratch *scratch = memory;
    isal_inflate_init(&scratch->inflater);
    scratch->inflater.crc_flag = ISAL_ZLIB;
    scratch->inflater.next_in = (uint8_t *)png.data;
    scratch->inflater.avail_in = (uint32_t)png.size;
    for (size_t i = 0; i < (png.is_interlaced ? COUNT_OF(ADAM7) : 1); i++) {
        if (!read_pass(&png, scratch, png.is_interlaced ? ADAM7[i] : (PngPass){0, 0, 1, 1}))
            return false;
    }
    while (!is_chunk(&png, "IEND")) {
        if (!next_chunk(&png))
            return false;
    }
    return true;
}

bool open_png(Decoding *decoding) {
    PngReader png = {.decoding = decoding};
    if (!read_header(&png) ||
        !check_picture_size(decoding, decoding->file.size * MAX_DEFLATE_RATIO * 8 / pixel_bits(&png)))
        return false;
    if (png_channels(png.type) >= 3 && (decoding->format == FORMAT_R32F || decoding->format == FORMAT_R32U))
        return fail(&decoding->report,
                    "it has colors, which one channel cannot hold: load it as \"rgba32f\"");
    decoding->scratch_size = sizeof(PngScratch) + 2 * (row_size(&png, decoding->width) + ROW_MARGIN);
    decoding->decode = decode_png;
    return true;
}
