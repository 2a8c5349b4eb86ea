// Writes shaded fragments to their tile, in the order of drawing: discard, late depth, ids, then color.
#include "raster/canvas_wide.h"

enum { TINT = 4, MAX_CHANNELS = TINT + 3 };

// What a batch's patches are merged with, copied where stores to the tile cannot alias it.
typedef struct {
    Tile *tile;
    ImageFormat format;
    Blend blend;
    bool tints;
    // The program's color and tint, or if it needs no blending, the words of pixels.
    const float *channels[MAX_CHANNELS];
    const float *discarded;
} Source;

// The fragments from `offset` on, in the lanes of the pixels that they belong to.
INLINE wint spread_part(const void *values, int offset, unsigned pixels, int part) {
    int before = __builtin_popcount(pixels & ((1u << part * LANES) - 1));
    return wi_expand(wi_load((const uint32_t *)values + offset + before), part_bits(pixels, part));
}

INLINE void blend_tinted(const wfloat rgba[4], const wint tint[3], wfloat under[4]) {
    wfloat passed[3];
    UNROLL for (int k = 0; k < 3; k++) {
        passed[k] = seen_through_tint(under, k, wf_min((wfloat)tint[k], wf(1)));
    }
    blend_over(rgba, under);
    UNROLL for (int k = 0; k < 3; k++) {
        under[k] += passed[k] / wf_max(under[3], wf(1e-30F));
    }
}

INLINE void blend_part(const Source *source, uint32_t *to, int words, wmask mask, const wint *values) {
    wfloat rgba[4], under[4];
    load_colors(to, source->format, words, under);
    UNROLL for (int k = 0; k < 4; k++) {
        rgba[k] = words == 1 ? wf_clamp((wfloat)values[k], wf(0), wf(1)) : (wfloat)values[k];
    }
    if (source->tints) {
        blend_tinted(rgba, values + TINT, under);
    } else if (source->blend != BLEND_ADD) {
        blend_over(rgba, under);
    } else {
        UNROLL for (int k = 0; k < 3; k++) {
            under[k] = wf_fma(rgba[k], rgba[3], under[k]);
        }
        under[3] += rgba[3];
    }
    store_colors(to, source->format, words, mask, under);
}

INLINE void write_part(const Source *source, uint32_t *to, unsigned lanes, const wint *values, int words,
                       bool blends) {
    if (blends && lanes)
        blend_part(source, to, words, mask_from_bits(lanes), values);
    UNROLL for (int k = 0; !blends && k < words; k++) {
        store_where(plane_part(to, k, 0), mask_from_bits(lanes), values[k]);
    }
}

INLINE bool has_channel(const Source *source, int channel, int words, bool blends) {
    return blends ? channel < TINT || source->tints : channel < words;
}

// Its fragments are in the order of its pixels already, and need no mask.
INLINE void write_whole_block(const Source *source, uint32_t *planes, int offset, int words, bool blends) {
    UNROLL for (int part = 0; part < PARTS; part++) {
        wint values[MAX_CHANNELS] = {0};
        UNROLL for (int k = 0; k < MAX_CHANNELS; k++) {
            if (has_channel(source, k, words, blends))
                values[k] = wi_load(source->channels[k] + offset + (size_t)part * LANES);
        }
        if (blends)
            blend_part(source, plane_part(planes, 0, part), words, mask_from_bits(ALL_LANES), values);
        UNROLL for (int k = 0; !blends && k < words; k++) {
            wi_store(plane_part(planes, k, part), values[k]);
        }
    }
}

// `pixels` are those with a fragment, and `masks` the samples that take it.
INLINE void write_colors(const Source *source, int block, unsigned pixels, const PixelMask *masks, int offset,
                         int words, bool blends, int samples) {
    Tile *tile = source->tile;
    unsigned all = masks[0], any = masks[0];
    UNROLL for (int s = 1; s < samples; s++) {
        all &= masks[s], any |= masks[s];
    }
    if (samples > 1 && !blends && all == ALL_PIXELS)
        tile->state->split[block] = false;
    bool splits = samples > 1 && (all != any || tile->state->split[block]);
    if (all == ALL_PIXELS && !splits && (blends || !MASKS_ARE_FREE)) {
        write_whole_block(source, plane_part(tile->colors, block * words, 0), offset, words, blends);
        return;
    }
    uint32_t *planes =
        splits ? split_block(tile, block, samples, words) : plane_part(tile->colors, block * words, 0);
    UNROLL for (int part = 0; part < PARTS; part++) {
        wint values[MAX_CHANNELS] = {0};
        UNROLL for (int k = 0; k < MAX_CHANNELS; k++) {
            if (has_channel(source, k, words, blends))
                values[k] = spread_part(source->channels[k], offset, pixels, part);
        }
        if (!splits) {
            write_part(source, plane_part(planes, 0, part), part_bits(all, part), values, words, blends);
        } else if (blends) {
            for (int s = 0; s < samples; s++)
                write_part(source, plane_part(planes, s * words, part), part_bits(masks[s], part), values,
                           words, true);
        } else {
            UNROLL for (int s = 0; s < samples; s++) {
                write_part(source, plane_part(planes, s * words, part), part_bits(masks[s], part), values,
                           words, false);
            }
        }
    }
}

// Covering tested these samples against older depth, and wrote none. This finds the same depth again.
static void discard_and_test(const Canvas *canvas, const Source *source, uint32_t patch, unsigned pixels,
                             PixelMask *masks, int offset) {
    const Group *group = &canvas->group;
    int block = PATCH_BLOCK(patch), samples = canvas->tile.samples;
    wfloat shape[6];
    UNROLL for (int k = 0; k < 6; k++) {
        shape[k] = wf(group->shapes[SHAPE_DEPTH_X + k].values[PATCH_RECORD(patch)]);
    }
    WideDepthPlane plane = {shape[0], shape[1], shape[2], shape[3], shape[4]};
    DepthRule rule = depth_rule(group->style, group->style->depth_write);
    for (int s = 0; s < samples; s++) {
        unsigned passed = 0;
        UNROLL for (int part = 0; part < PARTS; part++) {
            wmask kept = keeps_sample((wfloat)spread_part(source->discarded, offset, pixels, part), s) &
                         mask_from_bits(part_bits(masks[s], part));
            wfloat center = depth_at(plane, wf_from_int(part_x(part) + block_x(block)),
                                     wf_from_int(part_y(part) + block_y(block)));
            wfloat depth =
                samples > 1 ? center + depth_to_sample(plane, sample_positions(samples)[s]) : center;
            void *stored = plane_part(canvas->tile.depth, block * samples + s, part);
            wmask passes = test_depth(&rule, stored, depth, kept);
            passed |= mask_bits(passes) << part * LANES;
            if (s == 0 && samples > 1)
                store_where(plane_part(canvas->tile.center_depth, block, part), passes & rule.writes,
                            (wint)wf_clamp(center, plane.z, shape[5]));
        }
        masks[s] = (PixelMask)passed;
    }
}

// A blended fragment that is wholly clear leaves the id alone.
static void write_ids(const Canvas *canvas, const Source *source, uint32_t patch, unsigned pixels,
                      const PixelMask *masks, int offset) {
    const Tile *tile = &canvas->tile;
    uint32_t id = ((const Instance *)&canvas->arena->slots[canvas->group.instances[PATCH_RECORD(patch)]])->id;
    unsigned shown = source->blend == BLEND_NONE ? ALL_PIXELS : 0;
    for (int part = 0; part < PARTS && source->blend != BLEND_NONE; part++) {
        wfloat alpha = (wfloat)spread_part(source->channels[3], offset, pixels, part);
        shown |= mask_bits(wf_lt(wf(0), alpha)) << part * LANES;
    }
    for (int s = 0; s < tile->samples; s++)
        fill_where(tile->ids, PATCH_BLOCK(patch) * tile->samples + s, masks[s] & shown, id);
}

// Returns the offset of the fragments that follow.
INLINE int merge_patch(Canvas *canvas, const Source *source, uint32_t patch, PixelMask *masks, int offset,
                       bool is_plain, int samples) {
    const Tile *tile = &canvas->tile;
    int block = PATCH_BLOCK(patch);
    unsigned pixels = 0;
    UNROLL for (int s = 0; s < samples; s++) {
        pixels |= masks[s];
    }
    if (!is_plain && source->discarded)
        discard_and_test(canvas, source, patch, pixels, masks, offset);
    if (!is_plain && tile->ids && canvas->group.style->id_write)
        write_ids(canvas, source, patch, pixels, masks, offset);
    bool blends = source->blend != BLEND_NONE;
    if (is_plain || (tile->color_words == 1 && !blends))
        write_colors(source, block, pixels, masks, offset, 1, false, samples);
    else if (tile->color_words == 1)
        write_colors(source, block, pixels, masks, offset, 1, true, samples);
    else if (tile->color_words == 4 && !blends)
        write_colors(source, block, pixels, masks, offset, 4, false, samples);
    else if (tile->color_words == 4)
        write_colors(source, block, pixels, masks, offset, 4, true, samples);
    return offset + __builtin_popcount(pixels);
}

INLINE void merge_pixels(Canvas *canvas, Source source, int start, int end, bool is_plain, int samples) {
    Log *log = &canvas->log;
    for (int at = start, offset = 0; at < end; at++) {
        PixelMask masks[MAX_SAMPLES];
        memcpy(masks, log->masks + (size_t)at * (size_t)samples, (size_t)samples * sizeof(PixelMask));
        offset = merge_patch(canvas, &source, log->patches[at], masks, offset, is_plain, samples);
    }
}

static void merge_samples(Canvas *canvas, const Source *source, int start, int end) {
    int samples = canvas->tile.samples;
    for (int at = start * samples, offset = 0; at < end * samples; at++) {
        PixelMask masks[MAX_SAMPLES] = {0};
        masks[at % samples] = canvas->log.masks[at];
        if (masks[at % samples])
            offset =
                merge_patch(canvas, source, canvas->log.patches[at / samples], masks, offset, false, samples);
    }
}

INLINE wint packed_colors(const Source *source, ImageFormat format, size_t at) {
    wfloat rgba[4];
    UNROLL for (int k = 0; k < 4; k++) {
        rgba[k] = wf_load(source->channels[k] + at);
    }
    return color_pack(format, rgba);
}

INLINE void pack_colors(Source source, ImageFormat format, int count, float *packed) {
    for (size_t at = 0; at < (size_t)count; at += LANES)
        wi_store(packed + at, packed_colors(&source, format, at));
}

// Patches that are all whole blocks go straight to the tile.
INLINE void pack_blocks(Source source, ImageFormat format, const uint32_t *patches, size_t count) {
    for (size_t k = 0; k < count; k++) {
        uint32_t *plane = plane_part(source.tile->colors, PATCH_BLOCK(patches[k]), 0);
        UNROLL for (size_t at = 0; at < PLANE_WORDS; at += LANES) {
            wi_store(plane + at, packed_colors(&source, format, k * PLANE_WORDS + at));
        }
    }
}

void WIDE(merge_patches)(Canvas *canvas, int start, int end, int fragment_count) {
    Tile *tile = &canvas->tile;
    const Style *style = canvas->group.style;
    if (!tile->writes_colors)
        WIDE(tile_need_colors)(tile);
    const int16_t *outputs = style->shader->fragment->outputs;
    const Row *rows = canvas->programs->rows;
    Source source = {tile, tile->format, style->blend, style_tints(style),
                     .discarded = style->discards ? rows[outputs[OUTPUT_DISCARD]].values : NULL};
    for (int k = 0; k < 4; k++)
        source.channels[k] = rows[outputs[k]].values;
    for (int k = 0; k < 3 && source.tints; k++)
        source.channels[TINT + k] = rows[outputs[OUTPUT_TINT + k]].values;

    Row packed;
    bool packs = tile->color_words == 1 && style->blend == BLEND_NONE;
    bool is_plain = packs && !style->discards && !tile->ids;
    size_t patch_count = (size_t)(end - start);
    if (is_plain && tile->samples == 1 && (size_t)fragment_count == patch_count * PLANE_WORDS) {
        if (tile->format == FORMAT_SRGB8)
            pack_blocks(source, FORMAT_SRGB8, canvas->log.patches + start, patch_count);
        else
            pack_blocks(source, FORMAT_RGBA8, canvas->log.patches + start, patch_count);
        return;
    }
    if (packs && tile->format == FORMAT_SRGB8)
        pack_colors(source, FORMAT_SRGB8, fragment_count, packed.values);
    else if (packs)
        pack_colors(source, FORMAT_RGBA8, fragment_count, packed.values);
    source.channels[0] = packs ? packed.values : source.channels[0];

    if (tile->samples > 1 && canvas->list->shades_samples)
        merge_samples(canvas, &source, start, end);
    else if (is_plain)
        WITH_SAMPLES(tile->samples, merge_pixels, canvas, source, start, end, true);
    else if (tile->samples == 1)
        merge_pixels(canvas, source, start, end, false, 1);
    else
        merge_pixels(canvas, source, start, end, false, tile->samples);
}
