#include "volume/grid.h"

#include "base/parallel.h"
#include "volume/clearance.h"

#include <string.h>

#define SMALLEST_BRICK_SHIFT 2
#define MAX_BRICKS (1 << 19)
#define VOXELS_PER_BRICK 40 // at least: a brick takes 16 bytes

#define MISSING_MARK 3.4e38F

// Pairs take twice the memory.
#define MAX_PAIRED_VOXELS (1 << 28)

// Strides with a large power of two in them would put a ray's voxels into a few sets of the cache.
static size_t spread_stride(size_t voxels, size_t voxel_size) {
    size_t bytes = voxels * voxel_size;
    return bytes % 512 == 0 ? voxels + ALIGNMENT / voxel_size : voxels;
}

static void choose_bricks(Grid *grid) {
    Bricks *bricks = &grid->bricks;
    size_t most = CLAMP(grid_voxel_count(grid) / VOXELS_PER_BRICK, 1, MAX_BRICKS);
    for (bricks->shift = SMALLEST_BRICK_SHIFT;; bricks->shift++) {
        bricks->count = 1;
        for (int axis = 0; axis < 3; axis++) {
            bricks->size[axis] = (MAX(grid->size[axis] - 2, 0) >> bricks->shift) + 1;
            bricks->count *= (size_t)bricks->size[axis];
        }
        if (bricks->count <= most)
            return;
    }
}

void grid_layout(Grid *grid, Layout *layout) {
    grid->is_paired = grid->type == NUMBER_U8 && grid_voxel_count(grid) <= MAX_PAIRED_VOXELS;
    size_t voxel_size = number_size(grid->type), stride = grid->is_paired ? 2 : 1;
    for (int axis = 0; axis < 3; axis++) {
        grid->stride[axis] = grid->size[axis] > 1 ? stride : 0;
        stride = spread_stride(stride * (size_t)grid->size[axis], voxel_size);
    }
    grid->voxels = layout_take(layout, stride, voxel_size);

    choose_bricks(grid);
    grid->bricks.low = LAYOUT_ARRAY(layout, float, grid->bricks.count);
    grid->bricks.high = LAYOUT_ARRAY(layout, float, grid->bricks.count);
    clearance_layout(&grid->bricks, layout);
}

static float *float_row(const Grid *grid, int row) {
    return grid_row(grid, row % grid->size[1], row / grid->size[1]);
}

static void replace_unusable_floats(Grid *grid) {
    int rows = grid->size[1] * grid->size[2];
    float low = INFINITY, high = -INFINITY;
    for (int row = 0; row < rows; row++) {
        const float *numbers = float_row(grid, row);
        for (int x = 0; x < grid->size[0]; x++) {
            if (fabsf(numbers[x]) < MISSING_MARK) {
                low = MIN(low, numbers[x]);
                high = MAX(high, numbers[x]);
            }
        }
    }
    if (low > high)
        low = high = 0;
    float for_nan = grid->slope < 0 ? high : low;
    if (!isnan(grid->nan_value) && grid->slope != 0)
        for_nan = (float)((grid->nan_value - grid->intercept) / grid->slope);
    for (int row = 0; row < rows; row++) {
        float *numbers = float_row(grid, row);
        for (int x = 0; x < grid->size[0]; x++) {
            grid->nan_count += isnan(numbers[x]) != 0;
            numbers[x] = isnan(numbers[x]) ? for_nan : CLAMP(numbers[x], low, high);
        }
    }
}

static void measure_task(void *grid, size_t brick_z, int worker) {
    (void)worker;
    DISPATCH(measure_bricks)(grid, (int)brick_z);
}

static void pair_task(void *grid, size_t z, int worker) {
    (void)worker;
    DISPATCH(pair_voxels)(grid, (int)z);
}

static int workers_for(const Grid *grid) {
    return grid_voxel_count(grid) > 1 << 18 ? parallel_threads() : 1;
}

// Leaves the grid's range in stored numbers.
static void measure(Grid *grid) {
    const Bricks *bricks = &grid->bricks;
    parallel_for((size_t)bricks->size[2], workers_for(grid), measure_task, grid);
    grid->low = INFINITY;
    grid->high = -INFINITY;
    for (size_t i = 0; i < bricks->count; i++) {
        grid->low = MIN(grid->low, bricks->low[i]);
        grid->high = MAX(grid->high, bricks->high[i]);
    }
}

bool grid_finish(Grid *grid) {
    measure(grid);
    if (grid->low < -MAX_VOLUME_VALUE || grid->high > MAX_VOLUME_VALUE) {
        replace_unusable_floats(grid);
        measure(grid);
    }
    bool are_usable = MAX(-grid->low, grid->high) <= MAX_VOLUME_VALUE;
    if (grid->is_paired)
        parallel_for((size_t)grid->size[2], workers_for(grid), pair_task, grid);

    // In floats, as the marcher does it.
    Bricks *bricks = &grid->bricks;
    float slope = (float)grid->slope, intercept = (float)grid->intercept;
    for (size_t i = 0; i < bricks->count; i++) {
        float a = bricks->low[i] * slope + intercept, b = bricks->high[i] * slope + intercept;
        bricks->low[i] = MIN(a, b);
        bricks->high[i] = MAX(a, b);
    }
    double a = grid->low * grid->slope + grid->intercept, b = grid->high * grid->slope + grid->intercept;
    grid->low = MIN(a, b);
    grid->high = MAX(a, b);
    return are_usable && MAX(-grid->low, grid->high) <= MAX_VOLUME_VALUE;
}

double grid_get(const Grid *grid, int x, int y, int z) {
    double number = 0;
    const char *row = grid_row(grid, y, z);
    numbers_load(&number, row + (size_t)x * grid->stride[0] * number_size(grid->type), grid->type, 1);
    return number * grid->slope + grid->intercept;
}

// False if that would make more than `most`.
static bool insert_once(double value, double *sorted, size_t *count, size_t most) {
    size_t place = 0;
    for (size_t end = *count; place < end;) {
        size_t middle = (place + end) / 2;
        if (sorted[middle] < value)
            place = middle + 1;
        else
            end = middle;
    }
    if (place < *count && sorted[place] == value)
        return true;
    if (*count == most)
        return false;
    memmove(sorted + place + 1, sorted + place, (*count - place) * sizeof *sorted);
    sorted[place] = value;
    ++*count;
    return true;
}

size_t grid_distinct_values(const Grid *grid, double *values, size_t most) {
    enum { BATCH = 256 };
    size_t count = 0, size = number_size(grid->type), step = grid->is_paired ? 2 : 1;
    size_t row_length = (size_t)grid->size[0] * step;
    double numbers[BATCH], previous = NAN;
    for (int row = 0; row < grid->size[1] * grid->size[2]; row++) {
        const char *start = grid_row(grid, row % grid->size[1], row / grid->size[1]);
        for (size_t first = 0; first < row_length; first += BATCH) {
            size_t length = MIN(row_length - first, BATCH);
            numbers_load(numbers, start + first * size, grid->type, length);
            for (size_t i = 0; i < length; previous = numbers[i], i += step) {
                if (numbers[i] != previous &&
                    !insert_once(numbers[i] * grid->slope + grid->intercept, values, &count, most))
                    return 0;
            }
        }
    }
    return count;
}

void grid_copy_numbers(const Grid *grid, char *to) {
    size_t size = number_size(grid->type), width = (size_t)grid->size[0];
    for (int z = 0; z < grid->size[2]; z++) {
        for (int y = 0; y < grid->size[1]; y++, to += width * size)
            numbers_pack(to, grid_row(grid, y, z), size, grid->is_paired ? 2 : size, width);
    }
}

double grid_sample(const Grid *grid, Vec3 coordinates) {
    size_t first = 0;
    double fraction[3], corners[8];
    for (int axis = 0; axis < 3; axis++) {
        double position = CLAMP(vec3_at(coordinates, axis) * grid->size[axis] - 0.5, 0, grid->size[axis] - 1);
        int below = MIN((int)position, MAX(grid->size[axis] - 2, 0));
        fraction[axis] = position - below;
        first += (size_t)below * grid->stride[axis];
    }
    for (size_t i = 0; i < 8; i++) {
        size_t voxel =
            first + (i & 1) * grid->stride[0] + (i >> 1 & 1) * grid->stride[1] + (i >> 2) * grid->stride[2];
        numbers_load(&corners[i], (const char *)grid->voxels + voxel * number_size(grid->type), grid->type,
                     1);
    }
    for (size_t axis = 0, left = 4; axis < 3; axis++, left /= 2) {
        for (size_t i = 0; i < left; i++) {
            double a = corners[2 * i], b = corners[2 * i + 1];
            corners[i] = fraction[axis] == 1 ? b : a + fraction[axis] * (b - a);
        }
    }
    return corners[0] * grid->slope + grid->intercept;
}
