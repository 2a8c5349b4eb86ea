// A grid of voxels. Voxel space has its origin at the center of the first voxel, and one unit per voxel.
#pragma once

#include "base/cpu.h"
#include "base/layout.h"
#include "math/numbers.h"
#include "math/vec.h"

#define MAX_VOLUME_SIDE 65536
#define MAX_VOXELS (1 << 30)

// Values stay within this, so that the difference of two is a finite float.
#define MAX_VOLUME_VALUE 1e37F

// A transfer's running integrals over a grid's values: see volume/table.h.
typedef struct {
    int32_t (*nodes)[4]; // NULL for a small grid
    bool is_made, is_usable;
    float nodes_per_value, first_node; // a value lies at value * nodes_per_value + first_node
    float unit;                        // what 1 in a node stands for
} TransferTable;

// Cubes of voxel space, in which empty space is skipped. Neighbours share the voxels on their common face.
typedef struct {
    int shift; // a side is 1 << shift voxels long
    int size[3];
    size_t count;
    float *low, *high; // the range of each brick's values

    // Derived from what is drawn, and kept until something else is: see volume/clearance.h.
    float *clearance, *spare;
    uint64_t cleared_for; // a transfer's serial number, UINT64_MAX for a level, or 0 for nothing yet
    float cleared_level;
    int first[3], last[3]; // of the bricks that hold something; first > last if none does
    TransferTable table;
} Bricks;

typedef struct {
    NumberType type; // u8, u16, i16 or f32
    int size[3];
    Vec3 spacing;
    double slope, intercept; // a voxel's value is its stored number * slope + intercept
    double low, high;        // of the values
    double nan_value;        // see grid_finish
    size_t nan_count;
    size_t stride[3]; // in numbers, and 0 along a side that is one voxel long
    bool is_bundled;  // see below
    size_t bundle_stride;
    void *voxels;
    Bricks bricks;
} Grid;

// Needs the type and size. The caller then writes every row, and calls grid_finish.
void grid_layout(Grid *grid, Layout *layout);

// Sampling spends most of its time on loads. So a grid of bytes stores some voxels again, and one load of 16
// bytes gets all eight around a point. Its slices go in bundles of 5, with the next one's first as a sixth.
// At each x and y, a bundle has a record of 12 bytes: for each slice, the voxel and its neighbor in y.
#define BUNDLE_SLICES 5
#define BUNDLE_RECORD (2 * (BUNDLE_SLICES + 1))

// Where a voxel is, in numbers.
static inline size_t grid_index(const Grid *grid, int x, int y, int z) {
    return (size_t)x * grid->stride[0] + (size_t)y * grid->stride[1] + (size_t)z * grid->stride[2] +
           (size_t)(z / BUNDLE_SLICES) *
               (grid->is_bundled ? grid->bundle_stride - 2 * (size_t)BUNDLE_SLICES : 0);
}

// Until grid_finish, the voxels of a row lie side by side. A bundle's rows wait where its records for the
// next y will be.
static inline void *grid_row(const Grid *grid, int y, int z) {
    if (!grid->is_bundled)
        return (char *)grid->voxels + grid_index(grid, 0, y, z) * number_size(grid->type);
    int slice = z % BUNDLE_SLICES;
    return (char *)grid->voxels + grid_index(grid, 0, y + 1, z - slice) +
           (size_t)slice * (size_t)grid->size[0];
}

// Finds the ranges. Floats that are NaN or beyond MAX_VOLUME_VALUE become `nan_value`. If that is not set,
// they become the nearest of the other values, and NaN the lowest.
void grid_finish(Grid *grid);

// The far corner of the box that the grid fills. The near corner is the origin.
static inline Vec3 grid_extent(const Grid *grid) {
    Vec3 spacing = grid->spacing;
    return (Vec3){grid->size[0] * spacing.x, grid->size[1] * spacing.y, grid->size[2] * spacing.z};
}

static inline double grid_shortest_side(const Grid *grid) {
    return fmin(grid->spacing.x, fmin(grid->spacing.y, grid->spacing.z));
}

static inline size_t grid_voxel_count(const Grid *grid) {
    return (size_t)grid->size[0] * (size_t)grid->size[1] * (size_t)grid->size[2];
}

// The value of one voxel.
double grid_get(const Grid *grid, int x, int y, int z);

// Writes the different values in ascending order, and gives their count, or 0 if there are more than `most`.
size_t grid_distinct_values(const Grid *grid, double *values, size_t most);

// Writes the stored numbers side by side, with x varying fastest.
void grid_copy_numbers(const Grid *grid, char *to);

// Trilinear, at coordinates that run from 0 to 1 over the box and are clamped.
double grid_sample(const Grid *grid, Vec3 coordinates);

// The same in floats, for rows that hold whole vectors. Any coordinates are safe, and NaN gives NaN.
// `values` may be one of the other rows.
KERNEL(void, grid_sample_rows, const Grid *grid, const float *const coordinates[3], size_t count,
       float *values);

// Sets `low` and `high`, as stored numbers, for the bricks at one z.
KERNEL(void, measure_bricks, Grid *grid, int brick_z);

// Turns the rows of one bundle into its records. The next bundle's first rows must have been copied after its
// own.
KERNEL(void, make_records, Grid *grid, int first_z);
