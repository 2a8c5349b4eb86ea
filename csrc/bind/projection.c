// Projections and the functions that make one.
#include "bind/cull.h"
#include "bind/module.h"

// Every constructor's options start with the conventions; the two that build a matrix share the next six.
#define CONVENTION_KEYS "depth", "reversed", "flip_y", "left_handed"
#define VOLUME_KEYS CONVENTION_KEYS, "near", "far", "left", "right", "bottom", "top"
enum {
    DEPTH,
    REVERSED,
    FLIP_Y,
    LEFT_HANDED,
    NEAR_DISTANCE,
    FAR_DISTANCE,
    LEFT,
    RIGHT,
    BOTTOM,
    TOP,
    FOV_Y,
    ASPECT
};

static const Projection *check_self(lua_State *L) {
    return check_projection(L, 1, "self");
}

static int push_projection(lua_State *L, int out, Projection projection) {
    *(Projection *)push_out(L, out, &PROJECTION_TYPE) = projection;
    return 1;
}

static Projection check_conventions(lua_State *L, int options) {
    Projection projection = {.zero_to_one = opt_choice(L, options + DEPTH, "depth", DEPTH_CONVENTIONS, 0)};
    projection.reversed = opt_boolean(L, options + REVERSED, "reversed", false);
    projection.flip_y = opt_boolean(L, options + FLIP_Y, "flip_y", false);
    projection.left_handed = opt_boolean(L, options + LEFT_HANDED, "left_handed", false);
    return projection;
}

static void check_sides(lua_State *L, int options, ViewVolume *volume) {
    volume->left = check_finite(L, options + LEFT, "left");
    volume->right = check_finite(L, options + RIGHT, "right");
    volume->bottom = check_finite(L, options + BOTTOM, "bottom");
    volume->top = check_finite(L, options + TOP, "top");
    if (volume->left == volume->right)
        bad_value(L, options + RIGHT, "right", "number other than left");
    if (volume->bottom == volume->top)
        bad_value(L, options + TOP, "top", "number other than bottom");
}

static void check_field_of_view(lua_State *L, int options, ViewVolume *volume) {
    double angle = check_number(L, options + FOV_Y, "fov_y");
    if (!(angle > 0 && angle < PI))
        bad_value(L, options + FOV_Y, "fov_y", "radians between 0 and pi");
    // tan falls just short of 1 for a right angle, which would leave points on the diagonals outside.
    double slope = angle == PI / 2 ? 1 : tan(angle / 2);
    volume->top = volume->near_distance * slope;
    volume->right = volume->top * check_positive(L, options + ASPECT, "aspect");
    volume->bottom = -volume->top;
    volume->left = -volume->right;
}

// The arguments `near` and `far`, at `index` and the next.
static ViewVolume check_range(lua_State *L, int index, bool is_parallel) {
    ViewVolume volume = {.near_distance = (is_parallel ? check_finite : check_positive)(L, index, "near")};
    volume.far_distance = is_parallel ? check_finite(L, index + 1, "far") : check_number(L, index + 1, "far");
    if (!(volume.far_distance > volume.near_distance))
        bad_value(L, index + 1, "far", "number greater than near");
    return volume;
}

static int push_built(lua_State *L, const Projection *projection) {
    Mat4 matrix = projection_matrix(projection);
    if (!mat4_is_finite(&matrix) || projection->x.x == 0 || projection->y.y == 0 || projection->z.z == 0)
        bad_argument(L, "options",
                     "a view volume that doubles can hold expected, got one too thin or too large");
    return push_projection(L, 2, *projection);
}

static int perspective(lua_State *L) {
    lua_settop(L, 2);
    int options = push_options(L, 1, "options", (const char *const[]){VOLUME_KEYS, "fov_y", "aspect", NULL});
    Projection projection = check_conventions(L, options);
    bool has_sides = false;
    for (int key = LEFT; key <= TOP; key++)
        has_sides |= !is_absent(L, options + key);
    if (has_sides && !(is_absent(L, options + FOV_Y) && is_absent(L, options + ASPECT)))
        bad_argument(L, "options",
                     "either fov_y and aspect or left, right, bottom and top expected, got both");
    ViewVolume volume = check_range(L, options + NEAR_DISTANCE, false);
    if (has_sides)
        check_sides(L, options, &volume);
    else
        check_field_of_view(L, options, &volume);
    projection_perspective(&projection, &volume);
    return push_built(L, &projection);
}

static int orthographic(lua_State *L) {
    lua_settop(L, 2);
    int options = push_options(L, 1, "options", (const char *const[]){VOLUME_KEYS, NULL});
    Projection projection = check_conventions(L, options);
    ViewVolume volume = check_range(L, options + NEAR_DISTANCE, true);
    check_sides(L, options, &volume);
    projection_orthographic(&projection, &volume);
    return push_built(L, &projection);
}

// OpenCV's camera is ours, turned half a turn about x. Its pixel 0 runs from -0.5 to 0.5.
static int pinhole(lua_State *L) {
    enum { FX = FAR_DISTANCE + 1, FY, CX, CY, WIDTH, HEIGHT };
    lua_settop(L, 2);
    int options = push_options(L, 1, "options",
                               (const char *const[]){CONVENTION_KEYS, "near", "far", "fx", "fy", "cx", "cy",
                                                     "width", "height", NULL});
    Projection projection = check_conventions(L, options);
    if (projection.left_handed)
        bad_value(L, options + LEFT_HANDED, "left_handed", "for OpenCV's axes, false");
    double fx = check_positive(L, options + FX, "fx"), fy = check_positive(L, options + FY, "fy");
    double cx = check_finite(L, options + CX, "cx") + 0.5, cy = check_finite(L, options + CY, "cy") + 0.5;
    double width = check_positive(L, options + WIDTH, "width"),
           height = check_positive(L, options + HEIGHT, "height");
    ViewVolume volume = check_range(L, options + NEAR_DISTANCE, false);
    volume.left = -cx / fx * volume.near_distance;
    volume.right = (width - cx) / fx * volume.near_distance;
    volume.bottom = (cy - height) / fy * volume.near_distance;
    volume.top = cy / fy * volume.near_distance;
    projection_perspective(&projection, &volume);
    projection_mul(&projection, &(Mat4){{{1, 0, 0, 0}, {0, -1, 0, 0}, {0, 0, -1, 0}, {0, 0, 0, 1}}},
                   &projection);
    return push_built(L, &projection);
}

static int wrap(lua_State *L) {
    lua_settop(L, 3);
    Mat4 matrix = *check_mat4(L, 1, "matrix"), inverse;
    if (is_absent(L, 2))
        bad_value(L, 2, "options", "table that names the matrix's depth convention");
    int options = push_options(L, 2, "options", (const char *const[]){CONVENTION_KEYS, NULL});
    check_choice(L, options + DEPTH, "depth", DEPTH_CONVENTIONS);
    Projection projection = check_conventions(L, options);
    check_out(L, 3, &PROJECTION_TYPE);
    if (!mat4_inverse(&matrix, &inverse))
        return push_failure(L, "the matrix is singular");
    projection_wrap(&projection, &matrix);
    return push_projection(L, 3, projection);
}

static int camera_set(lua_State *L) {
    Projection *self = check_projection(L, 1, "self");
    *self = *check_projection(L, 2, "other");
    lua_settop(L, 1);
    return 1;
}

static int camera_copy(lua_State *L) {
    return push_projection(L, 2, *check_self(L));
}

static int camera_matrix(lua_State *L) {
    return push_mat4(L, 2, projection_matrix(check_self(L)));
}

static int camera_mul(lua_State *L) {
    const Projection *self = check_projection(L, 1, "a");
    const Mat4 *right = test_mat4(L, 2);
    if (right) {
        projection_mul(self, right, push_out(L, 3, &PROJECTION_TYPE));
        return 1;
    }
    Vec4 vector;
    if (!test_vec4(L, 2, &vector))
        return defer_operator(L, "__mul", "mat4 or vec4");
    Mat4 matrix = projection_matrix(self);
    return push_vec4(L, 3, mat4_mul_vec4(&matrix, vector));
}

static int camera_oblique(lua_State *L) {
    Projection projection = *check_self(L);
    Plane plane = check_plane(L, 2, "plane");
    check_out(L, 3, &PROJECTION_TYPE);
    const char *problem = projection_make_oblique(&projection, plane);
    return problem ? push_failure(L, problem) : push_projection(L, 3, projection);
}

static int camera_range(lua_State *L) {
    const Projection *self = check_self(L);
    return push_numbers(L, (const double[]){self->near_distance, self->far_distance}, 2);
}

static int camera_slice(lua_State *L) {
    Projection projection = *check_self(L);
    ViewVolume range = check_range(L, 2, projection_is_parallel(&projection));
    projection_slice(&projection, range.near_distance, range.far_distance);
    return push_projection(L, 4, projection);
}

static int camera_depth_span(lua_State *L) {
    const Projection *self = check_self(L);
    double x = check_finite(L, 2, "nx"), y = check_finite(L, 3, "ny");
    lua_pushnumber(L, projection_depth_span(self, (Vec2){x, y}));
    return 1;
}

static int camera_is_mirrored(lua_State *L) {
    lua_pushboolean(L, check_self(L)->is_mirrored);
    return 1;
}

static int camera_is_oblique(lua_State *L) {
    lua_pushboolean(L, check_self(L)->is_oblique);
    return 1;
}

static void set_flag(lua_State *L, const char *key, bool value) {
    lua_pushstring(L, key);
    lua_pushboolean(L, value);
    lua_rawset(L, -3);
}

static int camera_conventions(lua_State *L) {
    const Projection *self = check_self(L);
    push_out_table(L, 2, 0);
    lua_pushliteral(L, "depth");
    lua_pushstring(L, DEPTH_CONVENTIONS[self->zero_to_one]);
    lua_rawset(L, -3);
    set_flag(L, "reversed", self->reversed);
    set_flag(L, "flip_y", self->flip_y);
    set_flag(L, "left_handed", self->left_handed);
    return 1;
}

static int camera_eye(lua_State *L) {
    return push_vec4(L, 2, projection_eye(check_self(L)));
}

// The arguments `width` and `height`, at `index` and the next.
static Vec2 check_size(lua_State *L, int index) {
    double width = check_positive(L, index, "width");
    return (Vec2){width, check_positive(L, index + 1, "height")};
}

// The NDC of the arguments `x` and `y`, in a picture whose size is at `size_index`.
static Vec2 check_pixel(lua_State *L, int size_index) {
    double x = check_finite(L, 2, "x"), y = check_finite(L, 3, "y");
    Vec2 size = check_size(L, size_index);
    return ndc_from_pixel(x, y, size.x, size.y);
}

static int camera_crop(lua_State *L) {
    Projection projection = *check_self(L);
    Vec2 corner = check_pixel(L, 6), size = check_size(L, 6);
    double width = 2 * check_positive(L, 4, "w") / size.x, height = 2 * check_positive(L, 5, "h") / size.y;
    projection_crop(&projection, corner.x, corner.x + width, corner.y - height, corner.y);
    return push_projection(L, 8, projection);
}

static int camera_project(lua_State *L) {
    const Projection *self = check_self(L);
    Vec3 point = check_vec3(L, 2, "point");
    Vec2 size = check_size(L, 3);
    double w = plane_distance(self->w, point);
    if (!(w > 0))
        return push_failure(L, "the point is at or behind the eye");
    lua_pushnumber(L, (1 + plane_distance(self->x, point) / w) * size.x / 2);
    lua_pushnumber(L, (1 - plane_distance(self->y, point) / w) * size.y / 2);
    lua_pushnumber(L, plane_distance(self->z, point) / w);
    return 3;
}

static int camera_unproject(lua_State *L) {
    const Projection *self = check_self(L);
    Vec2 ndc = check_pixel(L, 5);
    double depth = check_finite(L, 4, "depth");
    check_out(L, 7, &VEC3_TYPE);
    Vec3 point;
    if (!projection_unproject(self, ndc, depth, &point))
        return push_failure(L, "that depth lies at infinity or beyond");
    return push_vec3(L, 7, point);
}

static int camera_ray(lua_State *L) {
    lua_settop(L, 7);
    const Projection *self = check_self(L);
    Vec2 ndc = check_pixel(L, 4);
    check_out(L, 6, &VEC3_TYPE);
    check_out(L, 7, &VEC3_TYPE);
    Ray ray;
    if (!projection_ray(self, ndc, &ray))
        return push_failure(L, "the projection is singular");
    push_vec3(L, 6, ray.origin);
    push_vec3(L, 7, ray.direction);
    return 2;
}

static int camera_equal(lua_State *L) {
    const Projection *a = test_projection(L, 1), *b = test_projection(L, 2);
    lua_pushboolean(L, a && b && projection_equal(a, b));
    return 1;
}

static int camera_tostring(lua_State *L) {
    Mat4 matrix = projection_matrix(check_self(L));
    return push_value_text(L, "projection", (const double *)&matrix, 16);
}

void open_projection(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"set", camera_set},
        {"copy", camera_copy},
        {"matrix", camera_matrix},
        {"mul", camera_mul},
        {"oblique", camera_oblique},
        {"range", camera_range},
        {"slice", camera_slice},
        {"depth_span", camera_depth_span},
        {"is_mirrored", camera_is_mirrored},
        {"is_oblique", camera_is_oblique},
        {"conventions", camera_conventions},
        {"eye", camera_eye},
        {"crop", camera_crop},
        {"project", camera_project},
        {"unproject", camera_unproject},
        {"ray", camera_ray},
        {"frustum", camera_frustum},
        {"sort", camera_sort},
        {"screen_sizes", camera_screen_sizes},
        {"__mul", camera_mul},
        {"__eq", camera_equal},
        {"__tostring", camera_tostring},
        {NULL, NULL},
    };
    static const luaL_Reg functions[] = {
        {"perspective", perspective},
        {"orthographic", orthographic},
        {"pinhole", pinhole},
        {"projection", wrap},
        {NULL, NULL},
    };
    register_type(L, &PROJECTION_TYPE, methods);
    luaL_setfuncs(L, functions, 0);
}
