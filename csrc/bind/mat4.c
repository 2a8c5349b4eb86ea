// mat4 and the functions that make one.
#include "bind/box.h"
#include "bind/bulk.h"
#include "bind/module.h"
#include "bind/value.h"
#include "math/transform.h"
#include "math/vector_ops.h"

#define SINGULAR "the matrix is singular"

INLINE Mat4 *check_self(lua_State *L) {
    return check_mat4(L, 1, "self");
}

// The arguments `values` and `layout`, at `index` and the next, or a mat4 to copy.
static Mat4 check_elements(lua_State *L, int index) {
    const Mat4 *other = test_mat4(L, index);
    if (other)
        return *other;
    Bulk values = check_bulk(L, index, "values", NUMBER_F32);
    if (values.count != 16)
        bad_argument(L, "values", "16 numbers expected, got %I", (lua_Integer)values.count);
    Mat4 elements;
    bulk_read(L, &values, 0, 16, NUMBER_F64, &elements);
    return check_layout(L, index + 1, &elements);
}

static int matrix_new(lua_State *L) {
    if (lua_gettop(L) == 0)
        return push_mat4(L, 0, mat4_identity());
    return push_mat4(L, test_mat4(L, 1) ? 2 : 3, check_elements(L, 1));
}

// A row or a column, from 0.
static int check_line(lua_State *L, int index, const char *name) {
    return (int)check_integer(L, index, name, 1, 4) - 1;
}

// (values, layout), (other) or (row, column, value).
static int matrix_set(lua_State *L) {
    Mat4 *self = check_self(L);
    if (lua_type(L, 2) == LUA_TNUMBER) {
        int row = check_line(L, 2, "row"), column = check_line(L, 3, "column");
        self->m[row][column] = check_number(L, 4, "value");
    } else {
        *self = check_elements(L, 2);
    }
    lua_settop(L, 1);
    return 1;
}

static int matrix_copy(lua_State *L) {
    return push_mat4(L, 2, *check_self(L));
}

static int matrix_get(lua_State *L) {
    const Mat4 *self = check_self(L);
    int row = check_line(L, 2, "row");
    lua_pushnumber(L, self->m[row][check_line(L, 3, "column")]);
    return 1;
}

static int matrix_row(lua_State *L) {
    const Mat4 *self = check_self(L);
    return push_vec4(L, 3, mat4_row(self, check_line(L, 2, "row")));
}

static int matrix_column(lua_State *L) {
    const Mat4 *self = check_self(L);
    return push_vec4(L, 3, mat4_column(self, check_line(L, 2, "column")));
}

// A vec3 leaves the last row alone.
static int matrix_set_column(lua_State *L) {
    Mat4 *self = check_self(L);
    int column = check_line(L, 2, "column");
    Vec3 upper;
    Vec4 value = test_vec3(L, 3, &upper) ? vec4_from(upper, self->m[3][column]) : check_vec4(L, 3, "value");
    for (int row = 0; row < 4; row++)
        self->m[row][column] = ((const double *)&value)[row];
    lua_settop(L, 1);
    return 1;
}

static int matrix_position(lua_State *L) {
    return push_vec3(L, 2, mat4_axis(check_self(L), 3));
}

static int matrix_set_position(lua_State *L) {
    Mat4 *self = check_self(L);
    transform_set_position(self, check_spread_vec3(L, &(int){2}, "position", false));
    lua_settop(L, 1);
    return 1;
}

static int matrix_unpack(lua_State *L) {
    Mat4 elements = check_layout(L, 2, check_self(L));
    return push_numbers(L, (const double *)&elements, 16);
}

static int matrix_is_affine(lua_State *L) {
    lua_pushboolean(L, mat4_is_model(check_self(L)));
    return 1;
}

static int matrix_is_close(lua_State *L) {
    const Mat4 *self = check_self(L), *other = check_mat4(L, 2, "b");
    lua_pushboolean(L,
                    numbers_are_close((const double *)self, (const double *)other, 16, opt_tolerance(L, 3)));
    return 1;
}

static int matrix_to_table(lua_State *L) {
    Mat4 elements = check_layout(L, 2, check_self(L));
    push_out_table(L, 3, 16);
    set_numbers(L, (const double *)&elements, 16);
    return 1;
}

static int matrix_bytes(lua_State *L) {
    Mat4 elements = check_layout(L, 2, check_self(L));
    char bytes[16 * sizeof(float)];
    numbers_store(bytes, NUMBER_F32, (const double *)&elements, 16);
    lua_pushlstring(L, bytes, sizeof bytes);
    return 1;
}

static int matrix_tostring(lua_State *L) {
    return push_value_text(L, "mat4", (const double *)check_self(L), 16);
}

static int matrix_equal(lua_State *L) {
    const Mat4 *a = test_mat4(L, 1), *b = test_mat4(L, 2);
    lua_pushboolean(L, a && b && mat4_equal(a, b));
    return 1;
}

static int matrix_mul(lua_State *L) {
    const Mat4 *a = check_mat4(L, 1, "a"), *b = test_mat4(L, 2);
    if (LIKELY(b)) {
        DISPATCH(mat4_multiply)(a, b, push_out(L, 3, &MAT4_TYPE));
        return 1;
    }
    Vec4 vector;
    if (test_vec4(L, 2, &vector))
        return push_vec4(L, 3, mat4_mul_vec4(a, vector));
    if (test_object(L, 2, &VEC3_TYPE))
        bad_argument(L, "b", "mat4 or vec4 expected, got vec3: use transform_point or transform_direction");
    if (test_projection(L, 2))
        bad_argument(L, "b",
                     "mat4 or vec4 expected, got projection: put it on the left, or use its matrix()");
    return defer_operator(L, "__mul", "mat4 or vec4");
}

static int matrix_inverse(lua_State *L) {
    const Mat4 *self = check_self(L);
    return mat4_inverse(self, push_out(L, 2, &MAT4_TYPE)) ? 1 : push_failure(L, SINGULAR);
}

static int matrix_transpose(lua_State *L) {
    return push_mat4(L, 2, mat4_transpose(check_self(L)));
}

static int matrix_determinant(lua_State *L) {
    lua_pushnumber(L, mat4_determinant(check_self(L)));
    return 1;
}

static int matrix_normal_matrix(lua_State *L) {
    const Mat4 *self = check_self(L);
    Mat4 transposed = mat4_from_rows(vec4_from(mat4_axis(self, 0), 0), vec4_from(mat4_axis(self, 1), 0),
                                     vec4_from(mat4_axis(self, 2), 0), (Vec4){0, 0, 0, 1});
    return mat4_inverse(&transposed, push_out(L, 2, &MAT4_TYPE)) ? 1 : push_failure(L, SINGULAR);
}

static int matrix_decompose(lua_State *L) {
    lua_settop(L, 4);
    const Mat4 *self = check_self(L);
    check_out(L, 2, &VEC3_TYPE);
    check_out(L, 3, &QUAT_TYPE);
    check_out(L, 4, &VEC3_TYPE);
    Vec3 translation, scale;
    Quat rotation;
    if (!transform_decompose(self, &translation, &rotation, &scale))
        return push_failure(L, "the matrix has shear or perspective, or is not finite");
    push_vec3(L, 2, translation);
    push_quat(L, 3, rotation);
    push_vec3(L, 4, scale);
    return 3;
}

static int matrix_transform_point(lua_State *L) {
    const Mat4 *self = check_self(L);
    return push_vec3(L, 3, mat4_transform_point(self, check_vec3(L, 2, "point")));
}

static int matrix_transform_direction(lua_State *L) {
    const Mat4 *self = check_self(L);
    return push_vec3(L, 3, mat4_transform_direction(self, check_vec3(L, 2, "direction")));
}

static int matrix_transform_normal(lua_State *L) {
    const Mat4 *self = check_self(L);
    return push_vec3(L, 3, transform_normal(self, check_vec3(L, 2, "normal")));
}

static int matrix_transform_points(lua_State *L) {
    Mat4 self = *check_self(L);
    Bulk points = check_bulk(L, 2, "points", NUMBER_F32);
    bulk_items(L, &points, 3);
    const Array *out = test_array(L, 3);
    NumberType type = (out ? out->type : points.type) == NUMBER_F64 ? NUMBER_F64 : NUMBER_F32;
    if (out)
        bulk_validate(L, &points, type);
    char *to = push_out_array(L, 3, type, points.count)->data;
    if (bulk_pointer(&points, type)) {
        transform_points(&self, points.data, points.count / 3, type == NUMBER_F32, to);
        return 1;
    }
    Vec3 chunk[BULK_CHUNK / 3];
    for (size_t done = 0; done < points.count; done += BULK_CHUNK) {
        size_t count = MIN(points.count - done, BULK_CHUNK);
        bulk_read(L, &points, done, count, NUMBER_F64, chunk);
        DISPATCH(mat4_transform_points)(&self, chunk, count / 3, false, chunk);
        numbers_store(to + done * number_size(type), type, (const double *)chunk, count);
    }
    return 1;
}

static int matrix_transform_box(lua_State *L) {
    const Mat4 *self = check_affine(L, 1, "self");
    int out = 2;
    Extent box = check_box(L, &out);
    if (!box_is_empty(box))
        transform_box(self, &box.min, &box.max);
    return push_corners(L, out, box);
}

static int matrix_transform_sphere(lua_State *L) {
    const Mat4 *self = check_affine(L, 1, "self");
    Vec3 center = check_vec3(L, 2, "center");
    double radius = check_radius(L, 3) * transform_largest_scale(self, 1e-15);
    push_vec3(L, 4, mat4_transform_point(self, center));
    lua_pushnumber(L, radius);
    return 2;
}

// Reads the arguments of F.translation, F.rotation or F.scaling, and moves `index` past them.
typedef Mat4 StepReader(lua_State *L, int *index);

static Mat4 read_translation(lua_State *L, int *index) {
    return transform_translation(check_spread_vec3(L, index, "offset", false));
}

static Mat4 read_rotation(lua_State *L, int *index) {
    return quat_to_mat4(check_turn(L, index));
}

static Mat4 read_scaling(lua_State *L, int *index) {
    return transform_scaling(check_spread_vec3(L, index, "scale", true));
}

INLINE int push_step(lua_State *L, StepReader *read) {
    int out = 1;
    Mat4 step = read(L, &out);
    return push_mat4(L, out, step);
}

INLINE int push_after_step(lua_State *L, StepReader *read) {
    int out = 2;
    const Mat4 *self = check_self(L);
    Mat4 step = read(L, &out);
    transform_then(self, step, push_out(L, out, &MAT4_TYPE));
    return 1;
}

static int translation(lua_State *L) {
    return push_step(L, read_translation);
}

static int rotation(lua_State *L) {
    return push_step(L, read_rotation);
}

static int scaling(lua_State *L) {
    return push_step(L, read_scaling);
}

static int matrix_translate(lua_State *L) {
    return push_after_step(L, read_translation);
}

static int matrix_rotate(lua_State *L) {
    return push_after_step(L, read_rotation);
}

static int matrix_scale(lua_State *L) {
    return push_after_step(L, read_scaling);
}

static int compose(lua_State *L) {
    Vec3 offset = check_vec3(L, 1, "translation");
    Quat turn = is_absent(L, 2) ? (Quat){0, 0, 0, 1} : check_rotation(L, 2, "rotation");
    Vec3 scale = is_absent(L, 3) ? (Vec3){1, 1, 1} : check_vec3_or_number(L, 3, "scale");
    return push_mat4(L, 4, transform_compose(offset, turn, scale));
}

static int reflection(lua_State *L) {
    return push_mat4(L, 2, transform_reflection(check_plane(L, 1, "plane")));
}

static int view(lua_State *L, bool left_handed) {
    Vec3 eye = check_finite_vec3(L, 1, "eye"), target = check_finite_vec3(L, 2, "target");
    Vec3 up = is_absent(L, 3) ? (Vec3){0, 1, 0} : check_direction(L, 3, "up");
    Vec3 z_axis = vec3_normalize(left_handed ? vec3_sub(target, eye) : vec3_sub(eye, target));
    if (!vec3_is_zero(z_axis))
        return push_mat4(L, 4, transform_view(eye, z_axis, up));
    check_out(L, 4, &MAT4_TYPE);
    return push_failure(L, "the eye is at the target");
}

static int look_at(lua_State *L) {
    return view(L, false);
}

static int look_at_lh(lua_State *L) {
    return view(L, true);
}

static int viewport(lua_State *L) {
    double x = check_positive(L, 1, "width") / 2, y = check_positive(L, 2, "height") / 2;
    return push_mat4(L, 3, (Mat4){{{x, 0, 0, x}, {0, -y, 0, y}, {0, 0, 1, 0}, {0, 0, 0, 1}}});
}

void open_mat4(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"set", matrix_set},
        {"copy", matrix_copy},
        {"get", matrix_get},
        {"row", matrix_row},
        {"column", matrix_column},
        {"set_column", matrix_set_column},
        {"position", matrix_position},
        {"set_position", matrix_set_position},
        {"translate", matrix_translate},
        {"rotate", matrix_rotate},
        {"scale", matrix_scale},
        {"is_affine", matrix_is_affine},
        {"is_close", matrix_is_close},
        {"unpack", matrix_unpack},
        {"to_table", matrix_to_table},
        {"bytes", matrix_bytes},
        {"mul", matrix_mul},
        {"inverse", matrix_inverse},
        {"transpose", matrix_transpose},
        {"determinant", matrix_determinant},
        {"normal_matrix", matrix_normal_matrix},
        {"decompose", matrix_decompose},
        {"transform_point", matrix_transform_point},
        {"transform_direction", matrix_transform_direction},
        {"transform_normal", matrix_transform_normal},
        {"transform_points", matrix_transform_points},
        {"transform_box", matrix_transform_box},
        {"transform_sphere", matrix_transform_sphere},
        {"__mul", matrix_mul},
        {"__eq", matrix_equal},
        {"__tostring", matrix_tostring},
        {NULL, NULL},
    };
    static const luaL_Reg functions[] = {
        {"mat4", matrix_new},   {"translation", translation}, {"scaling", scaling},
        {"rotation", rotation}, {"compose", compose},         {"reflection", reflection},
        {"look_at", look_at},   {"look_at_lh", look_at_lh},   {"viewport", viewport},
        {NULL, NULL},
    };
    register_type(L, &MAT4_TYPE, methods);
    luaL_setfuncs(L, functions, 0);
}
