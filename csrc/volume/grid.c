#include "volume/grid.h"

#include "base/parallel.h"
#include "volume/clearance.h"

#include <string.h>

#define SMALLEST_BRICK_SHIFT 2
#define MAX_BRICKS (1 << 19)
#define VOXELS_PER_BRICK 40 // at least: a brick takes 16 bytes

// Bundles take 2.4 times the memory, and more in a thin grid.
#define MAX_BUNDLED_VOXELS (1 << 28)
#define LEAST_BUNDLED_SIDE MAX_LANES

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

static size_t bundle_count(const Grid *grid) {
    return divide_up((size_t)grid->size[2], BUNDLE_SLICES);
}

// Gives the count of numbers.
static size_t choose_strides(Grid *grid) {
    const int *size = grid->size;
    grid->is_bundled = grid->type == NUMBER_U8 && grid_voxel_count(grid) <= MAX_BUNDLED_VOXELS &&
                       MIN(size[0], MIN(size[1], size[2])) >= LEAST_BUNDLED_SIDE;
    if (grid->is_bundled) {
        grid->stride[0] = (size_t)BUNDLE_RECORD;
        grid->stride[1] = spread_stride(grid->stride[0] * (size_t)size[0], 1);
        grid->stride[2] = 2;
        grid->bundle_stride = spread_stride(grid->stride[1] * (size_t)(size[1] + 1), 1);
        return grid->bundle_stride * bundle_count(grid);
    }
    size_t stride = 1;
    for (int axis = 0; axis < 3; axis++) {
        grid->stride[axis] = size[axis] > 1 ? stride : 0;
        stride = spread_stride(stride * (size_t)size[axis], number_size(grid->type));
    }
    return stride;
}

void grid_layout(Grid *grid, Layout *layout) {
    grid->voxels = layout_take(layout, choose_strides(grid), number_size(grid->type));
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
            if (fabsf(numbers[x]) <= MAX_VOLUME_VALUE) {
                low = MIN(low, numbers[x]);
                high = MAX(high, numbers[x]);
            }
        }
    }
    if (low > high)
        low = high = 0;
    bool has_substitute = !isnan(grid->nan_value) && grid->slope != 0;
    if (has_substitute)
        low = high = (float)CLAMP((grid->nan_value - grid->intercept) / grid->slope, -MAX_VOLUME_VALUE,
                                  MAX_VOLUME_VALUE);
    for (int row = 0; row < rows; row++) {
        float *numbers = float_row(grid, row);
        for (int x = 0; x < grid->size[0]; x++) {
            if (fabsf(numbers[x]) <= MAX_VOLUME_VALUE)
                continue;
            grid->nan_count++;
            numbers[x] = (isnan(numbers[x]) ? grid->slope < 0 : numbers[x] > 0) ? high : low;
        }
    }
}

static void measure_task(void *grid, size_t brick_z, int worker) {
    (void)worker;
    DISPATCH(measure_bricks)(grid, (int)brick_z);
}

// Slices past the end of the grid repeat its last.
static void complete_bundle_task(void *context, size_t bundle, int worker) {
    (void)worker;
    const Grid *grid = context;
    int first = (int)bundle * BUNDLE_SLICES, own = MIN(BUNDLE_SLICES, grid->size[2] - first);
    size_t width = (size_t)grid->size[0];
    for (int y = 0; y < grid->size[1]; y++) {
        for (int slice = own; slice <= BUNDLE_SLICES; slice++)
            memcpy((char *)grid_row(grid, y, first) + (size_t)slice * width,
                   grid_row(grid, y, MIN(first + slice, grid->size[2] - 1)), width);
    }
}

static void records_task(void *grid, size_t bundle, int worker) {
    (void)worker;
    DISPATCH(make_records)(grid, (int)bundle * BUNDLE_SLICES);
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

void grid_finish(Grid *grid) {
    measure(grid);
    if (grid->low < -MAX_VOLUME_VALUE || grid->high > MAX_VOLUME_VALUE) {
        replace_unusable_floats(grid);
        measure(grid);
    }
    if (grid->is_bundled) {
        parallel_for(bundle_count(grid), workers_for(grid), complete_bundle_task, grid);
        parallel_for(bundle_count(grid), workers_for(grid), records_task, grid);
    }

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
}

static const char *voxel_at(const Grid *grid, int x, int y, int z) {
    return (const char *)grid->voxels + grid_index(grid, x, y, z) * number_size(grid->type);
}

static double number_at(const Grid *grid, int x, int y, int z) {
    double number = 0;
    numbers_load(&number, voxel_at(grid, x, y, z), grid->type, 1);
    return number;
}

double grid_get(const Grid *grid, int x, int y, int z) {
    return number_at(grid, x, y, z) * grid->slope + grid->intercept;
}

static void copy_from_row(const Grid *grid, int x, int y, int z, size_t count, char *to) {
    const char *from = voxel_at(grid, x, y, z);
    if (!grid->is_bundled)
        memcpy(to, from, count * number_size(grid->type));
    for (size_t i = 0; i < (grid->is_bundled ? count : 0); i++)
        to[i] = from[i * (size_t)BUNDLE_RECORD];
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
    size_t count = 0;
    char packed[BATCH * sizeof(float)];
    double numbers[BATCH], previous = NAN;
    for (int row = 0; row < grid->size[1] * grid->size[2]; row++) {
        for (int x = 0; x < grid->size[0]; x += BATCH) {
            size_t length = (size_t)MIN(grid->size[0] - x, BATCH), size = number_size(grid->type);
            copy_from_row(grid, x, row % grid->size[1], row / grid->size[1], length, packed);
            if (memcmp(packed, packed + size, (length - 1) * size) == 0)
                length = 1; // most rows of a label map are all background
            numbers_load(numbers, packed, grid->type, length);
            for (size_t i = 0; i < length; previous = numbers[i++]) {
                if (numbers[i] != previous &&
                    !insert_once(numbers[i] * grid->slope + grid->intercept, values, &count, most))
                    return 0;
            }
        }
    }
    return count;
}

void grid_copy_numbers(const Grid *grid, char *to) {
    size_t width = (size_t)grid->size[0];
    for (int z = 0; z < grid->size[2]; z++) {
        for (int y = 0; y < grid->size[1]; y++, to += width * number_size(grid->type))
            copy_from_row(grid, 0, y, z, width, to);
    }
}

double grid_sample(const Grid *grid, Vec3 coordinates) {
    int ends[3][2];
    double fraction[3], corners[8];
    for (int axis = 0; axis < 3; axis++) {
        double position = CLAMP(vec3_at(coordinates, axis) * grid->size[axis] - 0.5, 0, grid->size[axis] - 1);
        ends[axis][0] = MIN((int)position, MAX(grid->size[axis] - 2, 0));
        ends[axis][1] = MIN(ends[axis][0] + 1, grid->size[axis] - 1);
        fraction[axis] = position - ends[axis][0];
    }
    for (size_t i = 0; i < 8; i++)
        corners[i] = number_at(grid, ends[0][i & 1], ends[1][i >> 1 & 1], ends[2][i >> 2]);
    for (size_t axis = 0, left = 4; axis < 3; axis++, left /= 2) {
        for (size_t i = 0; i < left; i++) {
            double a = corners[2 * i], b = corners[2 * i + 1];
            corners[i] = fraction[axis] == 1 ? b : a + fraction[axis] * (b - a);
        }
    }
    return corners[0] * grid->slope + grid->intercept;
}
