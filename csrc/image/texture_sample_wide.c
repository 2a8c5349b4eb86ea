// Texture lookups.
#include "image/texels_wide.h"

// Brings any float, NaN too, to 0..1.
INLINE wfloat wrap_coordinate(Wrap wrap, wfloat value) {
    if (wrap == WRAP_REPEAT)
        return wf_max(value - wf_floor(value), wf(0));
    if (wrap == WRAP_MIRROR)
        value = wf_abs(value - 2 * wf_floor(0.5f * value + 0.5f));
    return wf_clamp(value, wf(0), wf(1));
}

INLINE wint nearest_texel(Wrap wrap, wfloat value, int side) {
    return wi_min(wf_truncate(wrap_coordinate(wrap, value) * (float)side), wi(side - 1));
}

INLINE wint nearest_pixel(const Texture *texture, wfloat u, wfloat v) {
    const Image *image = texture->image;
    return nearest_texel(texture->wrap[1], v, image->height) * image->width +
           nearest_texel(texture->wrap[0], u, image->width);
}

// The level of each lane.
typedef struct {
    wfloat width, height;
    wint corner;
} Level;

INLINE Level same_level(const Texture *texture, int level) {
    return (Level){wf(texture->widths[level]), wf(texture->heights[level]), wi(texture->corners[level])};
}

INLINE wfloat by_level(const void *table, wint level) {
    return wf_select(wi_lt(level, wi(8)), wf_lookup8(table, level),
                     wf_lookup8((const float *)table + 8, level));
}

INLINE Level mixed_levels(const Texture *texture, wint level) {
    return (Level){by_level(texture->widths, level), by_level(texture->heights, level),
                   (wint)by_level(texture->corners, level)};
}

// Positions count from the middle of the border, which is half a texel before coordinate 0.
INLINE void locate(Level level, int pitch, wfloat u, wfloat v, Footprint *at) {
    wint x = wf_round(wf_fma(u, level.width, wf(0.5f * FRACTION_ONE)));
    wint y = wf_round(wf_fma(v, level.height, wf(0.5f * FRACTION_ONE)));
    wi_store(at->top_left, level.corner + (y >> FRACTION_BITS) * pitch + (x >> FRACTION_BITS));
    at->across = x & (FRACTION_ONE - 1);
    at->down = y & (FRACTION_ONE - 1);
}

typedef struct {
    Footprint finer, coarser;
    wint coarser_share;
} Lookup;

// Levels are rounded down to this, so that a texture drawn at its own size needs only level 0.
#define LEAST_LEVEL_STEPS 16

// Returns one bit for each vector, set if it needs its coarser level.
static uint64_t plan_lookups(const Texture *texture, const float *u, const float *v, const float *level,
                             Lookup *lookups, int count) {
    _Static_assert(MAX_LOOKUPS / LANES <= 64, "a bit for each vector");
    const Wrap wrap_u = texture->wrap[0], wrap_v = texture->wrap[1];
    const wfloat last_level = wf((float)texture->level_count - 1);
    const int pitch = texture->pitch;
    uint64_t blended = 0;
    for (int i = 0; i < count; i += LANES, lookups++) {
        wfloat s = wrap_coordinate(wrap_u, wf_load(u + i)), t = wrap_coordinate(wrap_v, wf_load(v + i));
        wint steps = wf_round(wf_clamp(wf_load(level + i), wf(0), last_level) * FRACTION_ONE);
        steps &= -LEAST_LEVEL_STEPS;
        if (!mask_bits(wi_lt(wi(0), steps))) {
            locate(same_level(texture, 0), pitch, s, t, &lookups->finer);
            continue;
        }
        wint finer = steps >> FRACTION_BITS;
        if (mask_bits(wi_eq(finer, wi(finer[0]))) == ALL_LANES) {
            locate(same_level(texture, finer[0]), pitch, s, t, &lookups->finer);
            locate(same_level(texture, finer[0] + 1), pitch, s, t, &lookups->coarser);
        } else {
            locate(mixed_levels(texture, finer), pitch, s, t, &lookups->finer);
            locate(mixed_levels(texture, finer + 1), pitch, s, t, &lookups->coarser);
        }
        lookups->coarser_share = steps & (FRACTION_ONE - 1);
        blended |= UINT64_C(1) << (i / LANES);
    }
    return blended;
}

INLINE void texels_to_color(TexelKind kind, bool is_opaque, Texels texels, wfloat rgba[4]) {
    UNROLL for (int k = 0; k < 4; k++) {
        wint pair = (wint)texels.words[k / 2];
        rgba[k] = kind == TEXEL_FIXED ? wf_from_int(k % 2 ? pair >> 16 : pair & 0xFFFF)
                                      : texels.words[kind == TEXEL_FLOAT ? k : 0];
    }
    if (kind == TEXEL_FIXED) {
        wfloat scale = is_opaque ? wf(1.0f / FIXED_ONE) : 1 / wf_max(rgba[3], wf(1));
        UNROLL for (int k = 0; k < 4; k++) {
            rgba[k] *= k < 3 ? scale : wf(1.0f / FIXED_ONE);
        }
    } else if (is_opaque) {
        rgba[3] = wf(1);
    } else {
        color_unpremultiply(rgba);
    }
}

INLINE void store_color(float *const rows[4], int i, const wfloat rgba[4]) {
    UNROLL for (int k = 0; k < 4; k++) {
        wf_store(rows[k] + i, rgba[k]);
    }
}

// The addresses are all known by now, so the reads of many vectors can miss the cache at once.
INLINE void run_lookups(TexelKind kind, const Texture *texture, const Lookup *lookups, uint64_t blended,
                        float *const rows[4], int count) {
    const uint32_t *texels = texture->texels;
    const size_t pitch = (size_t)texture->pitch;
    const bool is_opaque = texture->is_opaque;
    for (int i = 0; i < count; i += LANES, lookups++, blended >>= 1) {
        Texels filtered = texels_bilinear(kind, texels, pitch, &lookups->finer);
        if (blended & 1)
            filtered = texels_lerp(kind, filtered, texels_bilinear(kind, texels, pitch, &lookups->coarser),
                                   lookups->coarser_share);
        wfloat rgba[4];
        texels_to_color(kind, is_opaque, filtered, rgba);
        store_color(rows, i, rgba);
    }
}

void WIDE(texture_sample)(const Texture *texture, const float *u, const float *v, const float *level,
                          float *const rgba[4], int count) {
    if (texture->filter == FILTER_NEAREST) {
        for (int i = 0; i < count; i += LANES) {
            wfloat color[4];
            pixels_gather(texture->image, nearest_pixel(texture, wf_load(u + i), wf_load(v + i)), color);
            if (texture->ignores_alpha)
                color[3] = wf(1);
            store_color(rgba, i, color);
        }
        return;
    }
    Lookup lookups[MAX_LOOKUPS / LANES];
    uint64_t blended = plan_lookups(texture, u, v, level, lookups, count);
    if (texture->kind == TEXEL_FIXED)
        run_lookups(TEXEL_FIXED, texture, lookups, blended, rgba, count);
    else if (texture->kind == TEXEL_FLOAT)
        run_lookups(TEXEL_FLOAT, texture, lookups, blended, rgba, count);
    else
        run_lookups(TEXEL_GRAY, texture, lookups, blended, rgba, count);
}

// Within 0.008: the float's bits as a number, and a parabola for the bulge between powers of two.
INLINE wfloat rough_log2(wfloat value) {
    wfloat straight = wf_fma(wf_from_int((wint)value), wf(0x1p-23f), wf(-127));
    wfloat part = straight - wf_floor(straight);
    return wf_fma(part, wf_fma(part, wf(-0.3466f), wf(0.3466f)), straight);
}

void WIDE(texture_level)(const Texture *texture, const float *const slopes[4], float *level, int count) {
    const float *du_dx = slopes[0], *dv_dx = slopes[1], *du_dy = slopes[2], *dv_dy = slopes[3];
    const float width = (float)texture->image->width, height = (float)texture->image->height;
    for (int i = 0; i < count; i += LANES) {
        wfloat a = wf_load(du_dx + i) * width, b = wf_load(dv_dx + i) * height;
        wfloat c = wf_load(du_dy + i) * width, d = wf_load(dv_dy + i) * height;
        wf_store(level + i, 0.5f * rough_log2(wf_max(wf_fma(a, a, b * b), wf_fma(c, c, d * d))));
    }
}

INLINE wfloat passes(wfloat depth, wfloat stored) {
    return wf_select(wf_le(depth, stored), wf(1), wf(0));
}

INLINE Texels compare_row(const uint32_t *texels, const Footprint *at, wfloat depth) {
    wfloat stored[4];
    wf_gather4(texels, at->top_left, 1, stored);
    Texels left = {{passes(depth, stored[0])}}, right = {{passes(depth, stored[1])}};
    return texels_lerp(TEXEL_GRAY, left, right, at->across);
}

void WIDE(texture_compare)(const Texture *texture, const float *u, const float *v, const float *depth,
                           float *share, int count) {
    for (int i = 0; i < count; i += LANES) {
        wfloat s = wf_load(u + i), t = wf_load(v + i), own = wf_load(depth + i);
        if (texture->filter == FILTER_NEAREST) {
            wint stored = wi_gather(texture->image->pixels, nearest_pixel(texture, s, t));
            wf_store(share + i, passes(own, (wfloat)stored));
            continue;
        }
        Footprint at;
        locate(same_level(texture, 0), texture->pitch, wrap_coordinate(texture->wrap[0], s),
               wrap_coordinate(texture->wrap[1], t), &at);
        Texels top = compare_row(texture->texels, &at, own);
        Texels bottom = compare_row(texture->texels + texture->pitch, &at, own);
        wf_store(share + i, texels_lerp(TEXEL_GRAY, top, bottom, at.down).words[0]);
    }
}
