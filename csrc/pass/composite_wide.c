// Composites a tile's sorted fragments and media, from front to back, over what is opaque.
//
// A pixel's samples share the ray through its center, and each takes what that has met when it reaches the
// sample's depth. They go apart, with a ray each, wherever they would not meet the same things in one order.
#include "pass/light_wide.h"
#include "pass/media_wide.h"
#include "raster/layers_wide.h"

// What a vector of rays has met so far.
typedef struct {
    wfloat light[LIGHT_CHANNELS];
    wfloat z;
    wint has_id;
} Gathered;

_Static_assert(sizeof(Gathered) * PARTS * MAX_SAMPLES <= sizeof(CarryRoom), "a block fits the carry");

// The media along a vector of rays.
typedef struct {
    MediumRays *crossings;
    int count;
    bool has_backdrop;
    wfloat backdrop_z, backdrop[4]; // of the nearest maximum projections
} Path;

// A part of a block that waits for its shared rays to approach their medium.
typedef struct {
    TilePart place;
    unsigned shared, apart; // lanes
    Path path;
    wfloat stops[MAX_SAMPLES]; // the z of what is opaque
} Pending;

typedef struct {
    const Media *media;
    Canvas *canvas;
    Tile *tile;
    int channels;
    const Medium *nearby[MAX_PASS_VOLUMES]; // those that reach the tile
    int nearby_count;
    bool has_grid; // some of them are not uniform
    MediumRays *shared_crossings, *own_crossings;
    Gathered *carry;
    Pending queue[QUEUED_RAYS];
    int queued;
} Compositor;

_Static_assert(QUEUED_RAYS <= MAX_APPROACHING, "the queue approaches together");

INLINE WideNdc place_ndc(const Compositor *compositor, TilePart place, SamplePosition position) {
    const Tile *tile = compositor->tile;
    return map_place(&compositor->media->map, part_columns(tile, place), part_rows(tile, place), position);
}

// Infinite for the background, and for the depths of an oblique camera that no ray reaches.
INLINE wfloat z_of_depth(const DistanceMap *map, WideNdc place, wfloat depth) {
    wmask is_reached = wf_lt(wf(0), depth) & wf_lt(wf(0), map_row(map, MAP_DIVISOR, place, depth));
    return wf_select(is_reached, map_z(map, place, depth), wf(INFINITY));
}

static bool reaches_block(const Medium *medium, const Tile *tile, int block) {
    int x = tile->rect.x0 + block_x(block), y = tile->rect.y0 + block_y(block);
    return !rect_is_empty(rect_overlap(medium->pixels, (Rect){x, y, x + BLOCK_SIZE, y + BLOCK_SIZE}));
}

// Boxes that only touch do not mix.
static void join_backdrop(Path *path, const MediumRays *maximum) {
    const wfloat *color = maximum->materials->channels, z = path->backdrop_z;
    wmask joins =
        wf_le(maximum->end, z) | wf_lt(crossing_z(maximum, maximum->rays.enter), z - wf_abs(z) * 0x1p-16F);
    joins &= wf_lt(wf(0), color[3]);
    UNROLL for (int c = 0; c < 4; c++) {
        path->backdrop[c] = wf_select(joins, wf_max(color[c], path->backdrop[c]), path->backdrop[c]);
    }
    path->backdrop_z = wf_select(joins, wf_max(maximum->end, z), z);
}

// The backdrop is the first of the maximum projections to end, with those that overlap it or overlap them in
// turn. It stands where they all have ended, and each channel is the brightest of theirs.
static void find_backdrop(Path *path, MediumRays *maxima, int count) {
    for (MediumRays *m = maxima; m < maxima + count; m++) {
        const VolumeView *view = &m->medium->view;
        wfloat *color = m->materials->channels;
        WIDE(color_of_max)
        (view, WIDE(march_max)(view, &m->rays, m->rays.enter, m->rays.exit, wf(-INFINITY)), color);
        path->backdrop_z =
            wf_select(wf_lt(wf(0), color[3]), wf_min(m->end, path->backdrop_z), path->backdrop_z);
    }
    for (bool has_grown = true; has_grown;) {
        const wfloat before = path->backdrop_z;
        for (const MediumRays *m = maxima; m < maxima + count; m++)
            join_backdrop(path, m);
        has_grown = mask_bits(wf_lt(before, path->backdrop_z));
    }
    path->has_backdrop = count > 0;
}

// The maximum projections borrow the last of the crossings.
static void find_path(const Compositor *compositor, TilePart place, SamplePosition position, unsigned lanes,
                      wfloat stop, MediumRays *crossings, Path *path) {
    *path = (Path){crossings, .backdrop_z = wf(INFINITY)};
    int first_max = compositor->nearby_count;
    for (int k = 0; k < compositor->nearby_count; k++) {
        const Medium *medium = compositor->nearby[k];
        MediumRays *crossing = &crossings[medium->kind == MEDIUM_MAX ? first_max - 1 : path->count];
        if (!reaches_block(medium, compositor->tile, place.block) ||
            !mask_bits(WIDE(cross_medium)(medium, &compositor->media->map, compositor->tile, place, position,
                                          mask_from_bits(lanes), crossing)))
            continue;
        crossing->end = wf_min(crossing_z(crossing, crossing->rays.exit), stop);
        crossing->rays.exit = crossing_at(crossing, stop);
        if (medium->kind == MEDIUM_MAX)
            first_max--;
        else
            path->count += mask_bits(has_length(&crossing->rays)) != 0;
    }
    find_backdrop(path, crossings + first_max, compositor->nearby_count - first_max);
}

static const wfloat NO_TINT[3];

// The marchers know only of alpha, so behind a tint they start afresh.
static void march_behind_tint(const Path *path, wfloat from, wfloat to, wfloat light[LIGHT_CHANNELS]) {
    wmask is_tinted = wf_lt(wf(0), light[TINT] + light[TINT + 1] + light[TINT + 2]);
    wfloat marched[4];
    UNROLL for (int c = 0; c < 4; c++) {
        marched[c] = wf_select(is_tinted, wf(0), light[c]);
    }
    WIDE(march_media)(path->crossings, path->count, from, to, marched);
    UNROLL for (int c = 0; c < 4; c++) {
        light[c] = wf_select(is_tinted, light[c], marched[c]);
    }
    add_behind(marched, NO_TINT, is_tinted, light, LIGHT_CHANNELS);
}

INLINE void march_to(const Compositor *compositor, const Path *path, wfloat z, Gathered *gathered) {
    z = wf_max(wf_min(z, path->backdrop_z), gathered->z);
    if (path->count && compositor->channels > TINT)
        march_behind_tint(path, gathered->z, z, gathered->light);
    else if (path->count)
        WIDE(march_media)(path->crossings, path->count, gathered->z, z, gathered->light);
    gathered->z = z;
}

// A sample takes the id of the nearest fragment that has one and is not wholly clear.
static void write_ids(const Compositor *compositor, TilePart place, int sample, wint fragment, wmask lanes,
                      Gathered *gathered) {
    const Canvas *canvas = compositor->canvas;
    lanes &= wi_eq(gathered->has_id, wi(0));
    if (!mask_bits(lanes))
        return;
    wint instance = wi_gather(canvas->layers->instances, fragment);
    lanes &= mask_not(wi_eq(instance, wi(NO_SLOT)));
    wint id =
        wi_gather(canvas->arena->slots, instance * ARENA_SLOT_WORDS + (int32_t)(offsetof(Instance, id) / 4));
    for (int s = 0; s < canvas->tile.samples; s++)
        if (sample == ALL_SAMPLES || s == sample)
            store_where(sample_part(&canvas->tile, canvas->tile.ids, place, s), lanes, id);
    gathered->has_id = wi_select(lanes, wi(1), gathered->has_id);
}

// Goes through the rows that have just been stacked. None of them is taken to lie beyond `stop`.
static void gather_rows(const Compositor *compositor, TilePart place, int sample, int count, unsigned lanes,
                        const Path *path, wfloat stop, Gathered *gathered) {
    const Canvas *canvas = compositor->canvas;
    const Stacked *rows = layers_rows(canvas);
    WideNdc ndc = place_ndc(compositor, place, sample_position(canvas->tile.samples, sample));
    for (const Stacked *row = rows; row < rows + count; row++) {
        wmask is_there = mask_from_bits(lanes) & wi_lt(wi(-1), row->depth);
        if (path->count || path->has_backdrop) {
            wfloat z = wf_min(z_of_depth(&compositor->media->map, ndc, (wfloat)row->depth), stop);
            march_to(compositor, path, wf_select(is_there, z, gathered->z), gathered);
            is_there &= wf_le(z, path->backdrop_z);
        }
        wfloat rgba[4], tint[4] = {0}, *light = gathered->light;
        gather_colors(canvas->layers->colors, row->fragment, rgba);
        wmask hides = is_there & wf_lt(wf(0), rgba[3]), glows = is_there & wf_lt(rgba[3], wf(0));
        if (compositor->channels > TINT) {
            gather_colors(canvas->layers->tints, row->fragment, tint);
            add_tinted(rgba, light + TINT, glows, light + GLOW);
        }
        add_behind(rgba, tint, hides, light, compositor->channels);
        if (compositor->channels > GLOW) {
            rgba[3] = -rgba[3];
            add_dimmed(rgba, light[3], glows, light + GLOW);
        }
        if (canvas->tile.ids)
            write_ids(compositor, place, sample, row->fragment, hides | glows, gathered);
    }
}

INLINE void take_light(const Compositor *compositor, const Path *path, const Gathered *gathered, wmask lanes,
                       wfloat light[LIGHT_CHANNELS]) {
    for (int c = 0; c < compositor->channels; c++)
        light[c] = wf_select(lanes, gathered->light[c], light[c]);
    if (path->has_backdrop)
        add_behind(path->backdrop, NO_TINT, lanes, light, compositor->channels);
}

// Marches from each sample's stop to the next, so that no stretch of a ray is marched twice.
static void gather_shared(const Compositor *compositor, Pending *pending, wfloat lights[][LIGHT_CHANNELS]) {
    const int samples = compositor->tile->samples;
    const wfloat *stops = pending->stops;
    Gathered gathered = {.z = wf(-INFINITY)};
    wfloat stop = stops[0];
    for (int s = 1; s < samples; s++)
        stop = wf_min(stops[s], stop);
    const Canvas *canvas = compositor->canvas;
    if (canvas->layers && canvas->layers->counts[pending->place.block]) {
        unsigned close = 0;
        int count =
            WIDE(layers_stack)(canvas, pending->place.block, pending->place.part, ALL_SAMPLES, &close);
        pending->apart |= pending->shared & close, pending->shared &= ~close;
        gather_rows(compositor, pending->place, ALL_SAMPLES, count, pending->shared, &pending->path, stop,
                    &gathered);
    }
    for (wmask lanes = mask_from_bits(pending->shared); mask_bits(lanes);) {
        march_to(compositor, &pending->path, wf_select(lanes, stop, gathered.z), &gathered);
        wfloat next = wf(INFINITY);
        wmask goes_on = mask_from_bits(0);
        for (int s = 0; s < samples; s++) {
            take_light(compositor, &pending->path, &gathered, lanes & wf_eq(stops[s], stop), lights[s]);
            wmask is_farther = wf_lt(stop, stops[s]);
            next = wf_select(is_farther, wf_min(stops[s], next), next), goes_on |= is_farther;
        }
        lanes &= goes_on, stop = next;
    }
}

// A block that is sliced carries on where its last slice ended.
static void gather_apart(const Compositor *compositor, const Pending *pending, int sample,
                         wfloat light[LIGHT_CHANNELS]) {
    const Canvas *canvas = compositor->canvas;
    const LayerWindow *window = &canvas->window;
    TilePart place = pending->place;
    Gathered *gathered = &compositor->carry[place.part * MAX_SAMPLES + sample];
    if (window->ceiling == UINT64_MAX)
        *gathered = (Gathered){.z = wf(-INFINITY)};
    Path path;
    find_path(compositor, place, sample_positions(canvas->tile.samples)[sample], pending->apart,
              pending->stops[sample], compositor->own_crossings, &path);
    if (canvas->layers && canvas->layers->counts[place.block])
        gather_rows(compositor, place, sample,
                    WIDE(layers_stack)(canvas, place.block, place.part, sample, NULL), pending->apart, &path,
                    pending->stops[sample], gathered);
    if (window->floor != 0)
        return;
    march_to(compositor, &path, pending->stops[sample], gathered);
    take_light(compositor, &path, gathered, mask_from_bits(pending->apart), light);
}

static void finish_part(const Compositor *compositor, Pending *pending) {
    Tile *tile = compositor->tile;
    wfloat lights[MAX_SAMPLES][LIGHT_CHANNELS];
    for (int s = 0; s < tile->samples; s++)
        UNROLL for (int c = 0; c < LIGHT_CHANNELS; c++) {
            lights[s][c] = wf(0);
        }
    if (pending->shared)
        gather_shared(compositor, pending, lights);
    for (int s = 0; s < tile->samples && pending->apart; s++)
        gather_apart(compositor, pending, s, lights[s]);
    if (!tile->color_words || compositor->canvas->window.floor != 0)
        return;
    if (compositor->channels > GLOW)
        write_lights(tile, pending->place, lights, LIGHT_CHANNELS, compositor->nearby_count);
    else
        write_lights(tile, pending->place, lights, GLOW, compositor->nearby_count);
}

static bool queues_rays(const Compositor *compositor) {
    return compositor->nearby_count == 1 && compositor->nearby[0]->kind == MEDIUM_GRID;
}

static void flush(Compositor *compositor) {
    if (queues_rays(compositor)) {
        Rays rays[QUEUED_RAYS];
        int count = 0;
        for (const Pending *p = compositor->queue; p < compositor->queue + compositor->queued; p++)
            if (p->path.count)
                rays[count++] = p->path.crossings->rays;
        WIDE(approach)(&compositor->nearby[0]->view, rays, count);
        count = 0;
        for (const Pending *p = compositor->queue; p < compositor->queue + compositor->queued; p++)
            if (p->path.count)
                p->path.crossings->rays.enter = rays[count++].enter;
    }
    for (int k = 0; k < compositor->queued; k++)
        finish_part(compositor, &compositor->queue[k]);
    compositor->queued = 0;
}

// The lanes in which only some samples cross a medium, or in which they would find different maxima.
static unsigned find_edges_of_media(const Compositor *compositor, const Pending *pending) {
    const Tile *tile = compositor->tile;
    unsigned edges = 0;
    for (int k = 0; k < compositor->nearby_count; k++) {
        const Medium *medium = compositor->nearby[k];
        unsigned all = ALL_LANES, any = 0;
        for (int s = 0; s < tile->samples && reaches_block(medium, tile, pending->place.block); s++) {
            MediumRays crossing;
            wmask crosses =
                WIDE(cross_medium)(medium, &compositor->media->map, tile, pending->place,
                                   sample_positions(tile->samples)[s], mask_from_bits(ALL_LANES), &crossing);
            any |= mask_bits(crosses);
            if (medium->kind == MEDIUM_MAX)
                crosses &= wf_le(crossing_z(&crossing, crossing.rays.exit), pending->stops[s]);
            all &= mask_bits(crosses);
        }
        edges |= any & ~all;
    }
    return edges;
}

// Whether a block is sliced depends on the threads, so one that is deep enough for that never shares rays.
static unsigned find_lanes_apart(const Compositor *compositor, const Pending *pending) {
    const Canvas *canvas = compositor->canvas;
    const Layers *layers = canvas->layers;
    int block = pending->place.block;
    if (window_is_slice(&canvas->window) || (layers && layers->counts[block] > UNSLICED_LAYERS))
        return ALL_LANES;
    if (canvas->tile.samples == 1)
        return 0;
    if (canvas->list->shades_samples || (compositor->nearby_count && !compositor->has_grid))
        return ALL_LANES;
    return (layers ? part_bits(layers->partial[block], pending->place.part) : 0) |
           find_edges_of_media(compositor, pending);
}

static void enqueue(Compositor *compositor, TilePart place, unsigned lanes) {
    const Tile *tile = compositor->tile;
    Pending *pending = &compositor->queue[compositor->queued];
    pending->place = place;
    pending->path.count = 0, pending->path.has_backdrop = false;
    wfloat farthest = wf(-INFINITY);
    for (int s = 0; s < tile->samples; s++) {
        pending->stops[s] = wf(INFINITY);
        if (tile->state->has_depth && compositor->nearby_count)
            pending->stops[s] = z_of_depth(&compositor->media->map,
                                           place_ndc(compositor, place, sample_positions(tile->samples)[s]),
                                           wf_load(sample_part(tile, tile->depth, place, s)));
        farthest = wf_max(pending->stops[s], farthest);
    }
    pending->apart = lanes & find_lanes_apart(compositor, pending);
    pending->shared = lanes & ~pending->apart;
    if (pending->shared)
        find_path(compositor, place, *sample_positions(1), pending->shared, farthest,
                  compositor->shared_crossings + compositor->queued, &pending->path);
    const Layers *layers = compositor->canvas->layers;
    if (pending->apart || pending->path.count || pending->path.has_backdrop ||
        (layers && layers->counts[place.block]))
        compositor->queued++;
    if (compositor->queued == (queues_rays(compositor) ? QUEUED_RAYS : 1))
        flush(compositor);
}

void WIDE(composite_tile)(const Media *media, Canvas *canvas, int worker) {
    Compositor compositor; // too large to zero for each tile
    Tile *tile = &canvas->tile;
    compositor.media = media, compositor.canvas = canvas, compositor.tile = tile;
    compositor.channels = canvas->layers && canvas->layers->tints ? LIGHT_CHANNELS
                          : media->has_glow                       ? TINT
                                                                  : GLOW;
    compositor.nearby_count = compositor.queued = 0, compositor.has_grid = false;
    for (const Medium *medium = media->list; medium < media->list + media->count; medium++) {
        if (!rect_is_empty(rect_overlap(medium->pixels, tile->rect))) {
            compositor.nearby[compositor.nearby_count++] = medium;
            compositor.has_grid |= medium->kind != MEDIUM_UNIFORM;
        }
    }
    compositor.own_crossings = (MediumRays *)(media->crossings + media->room * (size_t)worker);
    compositor.shared_crossings = compositor.own_crossings + media->count;
    compositor.carry = (Gathered *)&media->carries[worker];

    bool is_slice = window_is_slice(&canvas->window);
    bool is_plain = !compositor.nearby_count && !media->has_glow && !tile->ids && !is_slice;
    bool is_fog = compositor.nearby_count == 1 && !compositor.has_grid;
    PixelMask drawn[TILE_BLOCKS];
    tile_mask_rect(tile, canvas->list->view->drawn, drawn);
    for (int block = canvas->window.first; block < canvas->window.end; block++) {
        bool has_layers = is_slice || (canvas->layers && canvas->layers->counts[block]);
        if (has_layers && is_plain && !canvas->layers->is_tinted[block]) {
            WIDE(composite_layers)(canvas, block);
        } else if (!has_layers && is_fog) {
            WIDE(composite_fog)(&compositor.nearby[0]->fog, &media->map, tile, block, drawn[block]);
        } else if (has_layers || compositor.nearby_count) {
            for (int part = 0; part < PARTS; part++)
                if (part_bits(drawn[block], part))
                    enqueue(&compositor, (TilePart){block, part}, part_bits(drawn[block], part));
        }
    }
    flush(&compositor);
}
