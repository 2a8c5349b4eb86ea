#include "raster/rounds.h"

#include "base/parallel.h"

// Geometry's costs are counted in primitives.
#define INSTANCE_COST 64
#define CHUNKS_PER_WORKER 8
#define THREADED_COST 4096    // below these, waking a thread takes longer than the work
#define THREADED_TILE_WORK 16 // tiles, with one more for so many records:
#define RECORDS_LIKE_A_TILE 64

typedef struct {
    const DrawList *list;
    const Clear *clear;
    Workspace *workspace;
    TileListener *listener;
    void *context;
    const Compositing *compositing; // NULL unless the list is sorted
    Cursor at;                      // where geometry goes on
    int workers;                    // of geometry
    int64_t chunk_cost;
    size_t chunk_count;
    Rect tiles;
} Round;

static uint64_t instance_cost(const Draw *draw) {
    return (uint64_t)draw->style->mesh->primitive_count + INSTANCE_COST;
}

static double list_cost(const DrawList *list) {
    double cost = 0;
    for (size_t k = list->first; k < list->end; k++)
        cost +=
            list_has(list, k) ? (double)instance_cost(&list->draws[k]) * list->draws[k].instance_count : 0;
    return cost;
}

// Enough for one cluster at its worst: every triangle clipped into a fan that crosses every row of tiles.
static uint32_t cluster_slots(const Surface *surface) {
    size_t fan = (size_t)CLUSTER_SIZE * MAX_CLIPPED_CORNERS;
    return SLOTS_FOR(fan * (4 * sizeof(ArenaSlot) + (size_t)surface->tiles_down * sizeof(uint32_t)));
}

// A sorted list gets more room, since it costs more to run out of it.
void workspace_lay_out(Workspace *workspace, Layout *layout, const DrawList *list, bool has_layers,
                       int threads) {
    double slots = cluster_slots(list->surface) + (double)threads * PAGE_SLOTS + 2 * list_cost(list);
    DrawList sorted = *list;
    sorted.is_sorted = true;
    if (has_layers)
        slots += MAX_LOGGED_SLOTS + 8 * list_cost(&sorted);
    workspace->arena.capacity = (uint32_t)MIN(slots, MAX_ARENA_SLOTS);
    workspace->arena.slots = LAYOUT_ARRAY(layout, ArenaSlot, workspace->arena.capacity);
    workspace->chunks = LAYOUT_ARRAY(layout, Chunk, MAX_CHUNKS);
    workspace->workers = LAYOUT_ARRAY(layout, Worker, (size_t)threads);
    workspace->worker_count = threads;
    for (int k = 0; k < threads; k++) {
        Layers *layers =
            has_layers && (size_t)k < surface_tile_count(list->surface) ? layers_lay_out(layout, list) : NULL;
        if (workspace->workers)
            workspace->workers[k].layers = layers;
    }
}

// Moves on by whole instances or whole clusters, and by at least one.
static Cursor advance(const DrawList *list, Cursor at, int64_t cost) {
    while (cost > 0 && at.draw < list->end) {
        const Draw *draw = &list->draws[at.draw];
        int64_t each = (int64_t)instance_cost(draw);
        if (!list_has(list, at.draw)) {
            at.instance = draw->instance_count;
        } else if (at.cluster == 0 && each <= cost) {
            uint32_t instances = (uint32_t)MIN(cost / each, draw->instance_count - at.instance);
            at.instance += instances;
            cost -= instances * each;
        } else {
            uint32_t total = mesh_cluster_count(draw->style->mesh);
            uint32_t clusters = (uint32_t)MIN(divide_up((size_t)cost, CLUSTER_SIZE), total - at.cluster);
            at.cluster += clusters;
            cost -= (int64_t)clusters * CLUSTER_SIZE;
            if (at.cluster == total)
                at = (Cursor){at.draw, at.instance + 1, 0};
        }
        if (at.instance == draw->instance_count)
            at = (Cursor){at.draw + 1, 0, 0};
    }
    return at;
}

static void run_chunk(void *context, size_t index, int worker) {
    Round *round = context;
    Worker *own = &round->workspace->workers[worker];
    DISPATCH(geometry_run)(round->list, &round->workspace->chunks[index], &own->geometry, &own->programs);
}

// Every tile looks at every chunk, so they are as large as sharing out the work and the arena allows. A
// sorted list must be able to get through in one round.
static void rewind_geometry(Round *round) {
    const DrawList *list = round->list;
    double cost = list_cost(list);
    round->workers = cost < THREADED_COST ? 1 : round->workspace->worker_count;
    double share = MIN(cost, MAX_ARENA_SLOTS) / (CHUNKS_PER_WORKER * MAX(round->workers, 2));
    round->chunk_cost =
        (int64_t)MAX(MAX(share, 4 * CLUSTER_SIZE), list->is_sorted ? 2 * cost / MAX_CHUNKS : 0);
    round->at = (Cursor){rect_is_empty(list->view->drawn) || cost == 0 ? list->end : list->first, 0, 0};
}

static bool is_finished(const Round *round) {
    return round->at.draw >= round->list->end;
}

// Keeps the chunks before the first that found the arena full.
static void try_geometry(Round *round, uint32_t kept_slots) {
    Workspace *workspace = round->workspace;
    arena_reset(&workspace->arena, kept_slots);
    for (int k = 0; k < round->workers; k++) {
        workspace->workers[k].geometry.binner.arena = &workspace->arena;
        workspace->workers[k].geometry.binner.page = (ArenaPage){0, 0};
    }
    size_t count = 0;
    for (Cursor at = round->at; count < MAX_CHUNKS && at.draw < round->list->end; count++) {
        workspace->chunks[count].start = at;
        at = workspace->chunks[count].end = advance(round->list, at, round->chunk_cost);
    }
    parallel_for(count, round->workers, run_chunk, round);
    for (round->chunk_count = 0;
         round->chunk_count < count && workspace->chunks[round->chunk_count].complete;)
        round->at = workspace->chunks[round->chunk_count++].end;
}

// One cluster on one thread always fits.
static void run_geometry(Round *round, uint32_t kept_slots) {
    try_geometry(round, kept_slots);
    while (round->chunk_count == 0 && !is_finished(round)) {
        round->workers = round->chunk_cost == 1 ? 1 : round->workers;
        round->chunk_cost = round->chunk_cost > CLUSTER_SIZE ? round->chunk_cost / 4 : 1;
        try_geometry(round, kept_slots);
    }
}

static Canvas *start_tile(const Round *round, Cell place, int worker) {
    Worker *own = &round->workspace->workers[worker];
    Canvas *canvas = &own->canvas;
    canvas->list = round->list;
    canvas->arena = &round->workspace->arena;
    canvas->programs = &own->programs;
    canvas->layers = round->list->is_sorted && round->list->end > 0 ? own->layers : NULL;
    tile_locate(&canvas->tile, round->list->surface, place);
    bool clears = round->clear && !rect_is_empty(rect_overlap(round->clear->rect, canvas->tile.rect));
    canvas->clear = clears ? round->clear : NULL;
    canvas->is_open = false;
    canvas->window = WHOLE_TILE;
    canvas->log.count = canvas->log.run_count = 0;
    return canvas;
}

// Shades and composites what has been covered. Returns whether the tile has another window to cover.
static bool finish_window(const Round *round, Canvas *canvas, int worker) {
    const Compositing *compositing = round->compositing;
    if (!canvas->is_open) {
        bool has_work = compositing && !rect_is_empty(rect_overlap(compositing->pixels, canvas->tile.rect));
        if (!canvas->clear && !has_work)
            return false;
        DISPATCH(tile_open)(&canvas->tile, canvas->clear, has_work ? TILE_COLORED : TILE_CLEARED);
    }
    if (canvas->layers)
        DISPATCH(canvas_shade_layers)(canvas);
    else
        DISPATCH(canvas_shade)(canvas);
    if (compositing)
        compositing->run(compositing->context, canvas, worker);
    if (window_advance(&canvas->window))
        return true;
    DISPATCH(tile_close)(&canvas->tile);
    round->listener(round->context, &canvas->tile);
    return false;
}

static void run_tile(void *context, size_t index, int worker) {
    Round *round = context;
    Canvas *canvas = start_tile(round, rect_cell(round->tiles, index), worker);
    do
        DISPATCH(canvas_cover)(canvas, round->workspace->chunks, round->chunk_count);
    while (finish_window(round, canvas, worker));
}

// `pixels` holds whole tiles, or ends with the surface.
static void run_tiles(Round *round, Rect pixels) {
    Rect tiles = NO_RECT;
    size_t work = 0;
    for (size_t k = 0; k < round->chunk_count; k++) {
        tiles = rect_around(tiles, round->workspace->chunks[k].tiles);
        work += round->workspace->chunks[k].record_count;
    }
    if (round->clear && !rect_is_empty(round->clear->rect))
        tiles = rect_around(tiles, tiles_under(round->clear->rect));
    if (round->compositing && !rect_is_empty(round->compositing->pixels)) {
        tiles = rect_around(tiles, tiles_under(round->compositing->pixels));
        work += rect_area(round->compositing->pixels); // a ray costs as much as a record
    }
    round->tiles = tiles = rect_overlap(tiles, tiles_under(pixels));
    if (rect_is_empty(tiles))
        return;
    size_t count = rect_area(tiles);
    bool is_small = count + work / RECORDS_LIKE_A_TILE < THREADED_TILE_WORK;
    parallel_for_neighbors((uint32_t)count, is_small ? 1 : round->workspace->worker_count, run_tile, round);
}

void rasterize(const DrawList *list, const Clear *clear, Workspace *workspace, TileListener *listener,
               void *context) {
    Round round = {list, clear, workspace, listener, context, .compositing = NULL};
    rewind_geometry(&round);
    do {
        run_geometry(&round, 0);
        run_tiles(&round, surface_rect(list->surface));
        round.clear = NULL;
    } while (!is_finished(&round));
}

// For a tile whose records alone overflow the arena. Each of its windows takes all the rounds. `view` is the
// list's.
static void run_crowded_tile(Round *round, View *view, Cell place) {
    Canvas *canvas = start_tile(round, place, 0);
    const Rect drawn = view->drawn;
    do {
        view->drawn = rect_overlap(drawn, window_pixels(canvas));
        rewind_geometry(round);
        while (!is_finished(round)) {
            run_geometry(round, canvas_keep_records(canvas, &round->workspace->arena));
            DISPATCH(canvas_cover)(canvas, round->workspace->chunks, round->chunk_count);
        }
    } while (finish_window(round, canvas, 0));
}

// NOLINTNEXTLINE(misc-no-recursion): each level halves the tiles
static void sort_tiles(Round round, Rect tiles) {
    Rect pixels = {tiles.x0 * TILE_SIZE, tiles.y0 * TILE_SIZE, tiles.x1 * TILE_SIZE, tiles.y1 * TILE_SIZE};
    pixels = rect_overlap(pixels, surface_rect(round.list->surface));
    View view = *round.list->view;
    view.drawn = rect_overlap(view.drawn, pixels);
    DrawList list = *round.list;
    list.view = &view;
    round.list = &list;
    rewind_geometry(&round);
    try_geometry(&round, 0);
    if (is_finished(&round)) {
        run_tiles(&round, pixels);
    } else if (rect_area(tiles) == 1) {
        run_crowded_tile(&round, &view, (Cell){tiles.x0, tiles.y0});
    } else {
        Rect first = tiles, second = tiles;
        if (tiles.x1 - tiles.x0 > tiles.y1 - tiles.y0)
            first.x1 = second.x0 = (tiles.x0 + tiles.x1) / 2;
        else
            first.y1 = second.y0 = (tiles.y0 + tiles.y1) / 2;
        sort_tiles(round, first);
        sort_tiles(round, second);
    }
}

void rasterize_sorted(const DrawList *list, const Clear *clear, const Compositing *compositing,
                      Workspace *workspace, TileListener *listener, void *context) {
    sort_tiles((Round){list, clear, workspace, listener, context, .compositing = compositing},
               tiles_under(surface_rect(list->surface)));
}
