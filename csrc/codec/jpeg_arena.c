#include "codec/jpeg_arena.h"

#include <jerror.h>
#include <string.h>

#define MAX_MCU_SIDE 32

#define TABLES_SIZE ((size_t)1 << 18)
#define BUFFERED_ROWS 64 // of each component: at most 10 groups of 4, and those that are resampled

// libjpeg leaves the contents to the memory manager.
struct jvirt_barray_control {
    JBLOCKARRAY rows;
};

size_t jpeg_arena_size(size_t width, size_t height, size_t components, bool holds_coefficients) {
    size_t row = round_up(width + MAX_MCU_SIDE, ALIGNMENT) + ALIGNMENT;
    size_t coefficients = holds_coefficients ? row * (height + MAX_MCU_SIDE) * sizeof(JCOEF) : 0;
    return TABLES_SIZE + components * (BUFFERED_ROWS * row + coefficients);
}

static void *take(j_common_ptr jpeg, int pool, size_t size) {
    void *block = arena_take(jpeg->client_data, size);
    if (!block)
        ERREXIT1(jpeg, JERR_OUT_OF_MEMORY, pool);
    return block;
}

static void **take_rows(j_common_ptr jpeg, int pool, size_t row_size, size_t count) {
    void **rows = take(jpeg, pool, count * sizeof *rows);
    for (size_t i = 0; i < count; i++)
        rows[i] = memset(take(jpeg, pool, row_size), 0, row_size);
    return rows;
}

static JSAMPARRAY take_samples(j_common_ptr jpeg, int pool, JDIMENSION width, JDIMENSION height) {
    return (JSAMPARRAY)take_rows(jpeg, pool, width * sizeof(JSAMPLE), height);
}

static JBLOCKARRAY take_blocks(j_common_ptr jpeg, int pool, JDIMENSION width, JDIMENSION height) {
    return (JBLOCKARRAY)take_rows(jpeg, pool, width * sizeof(JBLOCK), height);
}

// A "virtual" array is one that libjpeg may keep on disk. Here it is all in memory.
static jvirt_barray_ptr take_virtual_blocks(j_common_ptr jpeg, int pool, boolean zeroed, JDIMENSION width,
                                            JDIMENSION height, JDIMENSION most_rows_at_once) {
    (void)zeroed, (void)most_rows_at_once;
    jvirt_barray_ptr array = take(jpeg, pool, sizeof *array);
    array->rows = take_blocks(jpeg, pool, width, height);
    return array;
}

static JBLOCKARRAY access_virtual_blocks(j_common_ptr jpeg, jvirt_barray_ptr array, JDIMENSION first,
                                         JDIMENSION count, boolean writable) {
    (void)jpeg, (void)count, (void)writable;
    return array->rows + first;
}

void jpeg_use_arena(j_common_ptr jpeg, CodecArena *arena) {
    jpeg->client_data = arena;
    jpeg->mem->alloc_small = jpeg->mem->alloc_large = take;
    jpeg->mem->alloc_sarray = take_samples;
    jpeg->mem->alloc_barray = take_blocks;
    jpeg->mem->request_virt_barray = take_virtual_blocks;
    jpeg->mem->access_virt_barray = access_virtual_blocks;
}
