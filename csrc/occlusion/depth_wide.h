// Projects points and boxes, and reads the masked depth buffer. A vector holds the subtiles of LANES rows of
// a tile's pixels, or a word for each of those rows.
#pragma once

#include "base/reduce_wide.h"
#include "occlusion/occlusion.h"

// Rounded only once, so that a scene far from the origin loses nothing. Compilers vectorize this loop better
// than they do a vector of LANES doubles.
INLINE wfloat apply_row(Vec4 row, const wfloat position[3]) {
    float in[3][LANES], out[LANES];
    memcpy(in, position, sizeof in);
    for (int lane = 0; lane < LANES; lane++)
        out[lane] = (float)(row.x * in[0][lane] + row.y * in[1][lane] + row.z * in[2][lane] + row.w);
    return wf_load(out);
}

// Boxes before the divide: x, y, z and w of their middles, then of the step from there along each axis.
typedef struct {
    wfloat parts[4][4];
} ClipBoxes;

// Where boxes may show. One that reaches behind the eye, or is not finite, is endless and infinitely near.
typedef struct {
    wint x0, y0, x1, y1; // pixels, as in a Rect
    wfloat nearest, farthest;
} Footprints;

INLINE Rect footprint_rect(const Footprints *footprints, int lane) {
    return (Rect){footprints->x0[lane], footprints->y0[lane], footprints->x1[lane], footprints->y1[lane]};
}

// The first pixel that something from `start` on may touch, and the first past `end` that it cannot.
INLINE wint first_pixel(wfloat start, int low, int high) {
    return wf_truncate(wf_clamp(start - MARGIN, wf((float)low), wf((float)high)));
}

INLINE wint end_pixel(wfloat end, int low, int high) {
    return wf_truncate(wf_clamp(end + (1 + MARGIN), wf((float)low), wf((float)high)));
}

INLINE Footprints footprints_of(const ClipBoxes *boxes, Rect within) {
    wfloat low[3], high[3], zero_if_finite = wf(0);
    UNROLL for (int k = 0; k < 3; k++) {
        low[k] = wf(INFINITY), high[k] = wf(-INFINITY);
    }
    wmask is_ahead = mask_from_bits(ALL_LANES);
    UNROLL for (int corner = 0; corner < 8; corner++) {
        wfloat clip[4];
        UNROLL for (int k = 0; k < 4; k++) {
            clip[k] = boxes->parts[0][k];
            UNROLL for (int axis = 0; axis < 3; axis++) {
                clip[k] = corner >> axis & 1 ? clip[k] + boxes->parts[axis + 1][k]
                                             : clip[k] - boxes->parts[axis + 1][k];
            }
        }
        wmask has_place = wf_lt(wf(0), clip[3]);
        wfloat inverse_w = wf_select(has_place, 1 / clip[3], wf(NAN));
        is_ahead &= has_place;
        zero_if_finite += (clip[0] + clip[1] + clip[2] + clip[3]) * 0;
        UNROLL for (int k = 0; k < 3; k++) {
            low[k] = wf_min(clip[k] * inverse_w, low[k]), high[k] = wf_max(clip[k] * inverse_w, high[k]);
        }
    }
    is_ahead &= wf_eq(zero_if_finite, wf(0));
    wfloat endless = wf(INFINITY);
    return (Footprints){first_pixel(wf_select(is_ahead, low[0], -endless), within.x0, within.x1),
                        first_pixel(wf_select(is_ahead, low[1], -endless), within.y0, within.y1),
                        end_pixel(wf_select(is_ahead, high[0], endless), within.x0, within.x1),
                        end_pixel(wf_select(is_ahead, high[1], endless), within.y0, within.y1),
                        wf_select(is_ahead, high[2] * (1 + DEPTH_SLACK), endless),
                        low[2]};
}

// The tile at a pixel, moved on so that its first subtiles are those of row `y`, a multiple of LANES.
INLINE DepthTile *tile_at(const Occlusion *occlusion, int x, int y) {
    unsigned column = (unsigned)x, row = (unsigned)y, across = (unsigned)occlusion->width / TILE_WIDTH;
    DepthTile *tile = occlusion->tiles + (row / TILE_HEIGHT * across + column / TILE_WIDTH);
    return (DepthTile *)((float *)tile + row % TILE_HEIGHT);
}

// The subtiles of pixels, as indices into the buffer's words that start from `far`.
INLINE wint subtile_index(const Occlusion *occlusion, wint x, wint y) {
    wuint column = (wuint)x, row = (wuint)y;
    wuint tile = row / TILE_HEIGHT * ((unsigned)occlusion->width / TILE_WIDTH) + column / TILE_WIDTH;
    wuint subtile = row / SUBTILE_HEIGHT % 4 * 4 + column / SUBTILE_WIDTH % 4;
    return (wint)(tile * (unsigned)(sizeof(DepthTile) / sizeof(float)) + subtile);
}

// The place of a pixel's bit in its subtile's mask.
INLINE wint pixel_bit(wint x, wint y) {
    return (wint)((wuint)y % SUBTILE_HEIGHT * SUBTILE_WIDTH + (wuint)x % SUBTILE_WIDTH);
}

// Counts from a pixel, which is not negative, to its tile or subtile.
INLINE wint cell_of(wint pixel, unsigned cell_size) {
    return (wint)((wuint)pixel / cell_size);
}

INLINE wmask has_bit(wint words, wint place) {
    return wi_eq(words >> (place & 31) & 1, wi(1));
}

// The middle of each lane's subtile, in the vector at that pixel.
INLINE wfloat subtile_x(int x) {
    return wf_from_int((wi_lanes() & 3) * SUBTILE_WIDTH + (x + SUBTILE_WIDTH / 2));
}

INLINE wfloat subtile_y(int y) {
    return wf_from_int((wi_lanes() & ~3) + (y + SUBTILE_HEIGHT / 2));
}

// Four rows of four bytes become four subtiles, with a byte for each row.
INLINE wint rows_to_subtiles(wint rows) {
#define COLUMN(k) (k), (k) + 4, (k) + 8, (k) + 12
#define TURNED(k) COLUMN(k), COLUMN((k) + 1), COLUMN((k) + 2), COLUMN((k) + 3)
    uint8_t __attribute__((vector_size(LANES * 4))) bytes = (__typeof__(bytes))rows;
#if LANES == 4
    return (wint)__builtin_shufflevector(bytes, bytes, TURNED(0));
#elif LANES == 8
    return (wint)__builtin_shufflevector(bytes, bytes, TURNED(0), TURNED(16));
#else
    return (wint)__builtin_shufflevector(bytes, bytes, TURNED(0), TURNED(16), TURNED(32), TURNED(48));
#endif
}

// Planes around a shape's picture. All of it has x * column + y * row + z * depth + w >= 0, and z is never
// positive.
#define MAX_HULL_PLANES 18
typedef struct {
    int count;
    struct {
        float x, y, z, w;
    } planes[MAX_HULL_PLANES];
} Hull;

// The lanes whose rectangle, with that middle and size, may hold some of the hull at `depth` or nearer.
INLINE unsigned meets_hull(const Hull *hull, wfloat x, wfloat y, float width, float height, wfloat depth) {
    wfloat least = wf(0);
    for (int k = 0; k < hull->count; k++) {
        float a = hull->planes[k].x, b = hull->planes[k].y;
        float reach = fabsf(a) * (width / 2 + MARGIN) + fabsf(b) * (height / 2 + MARGIN);
        least = wf_min(a * x + b * y + hull->planes[k].z * depth + (hull->planes[k].w + reach), least);
    }
    return mask_bits(wf_le(wf(0), least));
}

INLINE bool subtile_shows_hull(const DepthTile *tile, int lane, float x, float y, uint32_t pixels,
                               const Hull *hull) {
    unsigned shows = 0;
    UNROLL for (int first = 0; first < 32; first += LANES) {
        wint bit = wi_lanes() + first;
        wfloat depth = wf(tile->far[lane]);
        UNROLL for (int k = 0; k < LAYERS; k++) {
            depth = wf_select(mask_from_bits(tile->layers[k].mask[lane] >> first),
                              wf_max(depth, wf(tile->layers[k].depth[lane])), depth);
        }
        wfloat xs = wf_from_int(bit % SUBTILE_WIDTH) + (x - (SUBTILE_WIDTH - 1) / 2.0f);
        wfloat ys = wf_from_int(bit / SUBTILE_WIDTH) + (y - (SUBTILE_HEIGHT - 1) / 2.0f);
        shows |= pixels >> first & meets_hull(hull, xs, ys, 1, 1, depth);
    }
    return shows;
}

// Whether all of a shape is hidden, given its pixels, its nearest depth, and its hull or NULL.
INLINE bool is_hidden(const Occlusion *occlusion, Rect pixels, float nearest, const Hull *hull) {
    for (int y = pixels.y0 & -LANES; y < pixels.y1; y += LANES) {
        wmask is_row = wi_lt(wi(pixels.y0 - y - 1), wi_lanes()) & wi_lt(wi_lanes(), wi(pixels.y1 - y));
        const DepthTile *tile = tile_at(occlusion, pixels.x0, y);
        for (int x = pixels.x0 & -TILE_WIDTH; x < pixels.x1; x += TILE_WIDTH, tile++) {
            wmask is_farther = wf_le(wf_load(tile->far), wf(nearest));
            if (!mask_bits(is_farther))
                continue;
            uint32_t columns =
                UINT32_MAX << MAX(pixels.x0 - x, 0) & UINT32_MAX >> MAX(x + TILE_WIDTH - pixels.x1, 0);
            wint open = rows_to_subtiles(wi_select(is_row, wi((int32_t)columns), wi(0)));
            UNROLL for (int k = 0; k < LAYERS; k++) {
                open = wi_select(wf_lt(wf(nearest), wf_load(tile->layers[k].depth)),
                                 open & ~wi_load(tile->layers[k].mask), open);
            }
            unsigned lanes = mask_bits(is_farther & mask_not(wi_eq(open, wi(0))));
            if (!lanes)
                continue;
            if (!hull)
                return false;
            wfloat xs = subtile_x(x), ys = subtile_y(y);
            lanes &= meets_hull(hull, xs, ys, SUBTILE_WIDTH, SUBTILE_HEIGHT, wf_load(tile->far));
            for (; lanes; lanes &= lanes - 1) {
                int lane = __builtin_ctz(lanes);
                if (subtile_shows_hull(tile, lane, xs[lane], ys[lane], (uint32_t)open[lane], hull))
                    return false;
            }
        }
    }
    return true;
}
