// The buffer's size and camera, and a cull's share for each thread.
#include "occlusion/occlusion.h"

#include "base/ranges.h"

#define FEWEST_TASK_ITEMS 2048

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
    if (!mat4_inverse(&occlusion->to_screen, &occlusion->to_world) ||
        !frustum_from_projection(camera, &occlusion->frustum))
        occlusion->frustum.count = 0;
}

size_t occlusion_cull(const Occlusion *occlusion, const Bounds *bounds, uint32_t *items, size_t count) {
    OcclusionQuery query = {occlusion, bounds, items};
    return occlusion->frustum.count
               ? run_in_ranges(DISPATCH(occlusion_cull_range), &query, count, FEWEST_TASK_ITEMS, items)
               : count;
}
