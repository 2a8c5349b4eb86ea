// Casts a volume's rays for one tile. A pixel's samples share the ray through its center, and each takes what
// that has met when it reaches the sample's depth. Samples have rays of their own only at the edges of the
// volume's box, on isosurfaces, and in a target that shades samples.
#include "pass/volumes.h"

#include "target/tile_wide.h"
#include "volume/march_wide.h"

// The samples that a vector of rays is cast for.
typedef struct {
    int block, part;
    int first_sample, sample_count;
} Place;

typedef struct {
    Rays rays[MAX_APPROACHING];
    Place places[MAX_APPROACHING];
    const VolumeJob *job;
    Tile *tile;
    int count;
} Queue;

INLINE uint32_t *sample_part(const Tile *tile, const void *store, Place place, int sample) {
    return plane_part(store, place.block * tile->samples + place.first_sample + sample, place.part);
}

// The planes of a sample's color. Unless `splits`, they may be those of all the pixel's samples.
INLINE uint32_t *color_part(Tile *tile, Place place, int sample, bool splits) {
    int words = tile->color_words;
    if (tile->samples == 1 || !splits)
        return plane_part(tile->colors, place.block * words, place.part);
    uint32_t *planes = split_block(tile, place.block, tile->samples, words);
    return plane_part(planes, (place.first_sample + sample) * words, place.part);
}

INLINE void lay_over(const Tile *tile, uint32_t *to, const wfloat premultiplied[4]) {
    wfloat alpha = premultiplied[3], rgba[4], under[4];
    wmask shows = wf_lt(wf(1e-30F), alpha);
    if (!mask_bits(shows))
        return;
    wfloat scale = 1 / alpha, most = wf(tile->color_words == 1 ? 1 : INFINITY);
    UNROLL for (int c = 0; c < 4; c++) {
        rgba[c] = c < 3 ? wf_min(premultiplied[c] * scale, most) : alpha;
    }
    load_colors(to, tile->format, tile->color_words, under);
    blend_over(rgba, under);
    store_colors(to, tile->format, tile->color_words, shows, under);
}

static void draw_surface(const VolumeJob *job, Tile *tile, const Rays *rays, Place place) {
    const VolumeView *view = &job->view;
    wfloat t = WIDE(march_iso)(view, rays);
    void *stored = sample_part(tile, tile->depth, place, 0);
    wfloat depth = wf_min(rays_depth(view, rays, t), wf(1));
    wmask hit = wf_lt(t, wf(INFINITY)) & wf_lt(wf_load(stored), depth);
    if (!mask_bits(hit))
        return;
    store_where(stored, hit, (wint)depth);
    if (tile->center_depth && place.first_sample == 0)
        store_where(plane_part(tile->center_depth, place.block, place.part), hit, (wint)depth);
    if (tile->ids)
        store_where(sample_part(tile, tile->ids, place, 0), hit, wi((int32_t)job->id));
    if (!tile->color_words)
        return;
    wfloat light = view->style.lit ? WIDE(light_at)(view, rays, t) : wf(1);
    const float *color = view->surface_color;
    wfloat rgba[4] = {light * color[0], light * color[1], light * color[2], wf(1)};
    store_colors(color_part(tile, place, 0, true), tile->format, tile->color_words, hit, rgba);
}

// Carries `color`, and for the maximum `highest`, on from start to end.
INLINE void march(const VolumeView *view, const Rays *rays, wfloat start, wfloat end, wfloat *highest,
                  wfloat color[4]) {
    if (view->style.mode == VOLUME_COMPOSITE) {
        WIDE(march_composite)(view, rays, start, end, color);
    } else {
        *highest = WIDE(march_max)(view, rays, start, end, *highest);
        WIDE(color_of_max)(view, *highest, color);
    }
}

// Marches from each stop to the next, so that no stretch of a ray is marched twice.
static void draw_in_stages(const VolumeView *view, Tile *tile, const Rays *rays, Place place,
                           const wfloat stops[]) {
    wfloat color[4] = {0}, highest = wf(-INFINITY), colors[MAX_SAMPLES][4] = {0};
    for (wfloat start = rays->enter, end;; start = end) {
        end = wf(INFINITY);
        for (int s = 0; s < place.sample_count; s++)
            end = wf_select(wf_lt(start, stops[s]), wf_min(stops[s], end), end);
        wmask moves = wf_lt(end, wf(INFINITY));
        if (!mask_bits(moves))
            break;
        end = wf_select(moves, end, start);
        march(view, rays, start, end, &highest, color);
        for (int s = 0; s < place.sample_count; s++) {
            UNROLL for (int c = 0; c < 4; c++) {
                colors[s][c] = wf_select(moves & wf_eq(stops[s], end), color[c], colors[s][c]);
            }
        }
    }
    for (int s = 0; s < place.sample_count; s++)
        lay_over(tile, color_part(tile, place, s, true), colors[s]);
}

static void draw_medium(const VolumeView *view, Tile *tile, const Rays *rays, Place place) {
    if (tile->state->has_depth && place.sample_count > 1) {
        wfloat stops[MAX_SAMPLES];
        unsigned stops_early = 0;
        for (int s = 0; s < place.sample_count; s++) {
            stops[s] = rays_stop(view, rays, wf_load(sample_part(tile, tile->depth, place, s)));
            stops_early |= mask_bits(wf_lt(stops[s], rays->exit));
        }
        if (stops_early) {
            draw_in_stages(view, tile, rays, place, stops);
            return;
        }
    }
    wfloat color[4] = {0}, highest = wf(-INFINITY);
    march(view, rays, rays->enter, rays->exit, &highest, color);
    bool splits = place.sample_count < tile->samples || tile->state->split[place.block];
    for (int s = 0; s < (splits ? place.sample_count : 1); s++)
        lay_over(tile, color_part(tile, place, s, splits), color);
}

INLINE wmask has_length(const Rays *rays) {
    return wf_lt(rays->enter, rays->exit);
}

static void flush(Queue *queue) {
    const VolumeView *view = &queue->job->view;
    WIDE(approach)(view, queue->rays, queue->count);
    for (int i = 0; i < queue->count; i++) {
        if (!mask_bits(has_length(&queue->rays[i])))
            continue;
        if (view->style.mode == VOLUME_ISO)
            draw_surface(queue->job, queue->tile, &queue->rays[i], queue->places[i]);
        else
            draw_medium(view, queue->tile, &queue->rays[i], queue->places[i]);
    }
    queue->count = 0;
}

static void cast(const Queue *queue, Place place, SamplePosition position, Rays *rays) {
    Rect rect = queue->tile->rect;
    wfloat x = wf_from_int(part_x(place.part) + rect.x0 + block_x(place.block));
    wfloat y = wf_from_int(part_y(place.part) + rect.y0 + block_y(place.block));
    rays_through(&queue->job->view, x + (float)position.x / 16, y + (float)position.y / 16, rays);
}

// Queues the rays of those lanes, cut off at the farthest of their samples.
static void enqueue(Queue *queue, Place place, SamplePosition position, wmask lanes) {
    const Tile *tile = queue->tile;
    Rays *rays = &queue->rays[queue->count];
    cast(queue, place, position, rays);
    if (tile->state->has_depth) {
        wfloat farthest = wf(1);
        for (int s = 0; s < place.sample_count; s++)
            farthest = wf_min(farthest, wf_load(sample_part(tile, tile->depth, place, s)));
        rays->exit = rays_stop(&queue->job->view, rays, farthest);
    }
    rays->exit = wf_select(lanes, rays->exit, rays->enter);
    queue->places[queue->count] = place;
    queue->count += mask_bits(has_length(rays)) != 0;
    if (queue->count == MAX_APPROACHING)
        flush(queue);
}

// The lanes in which every sample needs a ray of its own.
static wmask lanes_apart(const Queue *queue, Place place) {
    int samples = queue->tile->samples;
    if (samples == 1)
        return mask_from_bits(0);
    wmask all = mask_from_bits(ALL_LANES), any = mask_from_bits(0);
    if (queue->job->view.style.mode == VOLUME_ISO || queue->job->target->shades_samples)
        return all;
    for (int s = 0; s < samples; s++) {
        Rays rays;
        cast(queue, place, sample_positions(samples)[s], &rays);
        all &= has_length(&rays);
        any |= has_length(&rays);
    }
    return any & mask_not(all);
}

void WIDE(volume_tile)(const VolumeJob *job, Tile *tile) {
    Queue queue;
    queue.job = job;
    queue.tile = tile;
    queue.count = 0;
    PixelMask masks[TILE_BLOCKS];
    tile_mask_rect(tile, job->pixels, masks);
    for (int block = 0; block < TILE_BLOCKS; block++) {
        for (int part = 0; part < PARTS && masks[block]; part++) {
            Place place = {block, part, 0, tile->samples};
            wmask lanes = mask_from_bits(part_bits(masks[block], part)),
                  apart = lanes & lanes_apart(&queue, place);
            if (mask_bits(lanes & mask_not(apart)))
                enqueue(&queue, place, *sample_positions(1), lanes & mask_not(apart));
            for (int s = 0; s < tile->samples && mask_bits(apart); s++)
                enqueue(&queue, (Place){block, part, s, 1}, sample_positions(tile->samples)[s], apart);
        }
    }
    flush(&queue);
}
