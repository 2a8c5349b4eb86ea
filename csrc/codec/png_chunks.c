#include "codec/png_chunks.h"

#include "codec/gzip.h"

#include <isa-l/crc.h>
#include <png.h>
#include <string.h>

#define ZLIB_HEADER_SIZE 2
#define BLOCK_HEADER_SIZE 5
#define CHECKSUM_SIZE 4

void png_inflater_begin(PngInflater *inflater) {
    isal_inflate_init(&inflater->state);
    inflater->header_left = ZLIB_HEADER_SIZE;
    inflater->has_begun = inflater->has_ended = false;
}

uint8_t *close_chunk(uint8_t *chunk, const char name[4], size_t size) {
    memcpy(put_big_endian(chunk, (uint32_t)size), name, 4);
    return put_big_endian(chunk + 8 + size, crc32_gzip_refl(0, chunk + 4, size + 4));
}

static bool is_at_pixels(const PngChunks *chunks) {
    return chunks->file.size - chunks->offset >= 8 &&
           memcmp(chunks->file.data + chunks->offset + 4, "IDAT", 4) == 0;
}

static bool take_chunk(Memory *memory, PngChunks *chunks, Bytes *chunk) {
    const char *start = chunks->file.data + chunks->offset;
    uint64_t left = chunks->file.size - chunks->offset, size = PNG_SIGNATURE_SIZE;
    if (chunks->offset > 0)
        size = CHUNK_FRAME_SIZE + (left >= 4 ? (uint64_t)png_get_uint_32((png_const_bytep)start) : 0);
    if (size > left) {
        fail(memory, "the file is cut short at offset %zu", chunks->file.size);
        return false;
    }
    *chunk = (Bytes){start, (size_t)size};
    chunks->offset += (size_t)size;
    return true;
}

static bool feed_inflater(Memory *memory, PngChunks *chunks) {
    PngInflater *inflater = chunks->inflater;
    bool has_pixels = is_at_pixels(chunks);
    Bytes chunk = {0};
    if (!take_chunk(memory, chunks, &chunk))
        return false;
    if (!has_pixels)
        return fail(memory, "its pixels end too soon");
    uint8_t *name = (uint8_t *)chunk.data + 4;
    size_t size = chunk.size - CHUNK_FRAME_SIZE, skipped = MIN(inflater->header_left, size);
    if (crc32_gzip_refl(0, name, 4 + size) != png_get_uint_32(name + 4 + size))
        return fail(memory, "IDAT: CRC error");
    inflater->header_left -= skipped;
    inflater->state.next_in = name + 4 + skipped;
    inflater->state.avail_in = (uint32_t)(size - skipped);
    return true;
}

// Fills all the room, unless the pixels end first.
static bool inflate_pixels(Memory *memory, PngChunks *chunks) {
    struct inflate_state *state = &chunks->inflater->state;
    for (bool is_starved = !chunks->inflater->has_begun;; is_starved = true) {
        if (state->avail_out == 0 || state->block_state == ISAL_BLOCK_FINISH)
            return true;
        if (is_starved && !feed_inflater(memory, chunks))
            return false;
        int status = isal_inflate(state);
        if (status != ISAL_DECOMP_OK)
            return fail(memory, "bad pixel data before offset %zu: %s", chunks->offset,
                        inflate_problem(status));
    }
}

// The last block is empty and comes after every row, so libpng at most warns that its checksum is 0.
static bool make_stored_chunk(Memory *memory, PngChunks *chunks, Bytes *chunk) {
    PngInflater *inflater = chunks->inflater;
    uint8_t *data = inflater->chunk + 8, *block = inflater->has_begun ? data : data + ZLIB_HEADER_SIZE;
    uint8_t *pixels = inflater->state.next_out = block + BLOCK_HEADER_SIZE;
    inflater->state.avail_out = (uint32_t)(inflater->chunk + STORED_CHUNK_SIZE - CHECKSUM_SIZE - pixels);
    if (!inflate_pixels(memory, chunks))
        return false;
    size_t size = (size_t)(inflater->state.next_out - pixels);
    inflater->has_begun = true, inflater->has_ended = size == 0;
    const uint8_t header[BLOCK_HEADER_SIZE] = {size == 0, (uint8_t)size, (uint8_t)(size >> 8), (uint8_t)~size,
                                               (uint8_t)(~size >> 8)};
    memcpy(data, (const uint8_t[ZLIB_HEADER_SIZE]){0x78, 0x01}, (size_t)(block - data));
    memcpy(block, header, sizeof header);
    uint8_t *end = size == 0 ? put_big_endian(pixels, 0) : pixels + size;
    end = close_chunk(inflater->chunk, "IDAT", (size_t)(end - data));
    *chunk = (Bytes){(char *)inflater->chunk, (size_t)(end - inflater->chunk)};
    return true;
}

bool png_chunks_next(Memory *memory, PngChunks *chunks, Bytes *chunk) {
    const PngInflater *inflater = chunks->inflater;
    bool inflates = inflater && !inflater->has_ended && (inflater->has_begun || is_at_pixels(chunks));
    return inflates ? make_stored_chunk(memory, chunks, chunk) : take_chunk(memory, chunks, chunk);
}
