#include "target/target.h"

#include "base/parallel.h"

#include <stdatomic.h>
#include <string.h>

#define THREADED_TILES 8

// Not the target's address, which another may get while one of its images lives on.
static const void *new_identity(void) {
    static atomic_uintptr_t count;
    return (const void *)++count; // NOLINT(performance-no-int-to-ptr): it is only compared
}

void target_lay_out(Target *target, Layout *layout, bool has_ids) {
    Surface *surface = &target->surface;
    surface->color = target->image;
    if (target->image && target->filter != RESOLVE_BOX) {
        surface->color = &target->unfiltered;
        image_lay_out(surface->color, layout, surface->width, surface->height, target->image->format);
        if (layout->base)
            memset(surface->color->pixels, 0, image_bytes(surface->color));
    }
    surface_lay_out(surface, layout, target->image ? format_words(target->image->format) : 0, has_ids);
    target->deep = NO_RECT;
    target->identity = new_identity();
    if (target->image) {
        target->image->target = target->identity;
        target->rendered_version = target->image->version;
    }
}

typedef struct {
    Target *target;
    Readout readout;
} Filling;

static void fill_task(void *context, size_t index, int worker) {
    (void)worker;
    const Filling *job = context;
    const Surface *surface = &job->target->surface;
    if (!(surface->tiles[index].stale_readouts >> job->readout & 1))
        return;
    Tile tile;
    tile_locate(&tile, surface, rect_cell(tiles_under(surface_rect(surface)), index));
    DISPATCH(readout_tile)(job->target, job->readout, &tile);
    tile.state->stale_readouts &= (uint8_t) ~(1u << job->readout);
}

static void fill_readout(const Image *image) {
    Filling job = {image->filler, 0};
    while (job.target->readouts[job.readout] != image)
        job.readout++;
    job.target->readouts[job.readout]->fill = NULL;
    size_t count = surface_tile_count(&job.target->surface), stale = 0;
    for (size_t k = 0; k < count; k++)
        stale += job.target->surface.tiles[k].stale_readouts >> job.readout & 1;
    if (stale)
        parallel_for(count, stale < THREADED_TILES ? 1 : parallel_threads(), fill_task, &job);
}

void target_attach(Target *target, Readout readout, Image *image) {
    target->readouts[readout] = image;
    image->target = target->identity;
    image->fill = fill_readout, image->filler = target;
    for (size_t k = 0; k < surface_tile_count(&target->surface); k++)
        target->surface.tiles[k].stale_readouts |= (uint8_t)(1u << readout);
}

static Rect depth_that_stays(const Target *target, const DepthChange *change) {
    return rect_holds(change->cleared, target->deep) ? NO_RECT : target->deep;
}

bool target_needs_history(const Target *target, const DepthChange *change) {
    return !target->surface.history && !rect_is_empty(change->written) &&
           !rect_is_empty(depth_that_stays(target, change)) &&
           // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a false alarm only costs memory
           memcmp(&target->map, &change->map, sizeof change->map) != 0;
}

void target_lay_out_history(Target *target, Layout *layout) {
    size_t count = surface_tile_count(&target->surface);
    TileHistory *history = LAYOUT_ARRAY(layout, TileHistory, count);
    if (!history)
        return;
    for (size_t k = 0; k < count; k++)
        history[k].map = target->map, history[k].has_past = false;
    target->surface.history = history;
}

void target_begin(Target *target, const DepthChange *change) {
    Surface *surface = &target->surface;
    target->deep = depth_that_stays(target, change);
    surface->map = NULL;
    if (!rect_is_empty(change->written)) {
        target->deep = rect_around(target->deep, change->written);
        target->map = change->map;
        surface->map = &target->map;
    }
    target->eager_readouts = 0;
    for (Readout readout = 0; readout < READOUT_COUNT; readout++)
        if (target->readouts[readout] && !target->readouts[readout]->fill)
            target->eager_readouts |= 1u << readout;
    if (target->image && target->image->version != target->rendered_version)
        for (size_t k = 0; k < surface_tile_count(surface); k++)
            surface->tiles[k].edited = true;
}

void target_tile_closed(void *context, const Tile *tile) {
    const Target *target = context;
    for (Readout readout = 0; readout < READOUT_COUNT; readout++)
        if (target->eager_readouts >> readout & 1)
            DISPATCH(readout_tile)(target, readout, tile);
    tile->state->stale_readouts = (uint8_t)~target->eager_readouts;
}

typedef struct {
    const Target *target;
    Rect tiles;
} Filtering;

static void filter_task(void *context, size_t index, int worker) {
    (void)worker;
    const Filtering *job = context;
    DISPATCH(filter_tile)
    (job->target, surface_tile_rect(&job->target->surface, rect_cell(job->tiles, index)));
}

void target_end(Target *target, Rect changed) {
    if (target->surface.color == &target->unfiltered && !rect_is_empty(changed)) {
        Rect reached = {changed.x0 - 1, changed.y0 - 1, changed.x1 + 1, changed.y1 + 1};
        Filtering job = {target, tiles_under(rect_overlap(reached, surface_rect(&target->surface)))};
        size_t count = rect_area(job.tiles);
        parallel_for(count, count < THREADED_TILES ? 1 : parallel_threads(), filter_task, &job);
    }
    if (target->image)
        target->rendered_version = ++target->image->version;
    for (Readout readout = 0; readout < READOUT_COUNT; readout++) {
        Image *image = target->readouts[readout];
        if (image)
            image->version++, image->fill = image->is_pinned ? NULL : fill_readout;
    }
}
