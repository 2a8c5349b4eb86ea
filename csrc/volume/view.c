#include "volume/view.h"

#include "volume/clearance.h"

static void store_normalized(float to[3][3], const Mat4 *matrix) {
    double size = 0;
    for (int row = 0; row < 3; row++)
        size = fmax(size, vec3_length(vec4_xyz(mat4_row(matrix, row))));
    for (int row = 0; row < 3; row++)
        vec3_store(to[row], vec3_divide(vec4_xyz(mat4_row(matrix, row)), size));
}

static bool bound_contents(VolumeView *view) {
    const VolumeStyle *style = &view->style;
    Bricks *bricks = &style->grid->bricks;
    const Transfer *transfer = style->mode == VOLUME_ISO ? NULL : style->transfer;
    view->brick_side = (float)(1 << bricks->shift);
    view->inverse_brick_side = 1 / view->brick_side;
    // A ray's highest value can lie in a part that the transfer hides.
    bool skips = style->mode != VOLUME_MAX;
    if (skips)
        DISPATCH(find_clearance)(bricks, transfer, (float)style->level);
    for (int axis = 0; axis < 3; axis++) {
        int size = style->grid->size[axis], middle = size / 2, end = bricks->size[axis];
        int first = skips ? bricks->first[axis] : 0, after = skips ? bricks->last[axis] + 1 : end;
        if (first >= after)
            return false;
        view->center[axis] = (float)middle;
        view->box.low[axis] = -0.5F - (float)middle;
        view->box.high[axis] = (float)(size - middle) - 0.5F;
        view->contents.low[axis] =
            first == 0 ? view->box.low[axis] : (float)((first << bricks->shift) - middle);
        view->contents.high[axis] =
            after == end ? view->box.high[axis] : (float)((after << bricks->shift) - middle);
    }
    return true;
}

// The moment of the line where two planes meet.
static Vec3 meet_moment(Plane a, Plane b) {
    return vec3_sub(vec3_scale(vec4_xyz(b), a.w), vec3_scale(vec4_xyz(a), b.w));
}

// The ray of pixel position (px, py) is where the planes x - px * w and y - py * w meet.
static void set_rays(VolumeView *view, Plane x, Plane y, Plane w, Plane near, const double viewport[4]) {
    const Plane pairs[3][2] = {{y, w}, {w, x}, {x, y}};
    double middle[3] = {viewport[0] + viewport[2] / 2, viewport[1] + viewport[3] / 2, 1};
    Vec3 directions[3], forward = {0};
    for (int i = 0; i < 3; i++) {
        directions[i] = vec3_cross(vec4_xyz(pairs[i][0]), vec4_xyz(pairs[i][1]));
        forward = vec3_add(forward, vec3_scale(directions[i], middle[i]));
    }
    double size = copysign(vec3_length(forward), vec3_dot(forward, vec4_xyz(near)));
    for (int i = 0; i < 3; i++) {
        vec3_store(view->direction[i], vec3_divide(directions[i], size));
        vec3_store(view->moment[i], vec3_divide(meet_moment(pairs[i][0], pairs[i][1]), size));
    }
}

static bool bound_pixels(VolumeView *view, Plane x, Plane y, Plane w, const double viewport[4]) {
    double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    for (int i = 0; i < 8; i++) {
        const float *ends[2] = {view->contents.low, view->contents.high};
        Vec3 corner = {ends[i & 1][0], ends[i >> 1 & 1][1], ends[i >> 2][2]};
        double divisor = plane_distance(w, corner);
        for (int axis = 0; axis < 2; axis++) {
            double pixel = plane_distance(axis == 0 ? x : y, corner) / divisor;
            low[axis] = divisor > 0 ? fmin(low[axis], pixel) : -INFINITY;
            high[axis] = divisor > 0 ? fmax(high[axis], pixel) : INFINITY;
        }
    }
    for (int axis = 0; axis < 2; axis++) {
        double first = fmax(floor(low[axis]), floor(viewport[axis]));
        double end = fmin(ceil(high[axis]), ceil(viewport[axis] + viewport[axis + 2]));
        if (!(first < end))
            return false;
        view->pixels[axis] = (int)CLAMP(first, 0, INT16_MAX);
        view->pixels[axis + 2] = (int)CLAMP(end, 0, INT16_MAX);
    }
    return true;
}

// False if the plane leaves nothing.
static bool add_plane(VolumeView *view, Plane plane, const Mat4 *to_world) {
    vec3_store(view->plane_normals[view->plane_count], vec3_normalize(vec4_xyz(plane)));
    plane = mat4_row_times(plane, to_world);
    if (!plane_normalize(&plane))
        return plane.w >= 0;
    if (plane.w < 2 * MAX_VOLUME_SIDE)
        vec4_store(view->planes[view->plane_count++], plane);
    return plane.w > -2 * MAX_VOLUME_SIDE;
}

// Whether one step can do so much that the bend of the data within it shows, as rings: a transfer that turns
// opaque or changes color over a few values, or the light on a thin skin.
static bool needs_half_steps(const VolumeStyle *style) {
    const Grid *grid = style->grid;
    const TransferPoint *a = style->transfer->points, *last = a + style->transfer->point_count - 1;
    for (const TransferPoint *b = a + 1; a < last && a->value <= grid->high; a++, b++) {
        double depth = fmin(fmax(a->channels[EXTINCTION], b->channels[EXTINCTION]) * style->step, 1),
               change = 0;
        for (int c = 0; c < 4; c++)
            change =
                fmax(change, fabs(b->channels[c] - a->channels[c]) * (c == EXTINCTION ? style->step : depth));
        bool is_sharp =
            change > 0.25 && (b->value - a->value) * 32 < fmin(change, 1) * (grid->high - grid->low);
        if (b->value >= grid->low && (is_sharp || (style->lit && depth > 0.5)))
            return true;
    }
    return false;
}

// Only linear compositing takes steps. A small grid is seen enlarged, which shows every error, and has few to
// pay for.
static double choose_step(const VolumeStyle *style) {
    double voxel = grid_shortest_side(style->grid);
    if (style->mode != VOLUME_COMPOSITE || style->is_nearest)
        return voxel;
    const int *size = style->grid->size, side = MAX(size[0], MAX(size[1], size[2]));
    int parts = side <= 32 ? 4 : side <= 64 || needs_half_steps(style) ? 2 : 1;
    return fmin(style->step, fmax(style->step, voxel) / parts);
}

static double determinant(Vec4 a, Vec4 b, Vec4 c, Vec4 d) {
    Mat4 rows = mat4_from_rows(a, b, c, d);
    return mat4_determinant(&rows);
}

// The depth comes from the camera and the plane alone, so that slices of several volumes on one plane tie
// exactly. False if the plane is seen edge-on.
static bool set_slice(VolumeView *view, const Projection *camera, const Mat4 *to_world,
                      const double viewport[4]) {
    Plane plane = view->style.slice, in_voxels = mat4_row_times(plane, to_world);
    Vec4 x = camera->x, y = camera->y, w = camera->w, z = camera->reversed_z;
    double whole = determinant(x, y, w, plane);
    if (whole == 0 || !plane_normalize(&in_voxels))
        return false;
    vec4_store(view->slice, in_voxels);
    // Cramer's rule for z as a sum of x, y, w and the plane.
    double per_x = determinant(z, y, w, plane) / whole / (viewport[2] / 2);
    double per_y = determinant(x, z, w, plane) / whole / (-viewport[3] / 2);
    double at_origin = determinant(x, y, z, plane) / whole - per_x * (viewport[0] + viewport[2] / 2) -
                       per_y * (viewport[1] + viewport[3] / 2);
    vec3_store(view->slice_depth, (Vec3){per_x, per_y, at_origin});
    return true;
}

static void set_style(VolumeView *view, const Mat4 *to_world) {
    const VolumeStyle *style = &view->style;
    Vec3 spacing = style->grid->spacing;
    double longest = fmax(spacing.x, fmax(spacing.y, spacing.z));
    double step = CLAMP(choose_step(style), longest * 1e-6, longest * 1e6);
    view->step = (float)step;
    view->step_parts = (float)CLAMP(floor(style->step / step), 1, 4);
    if (style->mode == VOLUME_COMPOSITE && !style->is_nearest)
        view->table = table_for(style->grid, style->transfer);
    vec3_store(view->spacing, vec3_divide(spacing, step));

    Mat4 normals = mat4_normal_transform(to_world);
    store_normalized(view->to_world, to_world);
    store_normalized(view->normal_to_world, &normals);
    for (int axis = 0; axis < 3; axis++) {
        Vec3 column = {view->normal_to_world[0][axis], view->normal_to_world[1][axis],
                       view->normal_to_world[2][axis]};
        view->normal_lengths[axis] = (float)vec3_length(column);
    }
    view->inverse_range = (float)(1 / fmax(style->grid->high - style->grid->low, 1e-30));

    double channels[4] = {1, 1, 1, 1};
    if (style->transfer)
        transfer_sample(style->transfer, style->level, channels);
    vec3_store(view->surface_color, (Vec3){channels[0], channels[1], channels[2]});
}

bool volume_view(VolumeView *view, const VolumeStyle *style, const Projection *camera, const Mat4 *model,
                 const Plane *planes, int plane_count, const double viewport[4]) {
    *view = (VolumeView){.style = *style};
    if (!bound_contents(view))
        return false;

    Mat4 to_box = mat4_identity();
    for (int axis = 0; axis < 3; axis++) {
        to_box.m[axis][axis] = vec3_at(style->grid->spacing, axis);
        to_box.m[axis][3] = (view->center[axis] + 0.5) * to_box.m[axis][axis];
    }
    Mat4 to_world = mat4_mul(model, &to_box);
    set_style(view, &to_world);
    if (style->mode == VOLUME_SLICE && !set_slice(view, camera, &to_world, viewport))
        return false;

    // An oblique plane alone would also keep some of what is behind the eye.
    bool visible = add_plane(view, camera->far_plane, &to_world) &&
                   add_plane(view, camera->is_oblique ? camera->w : camera->z, &to_world);
    view->first_cut = view->plane_count;
    visible = visible && (!camera->is_oblique || add_plane(view, camera->z, &to_world));
    for (int i = 0; i < plane_count; i++)
        visible = visible && add_plane(view, planes[i], &to_world);

    Plane w = mat4_row_times(camera->w, &to_world);
    double half_width = viewport[2] / 2, half_height = viewport[3] / 2;
    Plane x = vec4_add(vec4_scale(mat4_row_times(camera->x, &to_world), half_width),
                       vec4_scale(w, viewport[0] + half_width));
    Plane y = vec4_add(vec4_scale(mat4_row_times(camera->y, &to_world), -half_height),
                       vec4_scale(w, viewport[1] + half_height));
    set_rays(view, x, y, w, mat4_row_times(camera->near_plane, &to_world), viewport);
    vec4_store(view->reversed_z, vec4_divide(mat4_row_times(camera->reversed_z, &to_world), vec4_length(w)));
    vec4_store(view->w, vec4_normalize(w));
    return visible && bound_pixels(view, x, y, w, viewport);
}
