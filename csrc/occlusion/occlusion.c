// The buffer's size and camera, and a cull's share for each thread.
#include "occlusion/occlusion.h"

#include "base/parallel.h"

#include <string.h>

#define FEWEST_TASK_ITEMS 2048
#define MAX_CULL_TASKS 64

// Below this many pixels the occluders decide the time, so a small buffer is refined. More than
// MAX_REFINEMENT, and MARGIN would not cover the snapping of a picture of the size that was asked for.
#define CHEAP_PIXELS (1024 * 576)
#define MAX_REFINEMENT 4

void occlusion_lay_out(Occlusion *occlusion, Layout *layout) {
    double width = occlusion->asked_width, height = occlusion->asked_height;
    double scale = CLAMP(sqrt(CHEAP_PIXELS / (width * height)), 1, MAX_REFINEMENT);
    size_t across = divide_up((size_t)fmin(width * scale, MAX_OCCLUSION_SIZE), TILE_WIDTH);
    size_t down = divide_up((size_t)fmin(height * scale, MAX_OCCLUSION_SIZE), TILE_HEIGHT);
    occlusion->width = (int)across * TILE_WIDTH, occlusion->height = (int)down * TILE_HEIGHT;
    occlusion->tiles = LAYOUT_ARRAY(layout, DepthTile, across * down);
}

void occlusion_set_camera(Occlusion *occlusion, const Projection *camera) {
    occlusion->to_screen = mat4_from_rows(vec4_scale(vec4_add(camera->w, camera->x), occlusion->width / 2.0),
                                          vec4_scale(vec4_sub(camera->w, camera->y), occlusion->height / 2.0),
                                          camera->reversed_z, camera->w);
    occlusion->is_oblique = camera->is_oblique;
    if (!mat4_inverse(&occlusion->to_screen, &occlusion->to_world) ||
        !frustum_from_projection(camera, &occlusion->frustum))
        occlusion->frustum.count = 0;
}

// Each task keeps its items at the start of its own part of the list.
typedef struct {
    const Occlusion *occlusion;
    const Bounds *bounds;
    uint32_t *items;
    size_t count, task_items, kept[MAX_CULL_TASKS];
} CullJob;

static void cull_task(void *context, size_t task, int worker) {
    (void)worker;
    CullJob *job = context;
    size_t first = task * job->task_items;
    job->kept[task] = DISPATCH(occlusion_cull_range)(job->occlusion, job->bounds, job->items + first,
                                                     MIN(job->task_items, job->count - first));
}

size_t occlusion_cull(const Occlusion *occlusion, const Bounds *bounds, uint32_t *items, size_t count) {
    CullJob job = {occlusion, bounds, items, count, MAX(divide_up(count, MAX_CULL_TASKS), FEWEST_TASK_ITEMS),
                   {0}};
    size_t tasks = divide_up(count, job.task_items), total = 0;
    parallel_for(tasks, tasks > 1 ? parallel_threads() : 1, cull_task, &job);
    for (size_t task = 0; task < tasks; task++) {
        memmove(items + total, items + task * job.task_items, job.kept[task] * sizeof *items);
        total += job.kept[task];
    }
    return total;
}
