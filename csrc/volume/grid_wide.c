// Prepares a new grid: the range of each brick, and the records of its bundles.
#include "base/wide.h"
#include "volume/grid.h"

typedef uint8_t Bytes __attribute__((vector_size(LANES), aligned(1)));
typedef uint16_t Shorts __attribute__((vector_size(LANES * 2), aligned(1)));
typedef int16_t SignedShorts __attribute__((vector_size(LANES * 2), aligned(1)));

INLINE wint load_bytes(const uint8_t *from) {
    return __builtin_convertvector(__builtin_convertvector(*(const Bytes *)from, Shorts), wint);
}

INLINE wfloat load_voxels(const void *voxels, size_t first, NumberType type) {
    if (type == NUMBER_F32) // NaN becomes -inf, which shows in the range
        return wf_max(wf_load((const float *)voxels + first), wf(-INFINITY));
    if (type == NUMBER_U8)
        return wf_from_int(load_bytes((const uint8_t *)voxels + first));
    const void *from = (const uint16_t *)voxels + first;
    return wf_from_int(type == NUMBER_U16 ? __builtin_convertvector(*(const Shorts *)from, wint)
                                          : __builtin_convertvector(*(const SignedShorts *)from, wint));
}

// The range along y and z of each of `width` columns of voxels. Rows are read in order, for the prefetcher.
INLINE void measure_columns(const Grid *grid, const int first[3], int width, int last_y, int last_z,
                            float *lows, float *highs, NumberType type) {
    wf_fill(lows, INFINITY, width);
    wf_fill(highs, -INFINITY, width);
    for (int z = first[2]; z <= last_z; z++) {
        for (int y = first[1]; y <= last_y; y++) {
            const void *row = grid_row(grid, y, z);
            for (int x = 0; x < width; x += LANES) {
                wfloat numbers = load_voxels(row, (size_t)first[0] + (size_t)x, type);
                wf_store(lows + x, wf_min(wf_load(lows + x), numbers));
                wf_store(highs + x, wf_max(wf_load(highs + x), numbers));
            }
        }
    }
}

INLINE void measure_row(Grid *grid, int brick_y, int brick_z, NumberType type) {
    enum { COLUMNS = 512 };
    const Bricks *bricks = &grid->bricks;
    int shift = bricks->shift, count = bricks->size[0];
    size_t first_brick = ((size_t)brick_z * (size_t)bricks->size[1] + (size_t)brick_y) * (size_t)count;
    float *lows = bricks->low + first_brick, *highs = bricks->high + first_brick;
    int last_y = MIN((brick_y + 1) << shift, grid->size[1] - 1);
    int last_z = MIN((brick_z + 1) << shift, grid->size[2] - 1);

    int brick = 0;
    float brick_low = INFINITY, brick_high = -INFINITY;
    for (int x = 0; x < grid->size[0]; x += COLUMNS) {
        float low[COLUMNS], high[COLUMNS];
        int width = MIN(COLUMNS, grid->size[0] - x), first[3] = {x, brick_y << shift, brick_z << shift};
        measure_columns(grid, first, width, last_y, last_z, low, high, type);
        for (int i = 0; i < width; i++) {
            brick_low = MIN(brick_low, low[i]);
            brick_high = MAX(brick_high, high[i]);
            if (x + i == MIN((brick + 1) << shift, grid->size[0] - 1)) {
                lows[brick] = brick_low;
                highs[brick++] = brick_high;
                brick_low = low[i];
                brick_high = high[i];
            }
        }
    }
}

void WIDE(measure_bricks)(Grid *grid, int brick_z) {
    for (int brick_y = 0; brick_y < grid->bricks.size[1]; brick_y++) {
        if (grid->type == NUMBER_U8)
            measure_row(grid, brick_y, brick_z, NUMBER_U8);
        else if (grid->type == NUMBER_U16)
            measure_row(grid, brick_y, brick_z, NUMBER_U16);
        else if (grid->type == NUMBER_I16)
            measure_row(grid, brick_y, brick_z, NUMBER_I16);
        else
            measure_row(grid, brick_y, brick_z, NUMBER_F32);
    }
}

// A third of each record: two slices of a row, and of the next in y.
INLINE wfloat record_words(const uint8_t *row, const uint8_t *next, size_t width) {
    return (wfloat)((wuint)(load_bytes(row) | load_bytes(next) << 8 | load_bytes(row + width) << 16) |
                    (wuint)load_bytes(next + width) << 24);
}

// Records go over rows that are no longer needed. Each store spills into the next record, so it carries that
// one's first word.
void WIDE(make_records)(Grid *grid, int first_z) {
    size_t width = (size_t)grid->size[0];
    for (int y = 0; y < grid->size[1]; y++) {
        const uint8_t *row = grid_row(grid, y, first_z);
        const uint8_t *next = grid_row(grid, MIN(y + 1, grid->size[1] - 1), first_z);
        uint8_t *records = (uint8_t *)grid->voxels + grid_index(grid, 0, y, first_z);
        for (size_t start = 0; start < width; start += LANES) {
            size_t x = MIN(start, width - LANES);
            wfloat words[4];
            UNROLL for (size_t k = 0; k < 4; k++) {
                size_t offset = x + (k < 3 ? 2 * k * width : 1);
                words[k] = record_words(row + offset, next + offset, width);
            }
            wf_scatter4(records + x * (size_t)BUNDLE_RECORD, 3, words);
        }
    }
}
