#include "target/target.h"

#include "base/parallel.h"

#include <stdatomic.h>
#include <string.h>

#define THREADED_TILES 8

static const DistanceMap NOTHING_DRAWN = {0};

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
    target->identity = new_identity();
    if (target->image) {
        target->image->target = target->identity;
        target->rendered_version = target->image->version;
    }
}

void target_attach(Target *target, Readout readout, Image *image) {
    target->readouts[readout] = image;
    image->target = target->identity;
    Tile tile;
    for (int row = 0; row < target->surface.tiles_down; row++) {
        for (int column = 0; column < target->surface.tiles_across; column++) {
            tile_locate(&tile, &target->surface, (Cell){column, row});
            DISPATCH(readout_tile)(target, readout, &tile, &NOTHING_DRAWN);
            for (int k = 0; readout == READOUT_DISTANCE && k < target->distance_map_count; k++)
                if (!rect_is_empty(rect_overlap(tile.rect, target->distance_maps[k].drawn)))
                    DISPATCH(readout_tile)(target, readout, &tile, &target->distance_maps[k]);
        }
    }
}

// From the eye or, for a parallel projection, from the near plane.
static DistanceMap distance_map(const View *view) {
    const Projection *camera = &view->camera;
    Mat4 to_screen = mat4_from_rows(camera->x, camera->y, camera->reversed_z, camera->w), to_world = {0};
    (void)mat4_inverse(&to_screen, &to_world); // a singular camera has no distances
    Vec4 eye = projection_eye(camera), zero = {0}, w = {0, 0, 0, 1};
    Mat4 offsets =
        mat4_from_rows((Vec4){1, 0, 0, -eye.x}, (Vec4){0, 1, 0, -eye.y}, (Vec4){0, 0, 1, -eye.z}, w);
    if (eye.w == 0) {
        Plane start = camera->near_plane;
        offsets = mat4_from_rows(vec4_divide(start, vec3_dot(vec4_xyz(start), vec4_xyz(eye))), zero, zero, w);
    }
    Mat4 rows = mat4_mul(&offsets, &to_world);
    DistanceMap map = {.viewport = view->viewport, .drawn = view->drawn};
    for (int k = 0; k < 16; k++)
        map.rows[k / 4][k % 4] = (float)rows.m[k / 4][k % 4];
    return map;
}

// Forgets the maps that the new one covers, and the oldest if there is no room.
static void add_distance_map(Target *target, const View *view) {
    DistanceMap *maps = target->distance_maps;
    int count = 0;
    for (int k = target->distance_map_count == MAX_DISTANCE_MAPS; k < target->distance_map_count; k++) {
        if (!rect_holds(view->drawn, maps[k].drawn))
            memmove(&maps[count++], &maps[k], sizeof *maps);
    }
    maps[count] = distance_map(view);
    target->distance_map_count = count + 1;
}

void target_begin(Target *target, const View *view, bool writes_depth) {
    Surface *surface = &target->surface;
    target->writes_depth = writes_depth && !rect_is_empty(view->drawn);
    if (target->writes_depth)
        add_distance_map(target, view);
    if (target->image && target->image->version != target->rendered_version)
        for (size_t k = 0; k < surface_tile_count(surface); k++)
            surface->tiles[k].edited = true;
}

void target_tile_closed(void *context, const Tile *tile) {
    const Target *target = context;
    const DistanceMap *map =
        target->writes_depth ? &target->distance_maps[target->distance_map_count - 1] : &NOTHING_DRAWN;
    for (Readout readout = 0; readout < READOUT_COUNT; readout++)
        if (target->readouts[readout])
            DISPATCH(readout_tile)(target, readout, tile, map);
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
    for (Readout readout = 0; readout < READOUT_COUNT; readout++)
        if (target->readouts[readout])
            target->readouts[readout]->version++;
}
