#include "target/distances.h"

// Lengths start at the eye or, for a parallel projection, at the near plane.
DistanceMap distance_map(const View *view) {
    const Projection *camera = &view->camera;
    Mat4 to_screen = mat4_from_rows(camera->x, camera->y, camera->reversed_z, camera->w), to_world = {0};
    (void)mat4_inverse(&to_screen, &to_world); // a singular camera has no distances
    Vec4 eye = view->eye;
    Vec4 rows[MAP_ROWS] = {{1, 0, 0, -eye.x}, {0, 1, 0, -eye.y}, {0, 0, 1, -eye.z}, view->axis, {0, 0, 0, 1}};
    if (eye.w == 0) {
        rows[MAP_OFFSET] = vec4_divide(view->axis, vec3_dot(vec4_xyz(view->axis), vec4_xyz(eye)));
        rows[MAP_OFFSET + 1] = rows[MAP_OFFSET + 2] = (Vec4){0};
    }
    DistanceMap map = {.viewport = view->viewport};
    for (int k = 0; k < MAP_ROWS; k++)
        vec4_store(map.rows[k], mat4_row_times(rows[k], &to_world));
    return map;
}
