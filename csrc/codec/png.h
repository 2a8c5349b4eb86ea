// What the PNG reader and writer share. The format is ISO/IEC 15948, and ISA-L does its deflate and
// checksums.
#pragma once

#include "codec/picture.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <string.h>

#define PNG_SIGNATURE "\x89PNG\r\n\x1A\n"
#define PNG_SIGNATURE_SIZE 8
#define CHUNK_FRAME_SIZE 12 // the length and the name before a chunk's data, and the CRC after it

typedef enum { PNG_GRAY = 0, PNG_RGB = 2, PNG_PALETTE = 3, PNG_GRAY_ALPHA = 4, PNG_RGBA = 6 } PngColorType;
typedef enum { PNG_NONE, PNG_SUB, PNG_UP, PNG_AVERAGE, PNG_PAETH } PngFilter;

// Rows are worked on in whole vectors, so each has this much room after it.
typedef uint8_t RowBytes __attribute__((vector_size(16), aligned(1)));
#define ROW_MARGIN sizeof(RowBytes)

static inline size_t png_channels(PngColorType type) {
    return type == PNG_RGBA ? 4 : type == PNG_RGB ? 3 : type == PNG_GRAY_ALPHA ? 2 : 1;
}

// Undoes a row's filter. `above` is the row before it, or zeros, and a pixel takes 1 to 8 bytes.
void png_unfilter(PngFilter filter, size_t pixel_size, const uint8_t *filtered, const uint8_t *above,
                  uint8_t *row, size_t size);
