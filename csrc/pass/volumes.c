#include "pass/volumes.h"

#include "base/parallel.h"

#include <string.h>

_Static_assert(MAX_VOLUME_PLANES >= 2 * MAX_CLIP_PLANES, "a volume is cut by its own planes and the pass's");

#define THREADED_PIXELS 2048

bool volume_plan(VolumeView *out, Rect *pixels, const VolumeDraw *draw, Grid *grid, const View *view) {
    // The marcher finds the ends of the depth range by itself.
    int ends = view->camera.is_oblique ? 3 : 2, count = view->plane_count - ends;
    Plane planes[MAX_VOLUME_PLANES];
    memcpy(planes, view->planes + ends, (size_t)count * sizeof(Plane));
    memcpy(planes + count, draw->clip_planes, (size_t)draw->clip_plane_count * sizeof(Plane));
    Rect port = view->viewport;
    double viewport[4] = {port.x0, port.y0, port.x1 - port.x0, port.y1 - port.y0};
    VolumeStyle style = draw->style;
    style.grid = grid;
    Mat4 inverse;
    if (!mat4_inverse(&draw->model, &inverse) ||
        !volume_view(out, &style, &view->camera, &draw->model, planes, count + draw->clip_plane_count,
                     viewport))
        return false;
    const int *reach = out->pixels;
    *pixels = rect_overlap((Rect){reach[0], reach[1], reach[2], reach[3]}, view->drawn);
    return !rect_is_empty(*pixels);
}

static void draw_tile(void *context, size_t index, int worker) {
    const SurfaceJob *job = context;
    Tile *tile = &job->workspace->workers[worker].canvas.tile;
    tile_locate(tile, &job->target->surface, rect_cell(tiles_under(job->pixels), index));
    DISPATCH(tile_open)(tile, NULL, TILE_DRAWN_ON);
    DISPATCH(surface_tile)(job, tile);
    DISPATCH(tile_close)(tile);
    target_tile_closed(job->target, tile);
}

// One after another, since two of them may need different clearances in one grid.
void volumes_draw_surfaces(const VolumeDraw *list, Target *target, const View *view, Workspace *workspace) {
    for (const VolumeDraw *draw = list; draw; draw = draw->next) {
        SurfaceJob job = {.id = draw->id, .target = target, .workspace = workspace};
        if (volume_is_surface(draw->style.mode) &&
            volume_plan(&job.view, &job.pixels, draw, draw->style.grid, view)) {
            int workers = rect_area(job.pixels) < THREADED_PIXELS ? 1 : workspace->worker_count;
            parallel_for(rect_area(tiles_under(job.pixels)), workers, draw_tile, &job);
        }
    }
}
