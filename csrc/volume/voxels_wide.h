// Finds and loads the voxels around a vector of points. A cell is the cube between eight voxels' centers.
#pragma once

#include "volume/rays_wide.h"

// A vector of points: the first of the eight voxels around each, and how far it is from there.
typedef struct {
    uint32_t index[LANES];
    wfloat fraction[3];
} Cells;

// Calls function(arguments..., type, is_bundled) with constants for the last two.
#define WITH_STORAGE(grid, function, ...)                                                                    \
    ((grid)->is_bundled           ? function(__VA_ARGS__, NUMBER_U8, true)                                   \
     : (grid)->type == NUMBER_U8  ? function(__VA_ARGS__, NUMBER_U8, false)                                  \
     : (grid)->type == NUMBER_U16 ? function(__VA_ARGS__, NUMBER_U16, false)                                 \
     : (grid)->type == NUMBER_I16 ? function(__VA_ARGS__, NUMBER_I16, false)                                 \
                                  : function(__VA_ARGS__, NUMBER_F32, false))

// As grid_index.
INLINE wint voxel_index(const Grid *grid, const wint voxel[3]) {
    if (!grid->is_bundled)
        return voxel[0] + voxel[1] * (int32_t)grid->stride[1] + voxel[2] * (int32_t)grid->stride[2];
    wint bundle = wf_truncate(wf_from_int(voxel[2]) * (1.0F / BUNDLE_SLICES)); // the factor rounds up
    return voxel[0] * (int32_t)grid->stride[0] + voxel[1] * (int32_t)grid->stride[1] + 2 * voxel[2] +
           bundle * (int32_t)(grid->bundle_stride - 2 * (size_t)BUNDLE_SLICES);
}

// Any point is safe, even NaN.
INLINE void locate(const Grid *grid, const wfloat point[3], Cells *cells) {
    wint below[3];
    UNROLL for (int a = 0; a < 3; a++) {
        wfloat position = wf_clamp(point[a], wf(0), wf((float)(grid->size[a] - 1)));
        below[a] = wi_min(wf_truncate(position), wi(MAX(grid->size[a] - 2, 0)));
        cells->fraction[a] = position - wf_from_int(below[a]);
    }
    wi_store(cells->index, voxel_index(grid, below));
}

// The same for points that lie between the outermost voxels' centers, and not on the last.
INLINE void locate_inside(const Grid *grid, const wfloat point[3], Cells *cells) {
    wint below[3];
    UNROLL for (int a = 0; a < 3; a++) {
        below[a] = wf_truncate(point[a]);
        cells->fraction[a] = point[a] - wf_from_int(below[a]);
    }
    wi_store(cells->index, voxel_index(grid, below));
}

// The points that are so, and at least `margin` voxels more from the edge.
INLINE wmask lanes_inside(const Grid *grid, const wfloat point[3], float margin) {
    wmask inside = mask_from_bits(ALL_LANES);
    UNROLL for (int a = 0; a < 3; a++) {
        inside &= wf_le(wf(margin), point[a]) & wf_lt(point[a], wf((float)(grid->size[a] - 1) - margin));
    }
    return inside;
}

// The words from each index on. Processors gather more slowly than they load and shuffle.
INLINE void load_words(const char *voxels, const uint32_t *index, NumberType type, wfloat words[4]) {
    size_t size = type == NUMBER_U8 ? 1 : type == NUMBER_F32 ? 4 : 2;
    UNROLL for (int k = 0; k < 4; k++) {
        const float *quads[LANES / 4];
        UNROLL for (int q = 0; q < LANES / 4; q++) {
            quads[q] = (const float *)(voxels + index[4 * q + k] * size);
        }
        words[k] = wf_load_quads(quads);
    }
    wf_transpose_quads(words);
}

// One of the integers that a word holds.
INLINE wfloat number_in(wint word, int place, NumberType type) {
    if (type == NUMBER_I16)
        return wf_from_int((wint)((wuint)word << (16 - 16 * place)) >> 16);
    return wf_from_int(type == NUMBER_U8 ? word >> 8 * place & 0xFF : word >> 16 * place & 0xFFFF);
}
