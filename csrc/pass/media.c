#include "pass/media.h"

#include "volume/clearance.h"

static MediumKind medium_kind(const VolumeStyle *style) {
    if (style->mode == VOLUME_MAX)
        return MEDIUM_MAX;
    return style->grid->low == style->grid->high && !style->lit ? MEDIUM_UNIFORM : MEDIUM_GRID;
}

// A grid's clearance serves one transfer at a time, but media are marched together. The first has it.
static bool needs_own_clearance(const VolumeDraw *volumes, const VolumeDraw *draw) {
    if (draw->style.mode != VOLUME_COMPOSITE)
        return false;
    while (volumes->style.grid != draw->style.grid || volumes->style.mode != VOLUME_COMPOSITE)
        volumes = volumes->next;
    return volumes->style.transfer != draw->style.transfer;
}

void media_lay_out(Media *media, Layout *layout, const VolumeDraw *volumes, int threads) {
    size_t count = 0;
    for (const VolumeDraw *draw = volumes; draw; draw = draw->next)
        count += !volume_is_surface(draw->style.mode);
    media->list = LAYOUT_ARRAY(layout, Medium, count);
    media->copies = LAYOUT_ARRAY(layout, Grid, count);
    media->room = count ? 2 * count + QUEUED_RAYS : 0;
    media->crossings = LAYOUT_ARRAY(layout, MediumRaysRoom, media->room * (size_t)threads);
    media->carries = LAYOUT_ARRAY(layout, CarryRoom, (size_t)threads);
    count = 0;
    for (const VolumeDraw *draw = volumes; draw; draw = draw->next) {
        if (!needs_own_clearance(volumes, draw))
            continue;
        Grid grid = *draw->style.grid;
        clearance_layout(&grid.bricks, layout);
        grid.bricks.cleared_for = 0;
        if (media->copies)
            media->copies[count++] = grid;
    }
}

static void set_axis(Medium *medium, const Mat4 *model, const View *view) {
    Plane axis = mat4_row_times(view->axis, model);
    Vec3 spacing = medium->view.style.grid->spacing;
    const float *center = medium->view.center;
    axis = (Plane){axis.x * spacing.x, axis.y * spacing.y, axis.z * spacing.z, axis.w};
    axis.w = plane_distance(axis, (Vec3){center[0] + 0.5, center[1] + 0.5, center[2] + 0.5});
    vec4_store(medium->axis, axis);
}

// The plane acts on (NDC x, NDC y, reversed depth, 1). One that is seen edge-on becomes very steep. One that
// keeps all of the picture is left out.
static void add_bound(Fog *fog, Plane plane) {
    double sideways = fabs(plane.x) + fabs(plane.y), least = 1e-20 * (sideways + fabs(plane.w));
    if (plane.w - sideways + fmin(plane.z, 0) >= 0)
        return;
    double slope = fabs(plane.z) > least ? plane.z : least;
    float *bound = fog->bounds[slope > 0][fog->bound_counts[slope > 0]++];
    bound[0] = (float)(-plane.x / slope), bound[1] = (float)(-plane.y / slope),
    bound[2] = (float)(-plane.w / slope);
}

// How the point in the box moves with z, for one of NDC x, NDC y and 1.
static Vec3 fog_direction(const View *view, const Mat4 *to_world, const Mat4 *to_box, int term) {
    Vec4 eye = view->eye, way = {0};
    if (eye.w != 0) {
        Vec4 column = mat4_column(to_world, term == 2 ? 3 : term);
        way = vec4_scale(vec4_sub(column, vec4_scale(eye, column.w)), vec3_length(vec4_xyz(view->camera.w)));
    } else if (term == 2) {
        way = vec4_divide(eye, vec4_dot(view->axis, eye));
    }
    return vec4_xyz(mat4_mul_vec4(to_box, way));
}

static bool plan_fog(Fog *fog, const VolumeDraw *draw, const View *view) {
    const Projection *camera = &view->camera;
    Mat4 to_screen = mat4_from_rows(camera->x, camera->y, camera->reversed_z, camera->w), to_world, to_box;
    if (!mat4_inverse(&to_screen, &to_world) || !mat4_inverse(&draw->model, &to_box))
        return false;
    *fog = (Fog){0};
    Mat4 from_screen = mat4_mul(&to_box, &to_world);
    Vec4 one = mat4_row(&from_screen, 3);
    add_bound(fog, one); // an oblique camera's range reaches behind the eye
    for (int axis = 0; axis < 3; axis++) {
        Vec4 place = mat4_row(&from_screen, axis);
        add_bound(fog, place);
        add_bound(fog, vec4_sub(vec4_scale(one, vec3_at(grid_extent(draw->style.grid), axis)), place));
    }
    for (int k = 2; k < view->plane_count; k++) // the first two are the depths 1 and 0
        add_bound(fog, mat4_row_times(view->planes[k], &to_world));
    for (int k = 0; k < draw->clip_plane_count; k++)
        add_bound(fog, mat4_row_times(draw->clip_planes[k], &to_world));

    double channels[4];
    transfer_sample(draw->style.transfer, draw->style.grid->low, channels);
    for (int k = 0; k < 3; k++) {
        Vec3 direction = vec3_scale(fog_direction(view, &to_world, &to_box, k), channels[EXTINCTION]);
        for (int axis = 0; axis < 3; axis++) // so that its square is a float
            fog->direction[axis][k] = (float)CLAMP(vec3_at(direction, axis), -1e18, 1e18);
        fog->color[k] = (float)channels[k];
    }
    return true;
}

void media_plan(Media *media, const VolumeDraw *volumes, const View *view) {
    media->count = 0;
    media->pixels = NO_RECT;
    media->map = distance_map(view);
    int copies = 0;
    for (const VolumeDraw *draw = volumes; draw; draw = draw->next) {
        if (volume_is_surface(draw->style.mode))
            continue;
        Grid *grid = needs_own_clearance(volumes, draw) ? &media->copies[copies++] : draw->style.grid;
        Medium *medium = &media->list[media->count];
        medium->kind = medium_kind(&draw->style);
        if (!volume_plan(&medium->view, &medium->pixels, draw, grid, view) ||
            (medium->kind == MEDIUM_UNIFORM && !plan_fog(&medium->fog, draw, view)))
            continue;
        set_axis(medium, &draw->model, view);
        media->pixels = rect_around(media->pixels, medium->pixels);
        media->count++;
    }
}
