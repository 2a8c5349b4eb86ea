// Finds, for each block, the farthest depth of the triangles that may touch it.
#include "occlusion/painter_wide.h"

#include <math.h>

// From a block's center to its sides, in pixels. The second margin is for the floats here.
#define BLOCK_REACH (BLOCK_SIZE / 2.0f + 2 * MARGIN)

// A function of the position that is `value` at `x` and `y`.
typedef struct {
    float x, y, value, dx, dy;
} Slope;

INLINE wfloat slope_at(Slope slope, wfloat x, wfloat y) {
    return slope.value + slope.dx * (x - slope.x) + slope.dy * (y - slope.y);
}

INLINE float slope_reach(Slope slope) {
    return (fabsf(slope.dx) + fabsf(slope.dy)) * BLOCK_REACH;
}

void WIDE(lower_under_triangle)(const Painter *painter, const ShellPoint corners[3]) {
    const Pyramid *pyramid = &painter->occlusion->pyramid;
    float unit = subpixel_size(painter->occlusion), x[3], y[3];
    UNROLL for (int k = 0; k < 3; k++) {
        x[k] = (float)corners[k].x * unit, y[k] = (float)corners[k].y * unit;
    }
    Rect pixels = {(int)(MIN(MIN(x[0], x[1]), x[2]) - MARGIN / 2),
                   (int)(MIN(MIN(y[0], y[1]), y[2]) - MARGIN / 2),
                   (int)(MAX(MAX(x[0], x[1]), x[2]) + (1 + MARGIN / 2)),
                   (int)(MAX(MAX(y[0], y[1]), y[2]) + (1 + MARGIN / 2))};
    pixels = rect_overlap(pixels, painter->strip);
    pixels.x1 = MIN(pixels.x1, pyramid->width);
    if (rect_is_empty(pixels))
        return;
    Rect blocks = nodes_under(pixels, 0);

    // The products are exact in doubles.
    double x1 = x[1] - x[0], y1 = y[1] - y[0], z1 = (double)corners[1].z - corners[0].z;
    double x2 = x[2] - x[0], y2 = y[2] - y[0], z2 = (double)corners[2].z - corners[0].z;
    double area = x1 * y2 - x2 * y1, scale = area == 0 ? 0 : 1 / area;
    int last = corners[1].z < corners[0].z;
    last = corners[2].z < corners[last].z ? 2 : last;
    float farthest = corners[last].z, side = area < 0 ? -1 : 1;
    Slope depth = {x[last], y[last], farthest, (float)((z1 * y2 - z2 * y1) * scale),
                   (float)((z2 * x1 - z1 * x2) * scale)};
    depth.value -= slope_reach(depth);
    Slope edges[3];
    UNROLL for (int k = 0; k < 3; k++) {
        edges[k] = (Slope){x[k], y[k], 0, (y[k] - y[(k + 1) % 3]) * side, (x[(k + 1) % 3] - x[k]) * side};
        edges[k].value = slope_reach(edges[k]);
    }

    size_t stride = painter->farthest_stride;
    for (int at = blocks.x0 & -LANES; at < blocks.x1; at += LANES) {
        wint columns = wi_lanes() + at;
        wmask is_within = wi_lt(wi(-1), (columns - blocks.x0) | (blocks.x1 - 1 - columns));
        wfloat center_x = (wf_from_int(columns) + 0.5f) * BLOCK_SIZE;
        float *stored = painter->farthest + (size_t)blocks.y0 * stride + at;
        wfloat center_y = wf(((float)blocks.y0 + 0.5f) * BLOCK_SIZE);
        for (int row = blocks.y0; row < blocks.y1; row++, stored += stride, center_y += BLOCK_SIZE) {
            wfloat inside =
                wf_min(wf_min(slope_at(edges[0], center_x, center_y), slope_at(edges[1], center_x, center_y)),
                       slope_at(edges[2], center_x, center_y));
            wfloat before = wf_load(stored), here = wf_max(slope_at(depth, center_x, center_y), wf(farthest));
            wf_store(stored, wf_select(is_within & wf_le(wf(0), inside), wf_min(here, before), before));
        }
    }
}

// Runs backwards, so that it reads only seeds.
INLINE void spread(const Painter *painter, Rect blocks, int size) {
    size_t stride = painter->farthest_stride;
    for (int row = blocks.y1 - 1; row >= blocks.y0; row--) {
        float *stored = painter->farthest + (size_t)row * stride;
        for (int at = (blocks.x1 - 1) & -LANES; at + LANES > blocks.x0; at -= LANES) {
            wfloat least = wf(1);
            UNROLL for (int up = 0; up < size; up++) {
                UNROLL for (int left = 0; left < size; left++) {
                    least = wf_min(least, wf_load(stored - (size_t)MIN(up, row) * stride + at - left));
                }
            }
            wf_store(stored + at, least);
        }
    }
}

void WIDE(spread_seeds)(const Painter *painter, Rect blocks, int size) {
    Rect strip = nodes_under(painter->strip, 0), own = rect_overlap(blocks, strip);
    if (size == 2)
        spread(painter, own, 2);
    else if (size == 3)
        spread(painter, own, 3);
    else if (size == MAX_SEED_SIZE)
        spread(painter, own, MAX_SEED_SIZE);
    for (int row = blocks.y0; row < blocks.y1 && size > 0 && blocks.x0 < strip.x0; row++)
        wf_store(painter->farthest + (size_t)row * painter->farthest_stride + strip.x0 - LANES, wf(1));
}
