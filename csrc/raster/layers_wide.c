#include "raster/layers_wide.h"

#include <math.h>

// A cutout that keeps only some samples becomes that much clearer instead.
INLINE wfloat kept_alpha(wfloat discarded, wfloat alpha) {
    wfloat share = wf(0);
    UNROLL for (int s = 0; s < 4; s++) {
        share += wf_select(keeps_sample(discarded, s), wf(0.25f), wf(0));
    }
    return wf_select(wf_lt(wf(0), share), alpha * share, share);
}

static void add_colors(const Canvas *canvas, int count) {
    const Style *style = canvas->group.style;
    const int16_t *outputs = style->shader->fragment->outputs;
    const Row *rows = canvas->programs->rows;
    const bool clamps = canvas->tile.color_words == 1, adds = style->blend == BLEND_ADD;
    const float *channels[4], *discarded = style->discards ? rows[outputs[OUTPUT_DISCARD]].values : NULL;
    UNROLL for (int k = 0; k < 4; k++) {
        channels[k] = rows[outputs[k]].values;
    }
    Layers *layers = canvas->layers;
    const uint32_t first = layers->fragment_count;
    for (int at = 0; at < count; at += LANES) {
        wfloat rgba[4],
            alpha = wf_clamp(wf_load(channels[3] + at), wf(0), wf(adds && !clamps ? INFINITY : 1));
        if (discarded)
            alpha = kept_alpha(wf_load(discarded + at), alpha);
        UNROLL for (int k = 0; k < 3; k++) {
            wfloat value = wf_load(channels[k] + at);
            rgba[k] = alpha *
                      (clamps ? wf_clamp(value, wf(0), wf(1)) : wf_select(wf_lt(wf(0), alpha), value, wf(0)));
        }
        rgba[3] = adds ? -alpha : alpha;
        store_color_vector(layers->colors, first + (uint32_t)at, rgba);
    }
}

// Gives whether there is any tint: a material that can be glass seldom is.
static bool add_tints(const Canvas *canvas, int count) {
    unsigned tinted = 0;
    const Style *style = canvas->group.style;
    const int16_t *outputs = style->shader->fragment->outputs;
    const Row *rows = canvas->programs->rows;
    for (int at = 0; at < count; at += LANES) {
        wfloat tint[4] = {0};
        for (int k = 0; k < 3 && style_tints(style); k++) {
            tint[k] = wf_clamp(wf_load(rows[outputs[OUTPUT_TINT + k]].values + at), wf(0), wf(1));
            if (style->discards)
                tint[k] = kept_alpha(wf_load(rows[outputs[OUTPUT_DISCARD]].values + at), tint[k]);
        }
        store_color_vector(canvas->layers->tints, canvas->layers->fragment_count + (uint32_t)at, tint);
        tinted |= mask_bits(wf_lt(wf(0), tint[0] + tint[1] + tint[2]));
    }
    return tinted;
}

INLINE void add_layers(Canvas *canvas, int start, int end, int samples) {
    Layers *layers = canvas->layers;
    const Group *group = &canvas->group;
    const bool shades_samples = samples > 1 && canvas->list->shades_samples;
    uint32_t fragment = layers->fragment_count;
    int index = layers->count;
    for (int at = start; at < end; at++, index++) {
        uint32_t record = PATCH_RECORD(canvas->log.patches[at]);
        int block = PATCH_BLOCK(canvas->log.patches[at]), count = 0;
        Layer *layer = &layers->list[index];
        unsigned any = 0, all = ALL_PIXELS;
        UNROLL for (int s = 0; s < samples; s++) {
            unsigned mask = layer->masks[s] = canvas->log.masks[at * samples + s];
            any |= mask, all &= mask, count += __builtin_popcount(mask);
        }
        UNROLL for (int k = 0; k < 5; k++) {
            layer->plane[k] = group->shapes[SHAPE_DEPTH_X + k].values[record];
        }
        layer->first_fragment = fragment, layer->pixels = (PixelMask)any;
        layer->next = layers->firsts[block], layers->firsts[block] = (int16_t)index;
        layers->counts[block]++, layer->block = (uint8_t)block;
        if (samples > 1)
            layers->partial[block] |= (PixelMask)(shades_samples ? any : any ^ all);
        count = shades_samples ? count : __builtin_popcount(any);
        for (int k = 0; layers->instances && k < count; k += LANES)
            wi_store(layers->instances + fragment + k,
                     wi((int32_t)(group->style->id_write ? group->instances[record] : NO_SLOT)));
        fragment += (uint32_t)count;
    }
    layers->count = index, layers->fragment_count = (uint32_t)round_up(fragment, LANES);
}

void WIDE(layers_add)(Canvas *canvas, int start, int end, int fragment_count) {
    add_colors(canvas, fragment_count);
    bool is_tinted = canvas->layers->tints && add_tints(canvas, fragment_count);
    for (int at = is_tinted ? start : end; at < end; at++)
        canvas->layers->is_tinted[PATCH_BLOCK(canvas->log.patches[at])] = true;
    WITH_SAMPLES(canvas->tile.samples, add_layers, canvas, start, end);
}

void WIDE(canvas_shade_layers)(Canvas *canvas) {
    Layers *layers = canvas->layers;
    layers->count = 0, layers->fragment_count = 0;
    memset(layers->firsts, NO_LAYER, sizeof layers->firsts);
    memset(layers->counts, 0, sizeof layers->counts);
    memset(layers->partial, 0, sizeof layers->partial);
    memset(layers->is_tinted, 0, sizeof layers->is_tinted);
    if (window_is_slice(&canvas->window))
        WIDE(window_trim)(canvas);
    WIDE(canvas_shade)(canvas);
    layers_presort(layers);
}

typedef struct {
    float depth, reach; // in the middle of the block, and the most that a sample's differs from that
    uint32_t first_fragment;
} Sheet;

int WIDE(layers_list_sheets)(const Canvas *canvas, int block, uint32_t firsts[MAX_SHEETS]) {
    const Layers *layers = canvas->layers;
    if (layers->counts[block] > MAX_SHEETS || layers->partial[block])
        return 0;
    const float x = (float)block_x(block) + BLOCK_MIDDLE, y = (float)block_y(block) + BLOCK_MIDDLE;
    Sheet sheets[MAX_SHEETS];
    int count = 0;
    for (int at = layers->firsts[block]; at != NO_LAYER; at = layers->list[at].next) {
        const Layer *layer = &layers->list[at];
        if (layer->pixels != ALL_PIXELS)
            return 0;
        const float *p = layer->plane, across = p[3] * (x - p[0]), down = p[4] * (y - p[1]);
        float rounding = (fabsf(p[2]) + fabsf(across) + fabsf(down)) * 0x1p-21f;
        Sheet sheet = {p[2] + down + across, (fabsf(p[3]) + fabsf(p[4])) * (BLOCK_SIZE / 2.0f) + rounding,
                       layer->first_fragment};
        int place = count++;
        for (; place > 0 && sheets[place - 1].depth < sheet.depth; place--)
            sheets[place] = sheets[place - 1];
        sheets[place] = sheet;
    }
    // Depths beyond 0..1 are clamped, and so may tie.
    float last = 1;
    bool are_apart = true;
    for (int k = 0; k < count; k++) {
        are_apart &= sheets[k].depth + sheets[k].reach < last;
        last = sheets[k].depth - sheets[k].reach;
        firsts[k] = sheets[k].first_fragment;
    }
    return are_apart && last > 0 ? count : 0;
}

// Of two fragments at one depth, the later was stored later.
INLINE wmask is_behind(Stacked a, Stacked b) {
    return wi_lt(a.depth, b.depth) | (wi_eq(a.depth, b.depth) & wi_lt(a.fragment, b.fragment));
}

INLINE void put_in_order(Stacked *front, Stacked *back) {
    Stacked a = *front, b = *back;
    wmask swaps = is_behind(a, b);
    *front = (Stacked){wi_select(swaps, b.depth, a.depth), wi_select(swaps, b.fragment, a.fragment)};
    *back = (Stacked){wi_select(swaps, a.depth, b.depth), wi_select(swaps, a.fragment, b.fragment)};
}

// Batcher's merge exchange (Knuth, 5.2.2, algorithm M). Its steps are the same whatever the values, so it
// sorts every lane at once.
static void sort_rows(Stacked *rows, int count) {
    const int top = 1 << (31 - __builtin_clz((unsigned)count - 1));
    for (int bit = top; bit > 0; bit /= 2) {
        for (int span = top, start = 0, gap = bit;; gap = span - bit, span /= 2, start = bit) {
            for (int first = start; first + gap < count; first += 2 * bit)
                for (int k = first, end = MIN(first + bit, count - gap); k < end; k++)
                    put_in_order(&rows[k], &rows[k + gap]);
            if (span == bit)
                break;
        }
    }
}

// The lanes in which two neighbors are closer than `gap`.
static unsigned find_close_lanes(const Stacked *rows, int count, float gap) {
    wfloat last = wf(INFINITY);
    unsigned close = 0;
    for (int k = 0; k < count; k++) {
        wfloat depth = (wfloat)rows[k].depth;
        wmask is_there = wi_lt(wi(-1), rows[k].depth);
        close |= mask_bits(is_there & wf_le(last - depth, gap + depth * 0x1p-21f));
        last = wf_select(is_there, depth, last);
    }
    return close;
}

// Where the fragments of a layer's sample are, by lane.
INLINE wint find_fragments(const Layer *layer, int part, int sample, bool shades_samples) {
    uint32_t first = layer->first_fragment;
    for (int s = 0; shades_samples && s < sample; s++)
        first += (uint32_t)__builtin_popcount(layer->masks[s]);
    unsigned pixels = shades_samples ? layer->masks[sample] : layer->pixels;
    wint fragments = wi_lanes() + ((int32_t)first + __builtin_popcount(pixels & ((1u << part * LANES) - 1)));
    return part_bits(pixels, part) == ALL_LANES ? fragments : wi_expand(fragments, part_bits(pixels, part));
}

// Layers that are listed in order need no sorting. Small ones share a row where they can.
int WIDE(layers_stack)(const Canvas *canvas, int block, int part, int sample, unsigned *apart) {
    const Layers *layers = canvas->layers;
    const int samples = canvas->tile.samples;
    const bool shades_samples = sample != ALL_SAMPLES && canvas->list->shades_samples;
    const SamplePosition position = sample_position(samples, sample);
    Stacked *rows = layers_rows(canvas), top = {0};
    int count = 0;
    unsigned filled = ALL_LANES;
    float steepest = 0;
    Stacked last = {wi(INT32_MAX), wi(0)};
    wmask disorder = mask_from_bits(0);
    for (int at = layers->firsts[block]; at != NO_LAYER; at = layers->list[at].next) {
        const Layer *layer = &layers->list[at];
        unsigned lanes = part_bits(sample == ALL_SAMPLES ? layer->pixels : layer->masks[sample], part);
        if (!lanes)
            continue;
        const float *p = layer->plane;
        wint depth = sample_depth((WideDepthPlane){wf(p[0]), wf(p[1]), wf(p[2]), wf(p[3]), wf(p[4])}, block,
                                  part, position);
        steepest = MAX(steepest, fabsf(p[3]) + fabsf(p[4]));
        if (lanes & filled)
            top = (Stacked){wi(-1), wi(0)}, filled = 0, count++;
        wmask mask = mask_from_bits(lanes);
        top.depth = wi_select(mask, depth, top.depth);
        top.fragment = wi_select(mask, find_fragments(layer, part, sample, shades_samples), top.fragment);
        rows[count - 1] = top, filled |= lanes;
        disorder |= mask & is_behind(last, top);
        last =
            (Stacked){wi_select(mask, top.depth, last.depth), wi_select(mask, top.fragment, last.fragment)};
    }
    if (mask_bits(disorder))
        sort_rows(rows, count);
    if (sample == ALL_SAMPLES && samples > 1 && steepest > 0)
        *apart |= find_close_lanes(rows, count, steepest);
    return count;
}
