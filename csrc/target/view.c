#include "target/view.h"

#include <math.h>

// The row that runs from `start` to `end` pixels as `row` runs from -w to w.
static Vec4 subpixel_row(Vec4 row, Vec4 w, double start, double end) {
    return vec4_add(vec4_scale(row, (end - start) * SUBPIXELS / 2),
                    vec4_scale(w, (end + start) * SUBPIXELS / 2));
}

static double distance_to(Plane plane, Vec4 point) {
    return fabs(vec4_dot(plane, point)) / vec3_length(vec4_xyz(plane));
}

// A round point near the camera. The steps are large, so an ordinary scene keeps the world's own origin.
static Vec3 shading_origin(const Projection *camera, Vec4 eye) {
    Vec4 place = eye;
    double reach = 1024 * distance_to(camera->near_plane, eye);
    if (eye.w == 0) {
        place = planes_meet(camera->x, camera->y, camera->near_plane);
        place = vec4_divide(place, place.w);
        reach = 4 * MAX(distance_to(vec4_add(camera->w, camera->x), place),
                        distance_to(camera->far_plane, place));
    }
    double step = exp2(ceil(log2(reach)));
    Vec3 origin = vec3_scale((Vec3){rint(place.x / step), rint(place.y / step), rint(place.z / step)}, step);
    return vec3_is_finite(origin) ? origin : (Vec3){0};
}

void view_init(View *view, const Projection *camera, Rect viewport, Rect scissor) {
    view->camera = *camera;
    view->viewport = viewport;
    view->drawn = rect_overlap(viewport, scissor);
    view->rows[ROW_X] = subpixel_row(camera->x, camera->w, viewport.x0, viewport.x1);
    view->rows[ROW_Y] = subpixel_row(camera->y, camera->w, viewport.y1, viewport.y0);
    view->rows[ROW_Z] = camera->reversed_z;
    view->rows[ROW_W] = camera->w;
    view->eye = projection_eye(camera);
    view->axis = view->eye.w == 0 ? camera->near_plane : camera->w;
    view->axis = vec4_divide(view->axis, vec3_length(vec4_xyz(view->axis)));
    view->origin = shading_origin(camera, view->eye);
    bool looks_left_handed = vec4_dot(camera->near_plane, planes_meet(camera->x, camera->y, camera->w)) < 0;
    view->front_sign = looks_left_handed == (camera->left_handed ^ camera->is_mirrored) ? 1 : -1;
    view->planes[0] = camera->z;
    view->planes[1] = camera->reversed_z;
    view->planes[2] = camera->far_plane;
    view->plane_count = camera->is_oblique ? 3 : 2;
}
