// Makes room in a log of sorted patches, by leaving some of them to a later window.
#include "raster/layers_wide.h"

#define PIVOT_CHOICES 31

// Drops the patches past the window's last block, and those with no sample left.
static void compact_log(Canvas *canvas) {
    Log *log = &canvas->log;
    Layers *layers = canvas->layers;
    const int samples = canvas->tile.samples;
    int kept = 0, runs = 0;
    for (int k = 0; k < log->run_count; k++) {
        Run run = log->runs[k];
        int start = kept;
        for (int at = run.start; at < run.end; at++) {
            unsigned any = 0;
            for (int s = 0; s < samples; s++)
                any |= log->masks[kept * samples + s] = log->masks[at * samples + s];
            log->patches[kept] = log->patches[at];
            layers->numbers[kept] = layers->numbers[at];
            kept += any && PATCH_BLOCK(log->patches[at]) < canvas->window.end;
        }
        if (kept > start)
            log->runs[runs++] = (Run){run.style, start, kept};
    }
    log->count = kept, log->run_count = runs;
}

static void drop_blocks(Canvas *canvas) {
    LayerWindow *window = &canvas->window;
    int counts[TILE_BLOCKS] = {0}, end = window->first + 1;
    for (int at = 0; at < canvas->log.count; at++)
        counts[PATCH_BLOCK(canvas->log.patches[at])]++;
    for (int total = counts[window->first];
         end < window->end && total + counts[end] <= WIDE_WINDOW_LAYERS / 2; end++)
        total += counts[end];
    window->end = end;
    compact_log(canvas);
}

// As shading will find it.
static WideDepthPlane logged_depth_plane(const Canvas *canvas, int at) {
    const Record *record = &canvas->arena->slots[PATCH_RECORD(canvas->log.patches[at])].record;
    WidePoint p[3];
    UNROLL for (int k = 0; k < 3; k++) {
        p[k] = spread_point(record->corners[k]);
    }
    WideDepthPlane plane = triangle_depth_plane(p, triangle_area(p));
    plane.z = biased_depth(plane, canvas->list->draws[record->style].style);
    plane.x -= (float)canvas->tile.rect.x0, plane.y -= (float)canvas->tile.rect.y0;
    return plane;
}

INLINE unsigned lanes_below(wint depth, uint32_t number, DepthKey key) {
    if (key == UINT64_MAX)
        return ALL_LANES;
    return mask_bits(wi_lt(depth, wi((int32_t)(key >> 32) + (number < (uint32_t)key))));
}

// Drops a patch's samples outside the slice. Returns, in some lane, the greatest depth that is left.
static wint trim_patch(Canvas *canvas, int at) {
    const LayerWindow *window = &canvas->window;
    const int samples = canvas->tile.samples;
    const uint32_t number = canvas->layers->numbers[at];
    WideDepthPlane plane = logged_depth_plane(canvas, at);
    wint nearest = wi(0);
    for (int s = 0; s < samples; s++) {
        PixelMask *mask = &canvas->log.masks[at * samples + s];
        unsigned kept = 0;
        UNROLL for (int part = 0; part < PARTS; part++) {
            wint depth = sample_depth(plane, window->first, part, sample_positions(samples)[s]);
            unsigned lanes = part_bits(*mask, part) & lanes_below(depth, number, window->ceiling) &
                             ~lanes_below(depth, number, window->floor);
            nearest = wi_select(mask_from_bits(lanes), wi_max(nearest, depth), nearest);
            kept |= lanes << part * LANES;
        }
        *mask = (PixelMask)kept;
    }
    return nearest;
}

// Every window of a block logs the same patches in the same order, so they get the same numbers.
void WIDE(window_trim)(Canvas *canvas) {
    LayerWindow *window = &canvas->window;
    for (int at = window->numbered; at < canvas->log.count; at++)
        canvas->layers->numbers[at] = ++window->next_number;
    for (int at = 0; at < canvas->log.count; at++)
        trim_patch(canvas, at);
    compact_log(canvas);
    window->numbered = canvas->log.count;
}

// About the median of the patches' foremost keys.
static DepthKey choose_floor(Canvas *canvas) {
    DepthKey keys[PIVOT_CHOICES];
    for (int k = 0; k < PIVOT_CHOICES; k++) {
        int at = k * canvas->log.count / PIVOT_CHOICES, place = k;
        wint depths = trim_patch(canvas, at);
        DepthKey key = 0;
        for (int lane = 0; lane < LANES; lane++)
            key = MAX(key, (DepthKey)depths[lane] << 32 | canvas->layers->numbers[at]);
        for (; place > 0 && keys[place - 1] > key; place--)
            keys[place] = keys[place - 1];
        keys[place] = key;
    }
    return keys[PIVOT_CHOICES / 2];
}

void WIDE(window_narrow)(Canvas *canvas) {
    LayerWindow *window = &canvas->window;
    if (window->end > window->first + 1)
        drop_blocks(canvas);
    if (canvas->log.count > UNSLICED_LAYERS)
        WIDE(window_trim)(canvas);
    while (canvas->log.count > UNSLICED_LAYERS) {
        window->floor = choose_floor(canvas);
        WIDE(window_trim)(canvas);
    }
}
