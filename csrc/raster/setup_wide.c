// Finds the edges, depth planes and bounds of records within a tile, a vector of them at a time.
#include "raster/cover_wide.h"

// An edge value that starts farther out than this keeps its sign across the tile.
#define EDGE_LIMIT 0x3F800000

// Splitting a and b keeps each product in range, and the high part is right whenever the value itself fits.
// Returns the lanes in which the edge rejects the whole box.
INLINE wmask set_up_edge(Setup *setup, int at, Rect tile, const WidePoint p[3], int k, wfloat area,
                         WideBox box, int samples) {
    WideEdge edge = triangle_edge(p, k, area);
    wint x = tile.x0 * SUBPIXELS - p[k].x, y = tile.y0 * SUBPIXELS - p[k].y;
    wint a_high = (edge.a + SUBPIXELS / 2) >> SUBPIXEL_BITS;
    wint b_high = (edge.b + SUBPIXELS / 2) >> SUBPIXEL_BITS;
    wint low = (edge.a - a_high * SUBPIXELS) * x + (edge.b - b_high * SUBPIXELS) * y + edge.bias;
    wint whole = (wint)((wuint)wrapped_products(a_high, x, b_high, y) + (wuint)(low >> SUBPIXEL_BITS));
    wfloat estimate = rounded_products(edge.a, x, edge.b, y) * (1.0f / SUBPIXELS);
    whole = wi_select(wf_lt(wf_abs(estimate), wf(EDGE_LIMIT)), whole, ((wint)estimate >> 31) ^ EDGE_LIMIT);
    wint sixteenths = (low & (SUBPIXELS - 1)) >> 4, offsets[MAX_SAMPLES], greatest = wi(INT32_MIN);
    UNROLL for (int s = 0; s < samples; s++) {
        SamplePosition sample = sample_positions(samples)[s];
        offsets[s] = (sixteenths + edge.a * (int)sample.x + edge.b * (int)sample.y) >> 4;
        if (s > 0)
            wi_store(setup->edge_to_sample[s][k] + at, offsets[s] - offsets[0]);
        greatest = wi_max(greatest, offsets[s]);
    }
    wi_store(setup->origin[k] + at, whole + offsets[0]);
    wi_store(setup->a[k] + at, edge.a);
    wi_store(setup->b[k] + at, edge.b);
    greatest += whole;
    wi_store(setup->greatest[k] + at,
             greatest + (wi_max(edge.a, wi(0)) + wi_max(edge.b, wi(0))) * (BLOCK_SIZE - 1));
    greatest += edge.a * wi_select(wi_lt(edge.a, wi(0)), box.x0, box.x1) +
                edge.b * wi_select(wi_lt(edge.b, wi(0)), box.y0, box.y1);
    return wi_lt(greatest, wi(0));
}

INLINE void set_up_depth(Setup *setup, int at, Rect tile, WideDepthPlane plane, int samples) {
    wf_store(setup->x + at, plane.x - (float)tile.x0);
    wf_store(setup->y + at, plane.y - (float)tile.y0);
    wf_store(setup->z + at, plane.z);
    wf_store(setup->dx + at, plane.dx);
    wf_store(setup->dy + at, plane.dy);
    UNROLL for (int s = 0; s < samples && samples > 1; s++) {
        wf_store(setup->depth_to_sample[s] + at, depth_to_sample(plane, sample_positions(samples)[s]));
    }
}

INLINE void set_up(const Canvas *canvas, Rect drawn, const uint32_t *records, int count, Setup *setup,
                   int samples) {
    const Rect tile = canvas->tile.rect;
    for (int at = 0; at < count; at += LANES) {
        WideRecord record = load_records(canvas->arena, records + at);
        wi_store(setup->style + at, record.style);
        wfloat area = triangle_area(record.corners);
        WideDepthPlane plane = triangle_depth_plane(record.corners, area);
        set_up_depth(setup, at, tile, plane, samples);
        if (samples > 1)
            wf_store(setup->depth_range + at, nearest_depth(record.corners) - plane.z);
        wmask misses;
        WideBox box = triangle_box(record.corners, samples, drawn, &misses);
        const int last = TILE_SIZE - 1;
        box = (WideBox){box.x0 & last, box.y0 & last, box.x1 & last, box.y1 & last};
        UNROLL for (int k = 0; k < 3; k++) {
            misses |= set_up_edge(setup, at, tile, record.corners, k, area, box, samples);
        }
        box = (WideBox){box.x0 >> 2, box.y0 >> 2, box.x1 >> 2, box.y1 >> 2};
        wi_store(setup->first_visit + at, VISIT(box.x0, box.y0) | (wi_lanes() + at) << VISIT_PLACE_SHIFT);
        wi_store(setup->across + at, wi_select(misses, wi(0), box.x1 - box.x0 + 1));
        wi_store(setup->down + at, box.y1 - box.y0 + 1);
    }
}

void WIDE(set_up_records)(const Canvas *canvas, Rect drawn, const uint32_t *records, int count,
                          Setup *setup) {
    WITH_SAMPLES(canvas->tile.samples, set_up, canvas, drawn, records, count, setup);
}
