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
INLINE wint position_of(wfloat coordinate, wfloat side) {
    return wf_round(wf_fma(coordinate, side, wf(0.5f * FRACTION_ONE)));
}

INLINE wint middle_of_texel(wint position, wfloat side) {
    return wi_min((position + FRACTION_ONE / 2) & -FRACTION_ONE, wf_round(side));
}

// The lanes in `nearest` move to the middle of their texel.
INLINE void locate(Level level, int pitch, wfloat u, wfloat v, unsigned nearest, Footprint *at) {
    wint x = position_of(u, level.width), y = position_of(v, level.height);
    if (nearest) {
        x = wi_select(mask_from_bits(nearest), middle_of_texel(x, level.width), x);
        y = wi_select(mask_from_bits(nearest), middle_of_texel(y, level.height), y);
    }
    wi_store(at->top_left, level.corner + (y >> FRACTION_BITS) * pitch + (x >> FRACTION_BITS));
    at->across = x & (FRACTION_ONE - 1);
    at->down = y & (FRACTION_ONE - 1);
}

// Where a vector of lookups reads, but for its coordinates.
typedef struct {
    Level finer, coarser;
    wint coarser_share;
    bool needs_coarser;
    unsigned nearest; // a bit for each lane that does not interpolate
} Levels;

// Levels are rounded down to this, so that a texture drawn at its own size needs only level 0.
#define LEAST_LEVEL_STEPS 16

INLINE Levels choose_levels(const Texture *texture, wfloat level) {
    wint steps = wf_round(wf_clamp(level, wf(0), wf((float)texture->level_count - 1)) * FRACTION_ONE);
    steps &= -LEAST_LEVEL_STEPS;
    Levels levels = {.coarser_share = steps & (FRACTION_ONE - 1)};
    if (texture->is_blocky || texture->filter == FILTER_NEAREST) {
        unsigned shrunk = mask_bits(wf_le(wf((float)LEAST_LEVEL_STEPS / FRACTION_ONE), level));
        levels.nearest = texture->is_blocky ? ALL_LANES & ~shrunk : shrunk;
    }
    levels.needs_coarser = mask_bits(wi_lt(wi(0), levels.coarser_share));
    wint finer = steps >> FRACTION_BITS;
    if (mask_bits(wi_eq(finer, wi(finer[0]))) == ALL_LANES) {
        levels.finer = same_level(texture, finer[0]);
        levels.coarser = same_level(texture, finer[0] + 1);
    } else {
        levels.finer = mixed_levels(texture, finer);
        levels.coarser = mixed_levels(texture, finer + 1);
    }
    return levels;
}

typedef struct {
    Footprint finer, coarser;
    wint coarser_share;
    bool needs_coarser;
} Lookup;

INLINE void plan_lookup(const Texture *texture, const Levels *levels, wfloat u, wfloat v, Lookup *lookup) {
    const int pitch = texture->pitch;
    wfloat s = wrap_coordinate(texture->wrap[0], u), t = wrap_coordinate(texture->wrap[1], v);
    locate(levels->finer, pitch, s, t, levels->nearest, &lookup->finer);
    lookup->needs_coarser = levels->needs_coarser;
    if (levels->needs_coarser) {
        locate(levels->coarser, pitch, s, t, 0, &lookup->coarser);
        lookup->coarser_share = levels->coarser_share;
    }
}

INLINE Texels run_lookup(TexelKind kind, const uint32_t *texels, size_t pitch, const Lookup *lookup) {
    Texels finer = texels_bilinear(kind, texels, pitch, &lookup->finer);
    if (!lookup->needs_coarser)
        return finer;
    return texels_lerp(kind, finer, texels_bilinear(kind, texels, pitch, &lookup->coarser),
                       lookup->coarser_share);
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

// Calls function(kind, arguments...) with a constant for the texture's kind.
#define WITH_KIND(texture, function, ...)                                                                    \
    ((texture)->kind == TEXEL_FIXED   ? function(TEXEL_FIXED, __VA_ARGS__)                                   \
     : (texture)->kind == TEXEL_FLOAT ? function(TEXEL_FLOAT, __VA_ARGS__)                                   \
                                      : function(TEXEL_GRAY, __VA_ARGS__))

// The addresses are all known by now, so the reads of many vectors can miss the cache at once.
INLINE void run_lookups(TexelKind kind, const Texture *texture, const Lookup *lookups, float *const rows[4],
                        int count) {
    const uint32_t *texels = texture->texels;
    const size_t pitch = (size_t)texture->pitch;
    const bool is_opaque = texture->is_opaque;
    for (int i = 0; i < count; i += LANES) {
        wfloat rgba[4];
        texels_to_color(kind, is_opaque, run_lookup(kind, texels, pitch, lookups++), rgba);
        store_color(rows, i, rgba);
    }
}

static void sample_nearest(const Texture *texture, const float *u, const float *v, float *const rgba[4],
                           int count) {
    for (int i = 0; i < count; i += LANES) {
        wfloat color[4];
        pixels_gather(texture->image, nearest_pixel(texture, wf_load(u + i), wf_load(v + i)), color);
        if (texture->ignores_alpha)
            color[3] = wf(1);
        store_color(rgba, i, color);
    }
}

void WIDE(texture_sample_level)(const Texture *restrict texture, const float *u, const float *v,
                                const float *level, float *const rgba[4], int count) {
    if (texture_is_nearest(texture)) {
        sample_nearest(texture, u, v, rgba, count);
        return;
    }
    Lookup lookups[MAX_LOOKUPS / LANES];
    for (int i = 0; i < count; i += LANES) {
        Levels levels = choose_levels(texture, wf_load(level + i));
        plan_lookup(texture, &levels, wf_load(u + i), wf_load(v + i), &lookups[i / LANES]);
    }
    WITH_KIND(texture, run_lookups, texture, lookups, rgba, count);
}

// Within 0.008: the float's bits as a number, and a parabola for the bulge between powers of two.
INLINE wfloat rough_log2(wfloat value) {
    wfloat straight = wf_fma(wf_from_int((wint)value), wf(0x1p-23f), wf(-127));
    wfloat part = straight - wf_floor(straight);
    return wf_fma(part, wf_fma(part, wf(-0.3466f), wf(0.3466f)), straight);
}

// The steps from a pixel to the next in x and in y, in texels.
typedef struct {
    wfloat u[2], v[2];
} PixelSteps;

INLINE PixelSteps load_steps(const float *const slopes[4], int i, float width, float height) {
    return (PixelSteps){{wf_load(slopes[0] + i) * width, wf_load(slopes[2] + i) * width},
                        {wf_load(slopes[1] + i) * height, wf_load(slopes[3] + i) * height}};
}

// The level at which a texel has this length.
INLINE wfloat level_of(wfloat length_squared) {
    return 0.5f * rough_log2(length_squared);
}

// A pixel covers an ellipse of texels, whose axes are the eigenvectors of its steps' covariance.
typedef struct {
    wfloat length_squared, width_squared;
    wfloat along_u, along_v; // the way of its length, at any scale
} Ellipse;

INLINE Ellipse ellipse_of(PixelSteps steps) {
    wfloat uu = wf_fma(steps.u[0], steps.u[0], steps.u[1] * steps.u[1]);
    wfloat vv = wf_fma(steps.v[0], steps.v[0], steps.v[1] * steps.v[1]);
    wfloat uv = wf_fma(steps.u[0], steps.v[0], steps.u[1] * steps.v[1]);
    wfloat mean = 0.5f * (uu + vv), lean = 0.5f * (uu - vv);
    wfloat spread = wf_sqrt(wf_fma(lean, lean, uv * uv)), major = spread + wf_abs(lean);
    wmask leans_to_u = wf_lt(wf(0), lean);
    return (Ellipse){mean + spread, mean - spread, wf_select(leans_to_u, major, uv),
                     wf_select(leans_to_u, uv, major)};
}

// Whether its length, in widths or in texels, rounds to more than 1.
INLINE wmask is_long(const Ellipse *ellipse) {
    return wf_le(1.5f * 1.5f * wf_max(ellipse->width_squared, wf(1)), ellipse->length_squared);
}

#define MAX_PROBES 16

// An anisotropic lookup is the mean of a row of trilinear probes, each about as wide as the ellipse.
typedef struct {
    wfloat count, level;
    wfloat step_u, step_v; // from one probe to the next, in texels
} Probes;

INLINE Probes spread_probes(const Ellipse *ellipse) {
    wmask has_steps = is_long(ellipse);
    wfloat ratio = wf_sqrt(ellipse->length_squared / wf_max(ellipse->width_squared, wf(1)));
    wfloat count = wf_select(has_steps, wf_clamp(wf_floor(ratio + 0.5f), wf(2), wf(MAX_PROBES)), wf(1));
    wfloat step_squared = ellipse->length_squared / (count * count);
    wfloat u = ellipse->along_u, v = ellipse->along_v, scale = wf_sqrt(step_squared / wf_fma(u, u, v * v));
    return (Probes){count, level_of(wf_max(ellipse->width_squared, step_squared)),
                    wf_select(has_steps, u * scale, wf(0)), wf_select(has_steps, v * scale, wf(0))};
}

INLINE Texels mean_of_probes(TexelKind kind, const Texture *texture, const Probes *probes, wfloat u,
                             wfloat v) {
    Levels levels = choose_levels(texture, probes->level);
    levels.nearest &= mask_bits(wf_eq(probes->count, wf(1)));
    wfloat step_u = probes->step_u * (1 / (float)texture->image->width);
    wfloat step_v = probes->step_v * (1 / (float)texture->image->height);
    wfloat place = 0.5f - 0.5f * probes->count;
    Lookup lookups[MAX_PROBES];
    int most = 0;
    do {
        plan_lookup(texture, &levels, wf_fma(place, step_u, u), wf_fma(place, step_v, v), &lookups[most++]);
        place += 1;
    } while (mask_bits(wf_lt(wf((float)most), probes->count)));

    Texels mean = run_lookup(kind, texture->texels, (size_t)texture->pitch, &lookups[0]);
    for (int k = 1; k < most; k++) {
        wint share = wi_select(wf_lt(wf((float)k), probes->count), wi(FRACTION_ONE / (k + 1)), wi(0));
        mean = texels_lerp(kind, mean, run_lookup(kind, texture->texels, (size_t)texture->pitch, &lookups[k]),
                           share);
    }
    return mean;
}

INLINE void run_probes(TexelKind kind, const Texture *restrict texture, const float *u, const float *v,
                       const Ellipse *ellipses, float *const rows[4], int count) {
    Probes probes[MAX_LOOKUPS / LANES];
    for (int i = 0; i < count; i += LANES)
        probes[i / LANES] = spread_probes(&ellipses[i / LANES]);
    for (int i = 0; i < count; i += LANES) {
        wfloat rgba[4];
        Texels mean = mean_of_probes(kind, texture, &probes[i / LANES], wf_load(u + i), wf_load(v + i));
        texels_to_color(kind, texture->is_opaque, mean, rgba);
        store_color(rows, i, rgba);
    }
}

void WIDE(texture_sample)(const Texture *restrict texture, const float *u, const float *v,
                          const float *const slopes[4], float *const rgba[4], int count) {
    if (texture_is_nearest(texture)) {
        sample_nearest(texture, u, v, rgba, count);
        return;
    }
    _Alignas(ALIGNMENT) float level[MAX_LOOKUPS];
    Ellipse ellipses[MAX_LOOKUPS / LANES];
    unsigned long_lanes = 0;
    const float width = (float)texture->image->width, height = (float)texture->image->height;
    for (int i = 0; i < count; i += LANES) {
        PixelSteps steps = load_steps(slopes, i, width, height);
        if (texture->filter == FILTER_ANISOTROPIC) {
            const Ellipse ellipse = ellipses[i / LANES] = ellipse_of(steps);
            long_lanes |= mask_bits(is_long(&ellipse));
            wf_store(level + i, level_of(ellipse.length_squared));
        } else {
            wf_store(level + i, level_of(wf_max(wf_fma(steps.u[0], steps.u[0], steps.v[0] * steps.v[0]),
                                                wf_fma(steps.u[1], steps.u[1], steps.v[1] * steps.v[1]))));
        }
    }
    if (long_lanes)
        WITH_KIND(texture, run_probes, texture, u, v, ellipses, rgba, count);
    else
        WIDE(texture_sample_level)(texture, u, v, level, rgba, count);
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
        if (texture_is_nearest(texture)) {
            wint stored = wi_gather(texture->image->pixels, nearest_pixel(texture, s, t));
            wf_store(share + i, passes(own, (wfloat)stored));
            continue;
        }
        Footprint at;
        locate(same_level(texture, 0), texture->pitch, wrap_coordinate(texture->wrap[0], s),
               wrap_coordinate(texture->wrap[1], t), 0, &at);
        Texels top = compare_row(texture->texels, &at, own);
        Texels bottom = compare_row(texture->texels + texture->pitch, &at, own);
        wf_store(share + i, texels_lerp(TEXEL_GRAY, top, bottom, at.down).words[0]);
    }
}
