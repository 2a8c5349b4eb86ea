// Draws an isosurface or a slice on one tile, with a ray for each sample.
#include "pass/place_wide.h"
#include "pass/volumes.h"

typedef struct {
    Rays rays[MAX_APPROACHING];
    TilePart places[MAX_APPROACHING];
    int samples[MAX_APPROACHING];
    const SurfaceJob *job;
    Tile *tile;
    int count;
} SurfaceQueue;

// Where the center's ray misses the surface, the sample's depth stands in.
static void set_center_depth(const VolumeView *view, Tile *tile, TilePart place, wmask hit, wfloat depth) {
    Rays rays;
    wfloat center = depth, rgba[4];
    cast_rays(view, tile, place, *sample_positions(1), hit, &rays);
    wmask meets = WIDE(meet_surface)(view, &rays, wf(0), &center, rgba);
    store_where(plane_part(tile->center_depth, place.block, place.part), hit,
                (wint)wf_select(meets, center, depth));
}

static void draw_surface(const SurfaceJob *job, Tile *tile, const Rays *rays, TilePart place, int sample) {
    void *stored = sample_part(tile, tile->depth, place, sample);
    wfloat depth, rgba[4];
    wmask hit = WIDE(meet_surface)(&job->view, rays, wf_load(stored), &depth, rgba);
    if (!mask_bits(hit))
        return;
    store_where(stored, hit, (wint)depth);
    if (tile->center_depth && sample == 0)
        set_center_depth(&job->view, tile, place, hit, depth);
    if (tile->ids)
        store_where(sample_part(tile, tile->ids, place, sample), hit, wi((int32_t)job->id));
    if (tile->color_words)
        store_colors(color_part(tile, place, sample, tile->samples > 1), tile->format, tile->color_words, hit,
                     rgba);
}

static void flush(SurfaceQueue *queue) {
    WIDE(approach)(&queue->job->view, queue->rays, queue->count);
    for (int i = 0; i < queue->count; i++)
        if (mask_bits(has_length(&queue->rays[i])))
            draw_surface(queue->job, queue->tile, &queue->rays[i], queue->places[i], queue->samples[i]);
    queue->count = 0;
}

static void enqueue(SurfaceQueue *queue, TilePart place, int sample, wmask lanes) {
    Rays *rays = &queue->rays[queue->count];
    cast_rays(&queue->job->view, queue->tile, place, sample_positions(queue->tile->samples)[sample], lanes,
              rays);
    queue->places[queue->count] = place, queue->samples[queue->count] = sample;
    queue->count += mask_bits(has_length(rays)) != 0;
    if (queue->count == MAX_APPROACHING)
        flush(queue);
}

void WIDE(surface_tile)(const SurfaceJob *job, Tile *tile) {
    SurfaceQueue queue;
    queue.job = job, queue.tile = tile, queue.count = 0;
    PixelMask masks[TILE_BLOCKS];
    tile_mask_rect(tile, job->pixels, masks);
    for (int block = 0; block < TILE_BLOCKS; block++)
        for (int part = 0; part < PARTS; part++)
            for (int s = 0; s < tile->samples && part_bits(masks[block], part); s++)
                enqueue(&queue, (TilePart){block, part}, s, mask_from_bits(part_bits(masks[block], part)));
    flush(&queue);
}
