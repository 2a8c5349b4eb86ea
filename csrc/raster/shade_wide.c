// Shades a tile's log: drops what was drawn over, then runs each style's program over full rows of fragments,
// whichever triangles and blocks they come from.
#include "raster/layers_wide.h"

#define PREFETCHED_ROWS 6 // with each batch

static bool hides(const Style *style) {
    return style->blend == BLEND_NONE && !style->discards;
}

// Walks backwards, so that a sample belongs to the last opaque patch that passed there. Each run's remaining
// patches move to its end.
INLINE void drop_hidden(Log *log, int samples) {
    PixelMask taken[TILE_BLOCKS * MAX_SAMPLES];
    size_t size = (size_t)samples * sizeof(PixelMask), words = divide_up(size, 8), word_size = size / words;
    memset(taken, 0, TILE_BLOCKS * size);
    for (Run *run = log->runs + log->run_count; run-- > log->runs;) {
        uint64_t claims = hides(run->style) ? UINT64_MAX : 0;
        size_t kept = (size_t)run->end, start = (size_t)run->start;
        for (size_t at = kept; at-- > start;) {
            uint32_t patch = log->patches[at];
            uint64_t any = 0;
            UNROLL for (size_t k = 0; k < words; k++) {
                PixelMask *claimed = taken + (size_t)PATCH_BLOCK(patch) * (size_t)samples + 4 * k;
                uint64_t covered = 0, before = 0;
                memcpy(&covered, log->masks + at * (size_t)samples + 4 * k, word_size);
                memcpy(&before, claimed, word_size);
                uint64_t visible = covered & ~before, after = before | (covered & claims);
                memcpy(log->masks + (kept - 1) * (size_t)samples + 4 * k, &visible, word_size);
                memcpy(claimed, &after, word_size);
                any |= visible;
            }
            log->patches[kept - 1] = patch;
            kept -= any != 0;
        }
        run->start = (int)kept;
    }
}

// Each lane becomes the sum of itself and those before it.
INLINE wint running_sums(wint values) {
    UNROLL for (int step = 1; step < LANES; step *= 2) {
        wint before = wi_permute(values, wi_max(wi_lanes() - step, wi(0)));
        values += wi_select(wi_lt(wi_lanes(), wi(step)), wi(0), before);
    }
    return values;
}

// Lists the records of the patches from `start` until the group is full, and makes each patch hold its
// record's place in the list. Returns where it stopped.
static int gather_group(Group *group, uint32_t *patches, int start, int end) {
    wint last = wi(-1);
    int count = 0, at = start;
    for (unsigned fitting = ALL_LANES; fitting == ALL_LANES;) {
        wint old = wi_load(patches + at), records = (wint)PATCH_RECORD((wuint)old);
        wint before = wi_permute(records, wi_max(wi_lanes() - 1, wi(0)));
        wmask repeats = wi_eq(records, wi_select(wi_eq(wi_lanes(), wi(0)), last, before));
        wint places = running_sums(wi_select(repeats, wi(0), wi(1))) + (count - 1);
        fitting = first_lanes((size_t)(end - at));
        if (count + LANES > GROUP_SIZE)
            fitting &= mask_bits(wi_lt(places, wi(GROUP_SIZE)));
        count += wi_append(group->records + count, records, ~mask_bits(repeats) & fitting);
        wint placed = (wint)PATCH((wuint)places, (wuint)old & (TILE_BLOCKS - 1));
        wi_store(patches + at, wi_select(mask_from_bits(fitting), placed, old));
        last = wi_permute(records, wi(LANES - 1));
        at += __builtin_popcount(fitting);
    }
    group->count = count;
    wi_store(group->records + count, wi((int32_t)group->records[count - 1]));
    return at;
}

INLINE int append_fragments(uint32_t *fragments, uint32_t patch, unsigned pixels, SamplePosition sample) {
    int block = PATCH_BLOCK(patch), count = 0;
    int32_t first = FRAGMENT((int32_t)PATCH_RECORD(patch), block_x(block) * 16 + sample.x,
                             block_y(block) * 16 + sample.y);
    UNROLL for (int part = 0; part < PARTS; part++) {
        wint steps = FRAGMENT(0, part_x(part) * 16, part_y(part) * 16);
        if (!MASKS_ARE_FREE && pixels == ALL_PIXELS) {
            wi_store(fragments + count, steps + first);
            count += LANES;
        } else {
            count += wi_append(fragments + count, steps + first, part_bits(pixels, part));
        }
    }
    return count;
}

static void shade_batch(Canvas *canvas, uint32_t *fragments, int count, int start, int end) {
    const Style *style = canvas->group.style;
    tile_prefetch_rows(&canvas->tile, PREFETCHED_ROWS);
    if (needs_shading(canvas, style)) {
        wi_store(fragments + count, wi((int32_t)fragments[count - 1]));
        WIDE(interpolate)(canvas, fragments, count);
        WIDE(program_run)(style->shader->fragment, style->bindings, canvas->programs->rows, count);
    }
    if (canvas->list->is_sorted)
        WIDE(layers_add)(canvas, start, end, count);
    else
        WIDE(merge_patches)(canvas, start, end, count);
}

// A block that an edge crosses will be split, and its samples' colors can be on their way during shading.
INLINE void prefetch_samples(const Tile *tile, int block, int samples) {
    UNROLL for (int s = 0; s < samples; s++) {
        __builtin_prefetch(plane_part(tile->sample_colors, (block * samples + s) * tile->color_words, 0), 1);
    }
}

INLINE void shade_group(Canvas *canvas, int start, int end, int samples) {
    uint32_t fragments[ROW_LENGTH + PLANE_WORDS * MAX_SAMPLES + LANES];
    const Log *log = &canvas->log;
    bool shades_samples = samples > 1 && canvas->list->shades_samples;
    while (start < end) {
        int count = 0, at = start;
        for (; at < end; at++) {
            const PixelMask *masks = log->masks + (size_t)at * (size_t)samples;
            unsigned pixels = 0;
            int next = count;
            UNROLL for (int s = 0; s < samples; s++) {
                pixels |= masks[s];
            }
            if (samples > 1 && canvas->tile.sample_colors && masks[0] != masks[samples - 1])
                prefetch_samples(&canvas->tile, PATCH_BLOCK(log->patches[at]), samples);
            if (!shades_samples)
                next += append_fragments(fragments + next, log->patches[at], pixels, sample_positions(1)[0]);
            for (int s = 0; shades_samples && s < samples; s++)
                next += append_fragments(fragments + next, log->patches[at], masks[s],
                                         sample_positions(samples)[s]);
            if (next > ROW_LENGTH)
                break;
            count = next;
        }
        shade_batch(canvas, fragments, count, start, at);
        start = at;
    }
}

void WIDE(canvas_shade)(Canvas *canvas) {
    Log *log = &canvas->log;
    if (log->count == 0)
        return;
    bool has_one_record = PATCH_RECORD(log->patches[0] ^ log->patches[log->count - 1]) == 0;
    if (!canvas->list->is_sorted && !has_one_record)
        WITH_SAMPLES(canvas->tile.samples, drop_hidden, log);
    for (const Run *run = log->runs; run < log->runs + log->run_count; run++) {
        canvas->group.style = run->style;
        for (int start = run->start, end = 0; start < run->end; start = end) {
            end = gather_group(&canvas->group, log->patches, start, run->end);
            WIDE(group_set_up)(canvas);
            WITH_SAMPLES(canvas->tile.samples, shade_group, canvas, start, end);
        }
    }
    log->count = log->run_count = 0;
}
