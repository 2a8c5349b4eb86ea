#include "raster/placement.h"

#include <math.h>

static Vec3 linear_row(const Mat4 *matrix, int row) {
    return (Vec3){matrix->m[row][0], matrix->m[row][1], matrix->m[row][2]};
}

void placement_init(Placement *placement, const View *view, const Draw *draw, uint32_t instance) {
    Mat4 model = times_instance(&draw->model, draw->instances, instance);
    placement->model = model;
    placement->view = view;
    placement->front_is_clockwise =
        view->camera.left_handed ^ view->camera.is_mirrored ^ model_mirrors(&model);
    UNROLL for (int k = 0; k < 4; k++) {
        placement->rows[k] = mat4_row_times(view->rows[k], &model);
    }
    int count = 0;
    for (int k = 0; k < view->plane_count; k++)
        placement->planes[count++] = mat4_row_times(view->planes[k], &model);
    for (int k = 0; k < draw->clip_plane_count; k++)
        placement->planes[count++] = mat4_row_times(draw->clip_planes[k], &model);
    placement->plane_count = count;

    double margin = 0.5 + MAX(draw->line_width, draw->point_size) / 2;
    Vec4 x = placement->rows[ROW_X], y = placement->rows[ROW_Y];
    Vec4 pixel = vec4_scale(placement->rows[ROW_W], SUBPIXELS);
    placement->sides[0] = vec4_sub(x, vec4_scale(pixel, view->drawn.x0 - margin));
    placement->sides[1] = vec4_sub(vec4_scale(pixel, view->drawn.x1 + margin), x);
    placement->sides[2] = vec4_sub(y, vec4_scale(pixel, view->drawn.y0 - margin));
    placement->sides[3] = vec4_sub(vec4_scale(pixel, view->drawn.y1 + margin), y);
}

// The least and greatest distances of a box, each moved in by rounding's share.
typedef struct {
    double least, greatest;
} BoxReach;

static BoxReach box_reach(Plane plane, Vec3 center, Vec3 half) {
    double middle = plane.x * center.x + plane.y * center.y + plane.z * center.z + plane.w;
    double radius = fabs(plane.x) * half.x + fabs(plane.y) * half.y + fabs(plane.z) * half.z;
    middle += TOUCHING * (radius + fabs(middle) + fabs(plane.w));
    return (BoxReach){middle - radius, middle + radius};
}

// Infinite bounds give NaN, which neither rejects a box nor drops a plane.
bool placement_sees(const Placement *placement, const MeshBounds *bounds, uint32_t *planes) {
    if (bounds->min[0] > bounds->max[0])
        return false;
    Vec3 min = {bounds->min[0], bounds->min[1], bounds->min[2]};
    Vec3 max = {bounds->max[0], bounds->max[1], bounds->max[2]};
    Vec3 center = vec3_scale(vec3_add(min, max), 0.5), half = vec3_sub(max, center);
    for (int k = 0; k < 4; k++)
        if (box_reach(placement->sides[k], center, half).greatest < 0)
            return false;
    for (uint32_t left = *planes; left; left &= left - 1) {
        int k = __builtin_ctz(left);
        BoxReach reach = box_reach(placement->planes[k], center, half);
        if (reach.greatest < 0)
            return false;
        if (reach.least >= 0)
            *planes &= ~(1u << k);
    }
    return true;
}

// The normal matrix is made of cofactors, which a flattening model has too. It is scaled like a rotation.
void placement_describe(const Placement *placement, uint32_t id, Instance *instance) {
    const Mat4 *model = &placement->model;
    Vec3 cofactors[3];
    double squares = 0;
    UNROLL for (int k = 0; k < 3; k++) {
        cofactors[k] = vec3_cross(linear_row(model, (k + 1) % 3), linear_row(model, (k + 2) % 3));
        squares += vec3_dot(cofactors[k], cofactors[k]);
    }
    double scale = squares > 0 ? copysign(sqrt(3 / squares), model_mirrors(model) ? -1 : 1) : 0;
    UNROLL for (int k = 0; k < 3; k++) {
        Vec3 row = vec3_scale(cofactors[k], scale);
        float *normal_row = instance->normal_matrix[k];
        normal_row[0] = (float)row.x, normal_row[1] = (float)row.y, normal_row[2] = (float)row.z;
        normal_row[3] = 0;
        UNROLL for (int column = 0; column < 3; column++) {
            instance->model[k][column] = (float)model->m[k][column];
        }
        instance->model[k][3] = (float)(model->m[k][3] - vec3_at(placement->view->origin, k));
    }
    instance->id = id;
}
