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
    size_t chunk_count;
    Rect tiles;
} Round;

static uint64_t instance_cost(const Draw *draw) {
    return (uint64_t)draw->style->mesh->primitive_count + INSTANCE_COST;
}

static double list_cost(const DrawList *list) {
    double cost = 0;
    for (size_t k = list->first; k < list->end; k++)
        cost += (double)instance_cost(&list->draws[k]) * list->draws[k].instance_count;
    return cost;
}

// Enough for one cluster at its worst: every triangle clipped into a fan that crosses every row of tiles.
static uint32_t cluster_slots(const Surface *surface) {
    size_t fan = (size_t)CLUSTER_SIZE * MAX_CLIPPED_CORNERS;
    return SLOTS_FOR(fan * (4 * sizeof(ArenaSlot) + (size_t)surface->tiles_down * sizeof(uint32_t)));
}

void workspace_lay_out(Workspace *workspace, Layout *layout, const DrawList *list, int threads) {
    double slots = cluster_slots(list->surface) + (double)threads * PAGE_SLOTS + 2 * list_cost(list);
    workspace->arena.capacity = (uint32_t)MIN(slots, MAX_ARENA_SLOTS);
    workspace->arena.slots = LAYOUT_ARRAY(layout, ArenaSlot, workspace->arena.capacity);
    workspace->chunks = LAYOUT_ARRAY(layout, Chunk, MAX_CHUNKS);
    workspace->workers = LAYOUT_ARRAY(layout, Worker, (size_t)threads);
    workspace->worker_count = threads;
}

// Moves on by whole instances or whole clusters, and by at least one.
static Cursor advance(const DrawList *list, Cursor at, int64_t cost) {
    while (cost > 0 && at.draw < list->end) {
        const Draw *draw = &list->draws[at.draw];
        int64_t each = (int64_t)instance_cost(draw);
        if (at.cluster == 0 && each <= cost) {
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

// Keeps the chunks before the first that found the arena full.
static void run_geometry(Round *round, Cursor at, int64_t chunk_cost, int workers) {
    Workspace *workspace = round->workspace;
    arena_reset(&workspace->arena, 0);
    for (int k = 0; k < workers; k++) {
        workspace->workers[k].geometry.binner.arena = &workspace->arena;
        workspace->workers[k].geometry.binner.page = (ArenaPage){0, 0};
    }
    size_t count = 0;
    for (; count < MAX_CHUNKS && at.draw < round->list->end; count++) {
        workspace->chunks[count].start = at;
        at = workspace->chunks[count].end = advance(round->list, at, chunk_cost);
    }
    parallel_for(count, workers, run_chunk, round);
    round->chunk_count = 0;
    while (round->chunk_count < count && workspace->chunks[round->chunk_count].complete)
        round->chunk_count++;
}

static void run_tile(void *context, size_t index, int worker) {
    Round *round = context;
    Workspace *workspace = round->workspace;
    Canvas *canvas = &workspace->workers[worker].canvas;
    canvas->list = round->list;
    canvas->arena = &workspace->arena;
    canvas->programs = &workspace->workers[worker].programs;
    Tile *tile = &canvas->tile;
    tile_locate(tile, round->list->surface, rect_cell(round->tiles, index));
    bool clears = round->clear && !rect_is_empty(rect_overlap(round->clear->rect, tile->rect));
    if (!DISPATCH(canvas_draw)(canvas, workspace->chunks, round->chunk_count, clears ? round->clear : NULL))
        return;
    DISPATCH(tile_close)(tile);
    if (round->listener)
        round->listener(round->context, tile);
}

static void run_tiles(Round *round) {
    Rect tiles = NO_RECT;
    size_t records = 0;
    for (size_t k = 0; k < round->chunk_count; k++) {
        tiles = rect_around(tiles, round->workspace->chunks[k].tiles);
        records += round->workspace->chunks[k].record_count;
    }
    if (round->clear && !rect_is_empty(round->clear->rect))
        tiles = rect_around(tiles, tiles_under(round->clear->rect));
    round->tiles = tiles = rect_overlap(tiles, tiles_under(surface_rect(round->list->surface)));
    if (rect_is_empty(tiles))
        return;
    size_t count = rect_area(tiles);
    bool is_small = count + records / RECORDS_LIKE_A_TILE < THREADED_TILE_WORK;
    parallel_for(count, is_small ? 1 : round->workspace->worker_count, run_tile, round);
}

void rasterize(const DrawList *list, const Clear *clear, Workspace *workspace, TileListener *listener,
               void *context) {
    Round round = {list, clear, workspace, listener, context, 0, NO_RECT};
    double cost = list_cost(list);
    int workers = cost < THREADED_COST ? 1 : workspace->worker_count;
    // Every tile looks at every chunk, so they are as large as sharing out the work and the arena allows.
    int64_t chunk_cost =
        (int64_t)MAX(MIN(cost, MAX_ARENA_SLOTS) / (CHUNKS_PER_WORKER * MAX(workers, 2)), 4 * CLUSTER_SIZE);
    Cursor at = {rect_is_empty(list->view->drawn) ? list->end : list->first, 0, 0};
    do {
        run_geometry(&round, at, chunk_cost, workers);
        if (round.chunk_count == 0 && at.draw < list->end) {
            // One cluster on one thread always fits.
            workers = chunk_cost == 1 ? 1 : workers;
            chunk_cost = chunk_cost > CLUSTER_SIZE ? chunk_cost / 4 : 1;
            continue;
        }
        run_tiles(&round);
        round.clear = NULL;
        at = round.chunk_count ? workspace->chunks[round.chunk_count - 1].end : at;
    } while (at.draw < list->end);
}
