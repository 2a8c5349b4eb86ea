// Reads the pyramid, and projects what is tested against it.
#pragma once

#include "occlusion/hull.h"
#include "occlusion/occlusion.h"
#include "raster/triangle_wide.h"
#include "target/tile_wide.h"

typedef double wdouble __attribute__((vector_size(LANES * 8)));

// Rounded only once, so that a scene far from the origin loses nothing.
INLINE wfloat apply_exactly(Vec4 row, const wfloat position[3]) {
    wdouble x = __builtin_convertvector(position[0], wdouble),
            y = __builtin_convertvector(position[1], wdouble);
    wdouble z = __builtin_convertvector(position[2], wdouble);
    return __builtin_convertvector(row.x * x + row.y * y + row.z * z + row.w, wfloat);
}

INLINE float least_lane(wfloat value) {
    UNROLL for (int step = LANES / 2; step > 0; step /= 2) {
        value = wf_min(value, (wfloat)wi_permute((wint)value, wi_lanes() ^ step));
    }
    return value[0];
}

INLINE float greatest_lane(wfloat value) {
    return -least_lane(-value);
}

// `rows` are a view's or a placement's.
Footprint WIDE(box_footprint)(const Occlusion *occlusion, const Vec4 rows[4], const MeshBounds *box);

// The row of pixels from which on all of the footprint, which is not empty, is nearer than the shape: so 0 if
// the shape is hidden. It is rounded up to the nodes of `level`. `hull` may be NULL.
int WIDE(pyramid_hides_from)(const Pyramid *pyramid, Footprint footprint, const Hull *hull, int level);

// 0 for the pixels that have none.
INLINE wfloat own_depth(const Pyramid *pyramid, size_t block, int part) {
    return wf_select(mask_from_bits(part_bits(pyramid->known[block], part)),
                     wf_load(pyramid->planes + block * PLANE_WORDS + (size_t)part * LANES), wf(0));
}

// Raises some pixels of a block to `depth`.
INLINE void pyramid_raise(Pyramid *pyramid, size_t block, unsigned pixels, float depth) {
    wfloat farthest = wf(1);
    UNROLL for (int part = 0; part < PARTS; part++) {
        float *own = pyramid->planes + block * PLANE_WORDS + (size_t)part * LANES;
        wfloat before = own_depth(pyramid, block, part);
        wfloat after = wf_select(mask_from_bits(part_bits(pixels, part)), wf_max(before, wf(depth)), before);
        wf_store(own, after);
        farthest = wf_min(farthest, after);
    }
    pyramid->known[block] |= (PixelMask)pixels;
    float *node = &pyramid->levels[0].nodes[block], least = least_lane(farthest);
    *node = MAX(*node, least);
}
