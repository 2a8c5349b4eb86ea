// Finds the samples of a tile that its records cover, and tests their depth.
#include "raster/cover_wide.h"

#include "raster/layers_wide.h"

#define SMALL_BLOCKS 16 // a triangle with more blocks in its bounds is surveyed first
#define NO_STYLE UINT32_MAX

typedef enum {
    GENERAL,
    USUAL,      // the test is "less", depth is written, and the drawn pixels are whole blocks
    DEPTH_ALONE // and there is nothing to shade, and one sample
} Mode;

typedef struct {
    Setup setup;
    Canvas *canvas;
    bool has_started;
    Rect drawn;
    uint32_t queue[2 * QUEUE_SIZE + 2 * LANES]; // the second half is on its way from memory
    int queued;

    uint32_t style_index;
    const Style *style;
    DepthRule rule;
    Mode mode;
    bool logs, tests_late;
    int log_limit;

    uint32_t visits[QUEUE_SIZE * SMALL_BLOCKS + LANES]; // of small triangles
    int visit_count;
    PixelMask allowed[TILE_BLOCKS];
    float row_depths[BLOCKS_ACROSS];
} Cover;

// One triangle, in every lane.
typedef struct {
    wint a[3], b[3], origin[3], edge_to_sample[MAX_SAMPLES][3];
    WideDepthPlane plane;
    wfloat nearest, depth_to_sample[MAX_SAMPLES];
    uint32_t record;
} Triangle;

INLINE void pick(const Cover *cover, size_t place, int samples, Triangle *out) {
    const Setup *setup = &cover->setup;
    UNROLL for (int k = 0; k < 3; k++) {
        out->a[k] = wi(setup->a[k][place]), out->b[k] = wi(setup->b[k][place]);
        out->origin[k] = wi(setup->origin[k][place]);
        UNROLL for (int s = 0; s < samples; s++) {
            out->edge_to_sample[s][k] = wi(s > 0 ? setup->edge_to_sample[s][k][place] : 0);
        }
    }
    out->plane = queued_depth_plane(setup, place);
    UNROLL for (int s = 0; s < samples; s++) {
        out->depth_to_sample[s] = wf(samples > 1 ? setup->depth_to_sample[s][place] : 0);
    }
    out->nearest = wf(samples > 1 ? setup->z[place] + setup->depth_range[place] : 0);
    out->record = cover->queue[place];
}

// What cover_block needs, copied where stores to the tile cannot alias it.
typedef struct {
    DepthRule rule;
    float *depth, *center_depth;
    const PixelMask *allowed;
    Log *log;
    size_t count;
} Sink;

// Narrows the drawn pixels to the canvas's window.
static void allow_window(Cover *cover) {
    const Tile *tile = &cover->canvas->tile;
    const LayerWindow *window = &cover->canvas->window;
    bool is_wide = cover->canvas->list->is_sorted && window->end > window->first + 1;
    cover->log_limit = is_wide ? WIDE_WINDOW_LAYERS : LOG_PATCHES;
    tile_mask_rect(tile, cover->drawn, cover->allowed);
    memset(cover->allowed, 0, (size_t)window->first * sizeof(PixelMask));
    memset(cover->allowed + window->end, 0, (size_t)(TILE_BLOCKS - window->end) * sizeof(PixelMask));
}

static void make_room(Cover *cover) {
    if (!cover->canvas->list->is_sorted) {
        WIDE(canvas_shade)(cover->canvas);
        return;
    }
    WIDE(window_narrow)(cover->canvas);
    cover->drawn = rect_overlap(cover->drawn, window_pixels(cover->canvas));
    allow_window(cover);
}

INLINE Sink open_sink(Cover *cover, int patch_count) {
    Log *log = &cover->canvas->log;
    if (log->count + patch_count > cover->log_limit)
        make_room(cover);
    const Tile *tile = &cover->canvas->tile;
    return (Sink){cover->rule, tile->depth, tile->center_depth, cover->allowed, log, (size_t)log->count};
}

INLINE void close_sink(Cover *cover, const Sink *sink) {
    Log *log = sink->log;
    if (!cover->logs || (int)sink->count == log->count)
        return;
    if (log->run_count == 0 || log->runs[log->run_count - 1].style != cover->style)
        log->runs[log->run_count++] = (Run){cover->style, log->count, 0};
    log->count = log->runs[log->run_count - 1].end = (int)sink->count;
    // What discards writes depth only when it is shaded, and until then hides nothing.
    if (cover->tests_late && log->count >= TILE_BLOCKS)
        WIDE(canvas_shade)(cover->canvas);
}

// As test_depth. A sample outside an edge takes that edge's sign, and a negative depth never passes.
INLINE wmask test_usual_depth(void *stored, wfloat depth, wint edges) {
    wfloat before = wf_load(stored), after = (wfloat)((wint)wf_min(depth, wf(1)) | (edges & INT32_MIN));
    wf_store(stored, wf_max(after, before));
    return wf_lt(before, after);
}

// `x` and `y` are the pixels of the block's first part.
INLINE void cover_block(Sink *sink, const Triangle *triangle, int block, wint x, wint y, bool is_inside,
                        Mode mode, int samples) {
    const int rows_in_part = LANES / BLOCK_SIZE;
    wint edges[3];
    UNROLL for (int k = 0; k < 3; k++) {
        edges[k] = triangle->a[k] * x + triangle->b[k] * y + triangle->origin[k];
    }
    unsigned masks[MAX_SAMPLES] = {0}, any = 0, allowed = sink->allowed[block];
    UNROLL for (int part = 0; part < PARTS; part++) {
        wfloat center = depth_at(triangle->plane, wf_from_int(x), wf_from_int(y + part * rows_in_part));
        UNROLL for (int s = 0; s < samples; s++) {
            wint outside = {0};
            UNROLL for (int k = 0; k < 3 && !is_inside; k++) {
                outside |= edges[k] + triangle->edge_to_sample[s][k];
            }
            void *stored = plane_part(sink->depth, block * samples + s, part);
            wfloat depth = samples > 1 ? center + triangle->depth_to_sample[s] : center;
            wmask covered = mask_from_bits(part_bits(allowed, part)) & wi_lt(wi(-1), outside);
            wmask passes = mode == GENERAL ? test_depth(&sink->rule, stored, depth, covered)
                                           : test_usual_depth(stored, depth, outside);
            masks[s] |= mask_bits(passes) << part * LANES;
            if (s == 0 && samples > 1)
                store_where(plane_part(sink->center_depth, block, part),
                            mode == GENERAL ? passes & sink->rule.writes : passes,
                            (wint)wf_clamp(center, triangle->plane.z, triangle->nearest));
        }
        UNROLL for (int k = 0; k < 3; k++) {
            edges[k] += triangle->b[k] * rows_in_part;
        }
    }
    if (mode == DEPTH_ALONE)
        return;
    UNROLL for (int s = 0; s < samples; s++) {
        sink->log->masks[sink->count * (size_t)samples + (size_t)s] = (PixelMask)masks[s];
        any |= masks[s];
    }
    sink->log->patches[sink->count] = PATCH(triangle->record, (uint32_t)block);
    sink->count += any != 0;
}

INLINE void cover_visit(Sink *sink, const Triangle *triangle, uint32_t visit, bool is_inside, Mode mode,
                        int samples) {
    wint x = VISIT_X(wi((int32_t)visit)) + part_x(0), y = VISIT_Y(wi((int32_t)visit)) + part_y(0);
    cover_block(sink, triangle, (int)VISIT_BLOCK(visit), x, y, is_inside, mode, samples);
}

// Without a list to follow, what depends on the row alone is found once for each.
INLINE void cover_whole_tile(Sink *sink, const Triangle *triangle, Mode mode, int samples) {
    for (int row = 0; row < BLOCKS_ACROSS; row++) {
        wint x = part_x(0), y = part_y(0) + row * BLOCK_SIZE;
        for (int column = 0; column < BLOCKS_ACROSS; column++, x += BLOCK_SIZE)
            cover_block(sink, triangle, row * BLOCKS_ACROSS + column, x, y, true, mode, samples);
    }
}

// Calls function(cover, arguments..., mode, samples) with constants for the last two.
#define WITH_MODE(function, cover, ...)                                                                      \
    ((cover)->mode == DEPTH_ALONE ? function(cover, __VA_ARGS__, DEPTH_ALONE, 1)                             \
     : (cover)->mode == USUAL                                                                                \
         ? WITH_SAMPLES((cover)->canvas->tile.samples, function, cover, __VA_ARGS__, USUAL)                  \
         : WITH_SAMPLES((cover)->canvas->tile.samples, function, cover, __VA_ARGS__, GENERAL))

// One flat loop over the blocks of many triangles has no branch to mispredict.
INLINE void cover_visits(Cover *cover, int count, Mode mode, int samples) {
    Sink sink = open_sink(cover, count);
    for (const uint32_t *visit = cover->visits; visit < cover->visits + count; visit++) {
        Triangle triangle;
        pick(cover, *visit >> VISIT_PLACE_SHIFT, samples, &triangle);
        cover_visit(&sink, &triangle, *visit, false, mode, samples);
    }
    close_sink(cover, &sink);
}

static void cover_small(Cover *cover) {
    WITH_MODE(cover_visits, cover, cover->visit_count);
    cover->visit_count = 0;
}

static void finish_small(Cover *cover) {
    if (cover->visit_count)
        cover_small(cover);
}

INLINE void cover_survey(Cover *cover, size_t place, const Survey *survey, Mode mode, int samples) {
    const int inside_count = survey->inside_count, on_edge_count = survey->on_edge_count;
    Sink sink = open_sink(cover, inside_count + on_edge_count);
    Triangle triangle;
    pick(cover, place, samples, &triangle);
    if (inside_count == TILE_BLOCKS)
        cover_whole_tile(&sink, &triangle, mode, samples);
    else
        for (int k = 0; k < inside_count; k++)
            cover_visit(&sink, &triangle, survey->inside[k], true, mode, samples);
    for (int k = 0; k < on_edge_count; k++)
        cover_visit(&sink, &triangle, survey->on_edge[k], false, mode, samples);
    close_sink(cover, &sink);
}

static void cover_large(Cover *cover, size_t place) {
    Survey survey;
    WIDE(survey_triangle)
    (&cover->setup, place, cover->canvas->tile.samples, &cover->rule, cover->row_depths, &survey);
    WITH_MODE(cover_survey, cover, place, &survey);
}

static void change_style(Cover *cover, uint32_t style_index) {
    Canvas *canvas = cover->canvas;
    const Style *style = canvas->list->draws[style_index].style;
    if (cover->tests_late && !style->discards)
        WIDE(canvas_shade)(canvas);
    cover->tests_late = style->discards && !canvas->list->is_sorted;
    bool writes = style->depth_write && !style->discards;
    cover->style_index = style_index;
    cover->style = style;
    cover->rule = depth_rule(style, writes);
    cover->logs = canvas->tile.color_words || canvas->tile.ids || style->discards;
    Rect drawn = cover->drawn;
    if (!writes || style->depth_test != DEPTH_LESS ||
        (drawn.x0 | drawn.y0 | drawn.x1 | drawn.y1) % BLOCK_SIZE)
        cover->mode = GENERAL;
    else
        cover->mode = cover->logs || canvas->tile.samples > 1 ? USUAL : DEPTH_ALONE;
}

// The visits of a rectangle `across` wide, from its first.
#define STEP(across, k) VISIT((k) % (across), (k) / (across))
#define FOUR_STEPS(n, k) STEP(n, k), STEP(n, (k) + 1), STEP(n, (k) + 2), STEP(n, (k) + 3)
#define STEPS(n)                                                                                             \
    { FOUR_STEPS(n, 0), FOUR_STEPS(n, 4), FOUR_STEPS(n, 8), FOUR_STEPS(n, 12) }
static const _Alignas(ALIGNMENT) int32_t VISIT_STEPS[BLOCKS_ACROSS + 1][SMALL_BLOCKS] = {
    {0},      STEPS(1),  STEPS(2),  STEPS(3),  STEPS(4),  STEPS(5),  STEPS(6),  STEPS(7), STEPS(8),
    STEPS(9), STEPS(10), STEPS(11), STEPS(12), STEPS(13), STEPS(14), STEPS(15), STEPS(16)};

// Lists the blocks of a small triangle's bounds, less those beyond an edge, and returns their number.
INLINE int list_visits(const Setup *setup, size_t place, int blocks, uint32_t *list) {
    const int32_t *steps = VISIT_STEPS[setup->across[place]];
    wint first = wi(setup->first_visit[place]);
    if (blocks <= 3) { // a row or a column, which it mostly crosses
        wi_store(list, first + wi_load(steps));
        return blocks;
    }
    int count = 0;
    for (int at = 0; at < blocks; at += LANES) {
        wint visits = first + wi_load(steps + at), outside = {0};
        UNROLL for (int k = 0; k < 3; k++) {
            wint step = wrapped_products(wi(setup->a[k][place]), VISIT_X(visits), wi(setup->b[k][place]),
                                         VISIT_Y(visits));
            outside |= (wint)((wuint)step + (uint32_t)setup->greatest[k][place]); // the spare lanes may wrap
        }
        count += wi_append(list + count, visits,
                           mask_bits(wi_lt(wi(-1), outside)) & first_lanes((size_t)(blocks - at)));
    }
    return count;
}

static void cover_record(Cover *cover, size_t place) {
    Setup *setup = &cover->setup;
    if ((uint32_t)setup->style[place] != cover->style_index) {
        finish_small(cover);
        change_style(cover, (uint32_t)setup->style[place]);
    }
    if (cover->style->is_biased)
        setup->z[place] = biased_depth(queued_depth_plane(setup, place), cover->style)[0];
    int blocks = setup->across[place] * setup->down[place];
    if (blocks > SMALL_BLOCKS) {
        finish_small(cover);
        cover_large(cover, place);
    } else {
        cover->visit_count += list_visits(setup, place, blocks, cover->visits + cover->visit_count);
    }
}

// The blocks around the first `count` of the queue, in whole vectors of pixels.
static Rect queued_blocks(const Setup *setup, int count) {
    Rect blocks = NO_RECT;
    for (int k = 0; k < count; k++) {
        int first = VISIT_BLOCK(setup->first_visit[k]), x = first % BLOCKS_ACROSS, y = first / BLOCKS_ACROSS;
        if (setup->across[k])
            blocks = rect_around(blocks, (Rect){x, y, x + setup->across[k], y + setup->down[k]});
    }
    const int step = LANES / BLOCK_SIZE;
    return rect_is_empty(blocks)
               ? (Rect){0}
               : (Rect){blocks.x0 & -step, blocks.y0, (blocks.x1 + step - 1) & -step, blocks.y1};
}

// With the first records set up. If they are all there is, as in a small pass, only their blocks are opened.
static void start_drawing(Cover *cover) {
    Canvas *canvas = cover->canvas;
    Tile *tile = &canvas->tile;
    if (cover->queued <= QUEUE_SIZE && !canvas->clear && !tile->state->edited && !canvas->list->is_sorted)
        tile->open = rect_overlap(tile->open, queued_blocks(&cover->setup, cover->queued));
    if (!canvas->is_open)
        WIDE(tile_open)(tile, canvas->clear, canvas->list->is_sorted ? TILE_DRAWN_ON : TILE_COVERED);
    allow_window(cover);
    memset(cover->row_depths, 0, sizeof cover->row_depths);
    cover->has_started = canvas->is_open = true;
}

// Draws the first half of the queue, and fetches the records of the second.
static void cover_queued(Cover *cover) {
    const ArenaSlot *slots = cover->canvas->arena->slots;
    int count = MIN(cover->queued, QUEUE_SIZE), left = cover->queued - count;
    wi_store(cover->queue + cover->queued, wi((int32_t)cover->queue[0]));
    WIDE(set_up_records)(cover->canvas, cover->drawn, cover->queue, count, &cover->setup);
    if (!cover->has_started)
        start_drawing(cover);
    for (int k = 0; k < count; k++) {
        __builtin_prefetch(&slots[cover->queue[count + MIN(k, left)]]);
        cover_record(cover, (size_t)k);
    }
    finish_small(cover);
    memmove(cover->queue, cover->queue + count, (size_t)left * sizeof(uint32_t));
    cover->queued = left;
}

static void queue_packet(Cover *cover, const Packet *packet, int column, int row) {
    const uint32_t *range = packet->words + (row - packet->tiles.y0);
    for (uint32_t at = range[0], end = range[1]; at < end; at += LANES) {
        cover->queued +=
            append_entries_in_column(cover->queue + cover->queued, packet->words + at, end - at, column);
        if (cover->queued >= 2 * QUEUE_SIZE)
            cover_queued(cover);
    }
}

void WIDE(canvas_cover)(Canvas *canvas, const Chunk *chunks, size_t chunk_count) {
    Cover cover; // too large to zero for each tile
    cover.canvas = canvas, cover.has_started = cover.tests_late = false;
    cover.drawn = rect_overlap(window_pixels(canvas), canvas->list->view->drawn);
    cover.queued = cover.visit_count = 0;
    cover.style_index = NO_STYLE, cover.style = NULL;

    Rect place = tiles_under(canvas->tile.rect);
    for (size_t k = 0; k < chunk_count && !rect_is_empty(cover.drawn); k++) {
        uint32_t slot = rect_holds(chunks[k].tiles, place) ? chunks[k].first_packet : NO_SLOT;
        while (slot != NO_SLOT) {
            const Packet *packet = (const Packet *)&canvas->arena->slots[slot];
            if (rect_holds(packet->tiles, place))
                queue_packet(&cover, packet, place.x0, place.y0);
            slot = packet->next;
        }
    }
    while (cover.queued)
        cover_queued(&cover);
}
