// A PNG's chunks, with its pixels inflated by ISA-L and framed again as stored blocks. libpng can inflate
// only through zlib, which takes several times as long, but it passes stored blocks straight through.
#pragma once

#include "codec/memory.h"

#include <isa-l/igzip_lib.h>
#include <string.h>

#define PNG_SIGNATURE_SIZE 8
#define CHUNK_FRAME_SIZE 12 // the length and the name before a chunk's data, and the CRC after it
#define STORED_CHUNK_SIZE 65535

typedef struct {
    struct inflate_state state;
    size_t header_left; // of the file's zlib header
    bool has_begun, has_ended;
    uint8_t chunk[STORED_CHUNK_SIZE];
} PngInflater;

typedef struct {
    Bytes file;
    size_t offset;
    PngInflater *inflater; // NULL leaves the pixels as they are
} PngChunks;

void png_inflater_begin(PngInflater *inflater);

// Gives the signature, and then each chunk. The CRC of the file's pixels is checked here.
bool png_chunks_next(Memory *memory, PngChunks *chunks, Bytes *chunk);

// Frames the data that lies 8 bytes from `chunk`, and gives the chunk's end.
uint8_t *close_chunk(uint8_t *chunk, const char name[4], size_t size);

static inline uint8_t *put_big_endian(uint8_t *to, uint32_t value) {
    memcpy(to, &(uint32_t){__builtin_bswap32(value)}, 4);
    return to + 4;
}
