// A vector of triangles on the screen, and the facts about them that every stage must agree on to the bit.
// Nothing here fuses a multiply and an add, so all instruction sets agree too.
#pragma once

#include "raster/bins_wide.h"

typedef struct {
    wint x, y; // in subpixels
    wfloat z, inverse_w;
} WidePoint;

INLINE WidePoint spread_point(ScreenPoint point) {
    return (WidePoint){wi(point.x), wi(point.y), wf(point.z), wf(point.inverse_w)};
}

// A float position this far inside the guard band is surely inside it in doubles too.
#define GUARD_MARGIN (1024 * SUBPIXELS)

// From the values of a view's rows. Returns the lanes that are before the eye and inside the guard band.
INLINE wmask snap_point(const wfloat clip[4], WidePoint *point) {
    const float middle = (GUARD_LOW + GUARD_HIGH) / 2.0f, reach = GUARD_HIGH - GUARD_MARGIN - middle;
    wfloat inverse_w = 1 / clip[ROW_W], x = clip[ROW_X] * inverse_w, y = clip[ROW_Y] * inverse_w;
    wmask fits =
        wf_lt(wf(0), inverse_w) & wf_lt(wf_abs(x - middle), wf(reach)) & wf_lt(wf_abs(y - middle), wf(reach));
    *point = (WidePoint){wi_select(fits, wf_round(x), wi(0)), wi_select(fits, wf_round(y), wi(0)),
                         wf_clamp(clip[ROW_Z] * inverse_w, wf(0), wf(1)), inverse_w};
    return fits;
}

typedef struct {
    WidePoint corners[3];
    wint style, instance, primitive, source;
} WideRecord;

INLINE WidePoint load_record_corner(const Arena *arena, const uint32_t *slots, int corner) {
    wfloat words[4];
    wf_gather4(&arena->slots->record.corners[corner], slots, ARENA_SLOT_WORDS, words);
    return (WidePoint){(wint)words[0], (wint)words[1], words[2], words[3]};
}

INLINE WideRecord load_records(const Arena *arena, const uint32_t *slots) {
    wfloat words[4];
    wf_gather4(&arena->slots->record.style, slots, ARENA_SLOT_WORDS, words);
    return (WideRecord){{load_record_corner(arena, slots, 0), load_record_corner(arena, slots, 1),
                         load_record_corner(arena, slots, 2)},
                        (wint)words[0],
                        (wint)words[1],
                        (wint)words[2],
                        (wint)words[3]};
}

// a * b + c * d, modulo 2^32.
INLINE wint wrapped_products(wint a, wint b, wint c, wint d) {
    return (wint)((wuint)a * (wuint)b + (wuint)c * (wuint)d);
}

INLINE wfloat rounded_products(wint a, wint b, wint c, wint d) {
    return wf_from_int(a) * wf_from_int(b) + wf_from_int(c) * wf_from_int(d);
}

// Twice the area, positive if the corners run clockwise. Its sign is exact: where floats could get it wrong,
// it is small enough for wrapping integers to get it right.
INLINE wfloat triangle_area(const WidePoint p[3]) {
    wint x1 = p[1].x - p[0].x, y1 = p[0].y - p[1].y, x2 = p[2].x - p[0].x, y2 = p[2].y - p[0].y;
    wfloat estimate = rounded_products(x1, y2, x2, y1);
    return wf_select(wf_lt(wf_abs(estimate), wf(0x1p30f)), wf_from_int(wrapped_products(x1, y2, x2, y1)),
                     estimate);
}

// The pixels of `rect` with a row and a column of samples inside the triangle's bounds. In every pattern, the
// columns are evenly spaced, and so are the rows.
INLINE WideBox triangle_box(const WidePoint p[3], int samples, Rect rect, wmask *is_empty) {
    int sample_bits = __builtin_ctz((unsigned)samples), shift = SUBPIXEL_BITS - sample_bits;
    int half = 1 << (shift - 1);
    wint x0 = (wi_min(wi_min(p[0].x, p[1].x), p[2].x) + (half - 1)) >> shift;
    wint y0 = (wi_min(wi_min(p[0].y, p[1].y), p[2].y) + (half - 1)) >> shift;
    wint x1 = (wi_max(wi_max(p[0].x, p[1].x), p[2].x) - half) >> shift;
    wint y1 = (wi_max(wi_max(p[0].y, p[1].y), p[2].y) - half) >> shift;
    x0 = wi_max(x0, wi(rect.x0 * samples)), x1 = wi_min(x1, wi(rect.x1 * samples - 1));
    y0 = wi_max(y0, wi(rect.y0 * samples)), y1 = wi_min(y1, wi(rect.y1 * samples - 1));
    *is_empty = wi_lt((x1 - x0) | (y1 - y0), wi(0));
    return (WideBox){x0 >> sample_bits, y0 >> sample_bits, x1 >> sample_bits, y1 >> sample_bits};
}

// A point is on the inner side if a * (x - x0) + b * (y - y0) + bias >= 0, from the edge's first corner.
typedef struct {
    wint a, b, bias;
} WideEdge;

// The bias is the top-left rule: only a left edge or a level top edge owns the points on it.
INLINE WideEdge triangle_edge(const WidePoint p[3], int k, wfloat area) {
    wint flip = (wint)area >> 31;
    wint a = ((p[k].y - p[(k + 1) % 3].y) ^ flip) - flip, b = ((p[(k + 1) % 3].x - p[k].x) ^ flip) - flip;
    return (WideEdge){a, b, (a + a - (-b >> 31) - 1) >> 31};
}

// Depth is z + dx * (column - x) + dy * (row - y) at a pixel's center.
typedef struct {
    wfloat x, y, z, dx, dy;
} WideDepthPlane;

// Starts from the farthest corner, where reversed depth is smallest and so most precise.
INLINE WideDepthPlane triangle_depth_plane(const WidePoint p[3], wfloat area) {
    WidePoint farthest = p[0];
    UNROLL for (int k = 1; k < 3; k++) {
        wmask farther = wf_lt(p[k].z, farthest.z);
        farthest.x = wi_select(farther, p[k].x, farthest.x);
        farthest.y = wi_select(farther, p[k].y, farthest.y);
        farthest.z = wf_select(farther, p[k].z, farthest.z);
    }
    wfloat x1 = wf_from_int(p[1].x - p[0].x), y1 = wf_from_int(p[1].y - p[0].y), z1 = p[1].z - p[0].z;
    wfloat x2 = wf_from_int(p[2].x - p[0].x), y2 = wf_from_int(p[2].y - p[0].y), z2 = p[2].z - p[0].z;
    wfloat scale = (float)SUBPIXELS / area;
    return (WideDepthPlane){wf_from_int(farthest.x - SUBPIXELS / 2) * (1.0f / SUBPIXELS),
                            wf_from_int(farthest.y - SUBPIXELS / 2) * (1.0f / SUBPIXELS), farthest.z,
                            (z1 * y2 - z2 * y1) * scale, (z2 * x1 - z1 * x2) * scale};
}

INLINE wfloat nearest_depth(const WidePoint p[3]) {
    return wf_max(wf_max(p[0].z, p[1].z), p[2].z);
}

INLINE wfloat biased_depth(WideDepthPlane plane, const Style *style) {
    return plane.z - (style->depth_bias + style->slope_bias * wf_max(wf_abs(plane.dx), wf_abs(plane.dy)));
}

// Never falls as the true value rises, so its values at a block's corners bound those within.
INLINE wfloat depth_at(WideDepthPlane plane, wfloat column, wfloat row) {
    return plane.z + plane.dy * (row - plane.y) + plane.dx * (column - plane.x);
}

// From a pixel's center to one of its samples.
INLINE wfloat depth_to_sample(WideDepthPlane plane, SamplePosition sample) {
    return plane.dx * ((float)(sample.x - 8) / 16) + plane.dy * ((float)(sample.y - 8) / 16);
}
