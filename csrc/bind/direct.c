// Entry points for LuaJIT's FFI, which can call them from inside a compiled trace, where a call to a
// lua_CFunction would end it. lua/frustum/direct.lua makes a wrapper from each row below. A row does the
// plain case with the functions of math/ and cull/, and declines any other, which then goes to the ordinary
// binding and its errors.
#include "bind/array.h"
#include "bind/box.h"
#include "bind/cull.h"
#include "bind/module.h"
#include "cull/intersect.h"
#include "math/transform.h"
#include "math/vector_ops.h"

#if LUA_VERSION_NUM == 501

// The wrapper has checked the metatables, but only a tag cannot be borrowed. The result is NaN to decline.
typedef double DirectFunction(Userdata *a, Userdata *b, Userdata *c, Userdata *d, double x, double y,
                              double z, double w);

static const Type NONE_TYPE = {"F", 0, false}; // an unused operand, or the module as a function's owner

#define BODY_NONE void
#define BODY_VEC2 Vec4
#define BODY_VEC3 Vec4
#define BODY_VEC4 Vec4
#define BODY_QUAT Quat
#define BODY_PLANE Plane
#define BODY_MAT4 Mat4
#define BODY_BOX Extent
#define BODY_PROJECTION Projection
#define BODY_FRUSTUM Frustum
#define BODY_ARRAY Array
#define BODY_SPHERES BoundsSet
#define BODY_BOXES BoundsSet

INLINE bool has_type(const Userdata *userdata, const Type *type) {
    return type == &NONE_TYPE || userdata->type == type;
}

INLINE void *body_of(Userdata *userdata, const Type *type) {
    return type == &NONE_TYPE ? NULL : userdata->body;
}

#define DONE(action) ((action), 1)
#define IF(condition, result) ((condition) ? (result) : NAN)
#define XYZ(vector) vec4_xyz(*(vector))
#define PUT(T, out, value) DONE(*(out) = vector_of_size(value, vector_size(&T##_TYPE)))
#define PUT3(out, value) DONE(*(out) = vec4_from(value, 0))
#define ROTATION(name, source) quat_make_unit((*(name) = *(source), name))

// A copy is needed where a quaternion must be made unit first.
typedef struct {
    Quat first[1], second[1];
} Rotations;

INLINE bool is_position(double index, size_t count, size_t length) {
    return index >= 1 && index + (double)count <= (double)length + 1 && index == (double)(int64_t)index;
}

INLINE void *position_in(const Array *array, double index, size_t size) {
    return (char *)array->data + ((int64_t)index - 1) * (int64_t)size;
}

INLINE double read_numbers(const Array *array, double index, double *numbers, size_t count) {
    if (!is_position(index, count, array->length))
        return NAN;
    if (array->type == NUMBER_F32) {
        UNROLL for (size_t i = 0; i < count; i++) {
            numbers[i] = ((const float *)position_in(array, index, sizeof(float)))[i];
        }
    } else {
        numbers_load(numbers, position_in(array, index, number_size(array->type)), array->type, count);
    }
    return 1;
}

INLINE double write_numbers(const Array *array, double index, const double *numbers, size_t count) {
    if (!is_position(index, count, array->length))
        return NAN;
    if (array->type == NUMBER_F32) {
        UNROLL for (size_t i = 0; i < count; i++) {
            ((float *)position_in(array, index, sizeof(float)))[i] = (float)numbers[i];
        }
        return 1;
    }
    return IF(numbers_fit(numbers, array->type, count) == count,
              DONE(numbers_store(position_in(array, index, number_size(array->type)), array->type, numbers,
                                 count)));
}

// Reading one element is common enough to spare it every call.
INLINE double read_element(const Array *array, double index) {
    if (!is_position(index, 1, array->length))
        return NAN;
    double value = 0;
    if (array->type == NUMBER_F32)
        return *(const float *)position_in(array, index, sizeof(float));
    if (array->type == NUMBER_U32)
        return *(const uint32_t *)position_in(array, index, sizeof(uint32_t));
    if (array->type == NUMBER_F64)
        return *(const double *)position_in(array, index, sizeof(double));
    numbers_load(&value, position_in(array, index, number_size(array->type)), array->type, 1);
    return value;
}

INLINE double write_element(const Array *array, double index, double value) {
    if (!is_position(index, 1, array->length))
        return NAN;
    if (array->type == NUMBER_F32)
        return DONE(*(float *)position_in(array, index, sizeof(float)) = (float)value);
    if (array->type == NUMBER_F64)
        return DONE(*(double *)position_in(array, index, sizeof(double)) = value);
    if (array->type == NUMBER_U32 && value >= 0 && value <= UINT32_MAX && value == (double)(uint32_t)value)
        return DONE(*(uint32_t *)position_in(array, index, sizeof(uint32_t)) = (uint32_t)value);
    return write_numbers(array, index, (const double[]){value}, 1);
}

INLINE double write_columns(const Array *array, double index, Mat4 matrix) {
    Mat4 columns = mat4_transpose(&matrix);
    return write_numbers(array, index, (const double *)&columns, 16);
}

INLINE double read_columns(const Array *array, double index, Mat4 *matrix) {
    Mat4 columns;
    return IF(read_numbers(array, index, (double *)&columns, 16) == 1,
              DONE(*matrix = mat4_transpose(&columns)));
}

static double set_item(BoundsSet *set, double index, double *values, const Mat4 *model) {
    if (!is_position(index, 1, set->bounds.count) || bounds_inside_out(set->bounds.shape, values) ||
        (model && !mat4_is_model(model)))
        return NAN;
    bounds_set_item(set, (uint32_t)index - 1, values, model);
    return 1;
}

#define SET_SPHERE(center, radius, model)                                                                    \
    set_item(a, x, (double[]){(center)->x, (center)->y, (center)->z, radius}, model)
#define SET_BOX(min, max, model) set_item(a, x, (double *)&(Extent){min, max}, model)
#define BOX_OVERLAP(min, max, model) IF(vec3_is_at_most(min, max), (double)intersect_box(a, min, max, model))
#define IS_AXIS(vector) (vec3_is_finite(XYZ(vector)) && !vec3_is_zero(XYZ(vector)) && isfinite(x))
#define TURN(vector) quat_from_axis_angle(vec3_normalize(XYZ(vector)), x)

// A row is: owner, name, form, the types of a to d, and the result. The form lists the arguments in order:
// the values a to d, the numbers x to w, or L for "columns". After the underscore comes what is returned: one
// of the values, a number, a truth, an overlap, or nothing.
// clang-format off
#define FIELD(ROW, T, name) ROW(T, set_##name, ax_nothing, T, NONE, NONE, NONE, DONE(a->name = x))
#define UNARY(ROW, T, name, function) ROW(T, name, ab_b, T, T, NONE, NONE, PUT(T, b, function(*a)))
#define BINARY(ROW, T, name) ROW(T, name, abc_c, T, T, T, NONE, PUT(T, c, vec4_##name(*a, *b)))
#define STEPPED(ROW, T, name) ROW(T, name, abxc_c, T, T, T, NONE, PUT(T, c, vec4_##name(*a, *b, x)))
#define MEASURE(ROW, T, name) ROW(T, name, a_number, T, NONE, NONE, NONE, vec4_##name(*a))
#define COMPARE(ROW, T, name) ROW(T, name, ab_number, T, T, NONE, NONE, vec4_##name(*a, *b))

#define VECTOR_OR_QUAT_ROWS(ROW, T, numbers) \
    FIELD(ROW, T, x) FIELD(ROW, T, y) \
    ROW(T, set, a##numbers##_a, T, NONE, NONE, NONE, PUT(T, a, ((Vec4){x, y, z, w}))) \
    ROW(T, set, ab_a, T, T, NONE, NONE, DONE(*a = *b)) \
    ROW(T, copy, ab_b, T, T, NONE, NONE, DONE(*b = *a)) \
    ROW(T, mul, axb_b, T, T, NONE, NONE, PUT(T, b, vec4_scale(*a, x))) \
    UNARY(ROW, T, neg, vec4_negate) UNARY(ROW, T, normalize, vec4_normalize) \
    BINARY(ROW, T, add) BINARY(ROW, T, sub) STEPPED(ROW, T, lerp) STEPPED(ROW, T, add_scaled) \
    MEASURE(ROW, T, length) MEASURE(ROW, T, length_squared) COMPARE(ROW, T, dot) \
    ROW(ARRAY, write, axb_a, ARRAY, T, NONE, NONE, write_numbers(a, x, (double *)b, (size_t)vector_size(&T##_TYPE))) \
    ROW(ARRAY, read, axb_b, ARRAY, T, NONE, NONE, read_numbers(a, x, (double *)b, (size_t)vector_size(&T##_TYPE)))

#define VECTOR_ROWS(ROW, T, numbers) \
    VECTOR_OR_QUAT_ROWS(ROW, T, numbers) \
    BINARY(ROW, T, mul) BINARY(ROW, T, div) BINARY(ROW, T, min) BINARY(ROW, T, max) \
    BINARY(ROW, T, reflect) BINARY(ROW, T, project) BINARY(ROW, T, project_on_plane) STEPPED(ROW, T, move_towards) \
    STEPPED(ROW, T, refract) \
    UNARY(ROW, T, abs, vec4_abs) UNARY(ROW, T, floor, vec4_floor) UNARY(ROW, T, ceil, vec4_ceil) \
    UNARY(ROW, T, round, vec4_round) \
    COMPARE(ROW, T, distance) COMPARE(ROW, T, distance_squared) COMPARE(ROW, T, angle) \
    ROW(T, div, axb_b, T, T, NONE, NONE, PUT(T, b, vec4_divide(*a, x))) \
    ROW(T, clamp, abcd_d, T, T, T, T, PUT(T, d, vec4_clamp(*a, *b, *c))) \
    ROW(T, clamp_length, axb_b, T, T, NONE, NONE, IF(x >= 0, PUT(T, b, vec4_clamp_length(*a, x))))

#define ALL_ROWS(ROW) \
    VECTOR_ROWS(ROW, VEC3, xyz) VECTOR_ROWS(ROW, VEC2, xy) VECTOR_ROWS(ROW, VEC4, xyzw) \
    VECTOR_OR_QUAT_ROWS(ROW, QUAT, xyzw) \
    FIELD(ROW, VEC3, z) FIELD(ROW, VEC4, z) FIELD(ROW, VEC4, w) FIELD(ROW, QUAT, z) FIELD(ROW, QUAT, w) \
    BINARY(ROW, VEC3, cross) \
    ROW(VEC2, cross, ab_number, VEC2, VEC2, NONE, NONE, vec4_cross(*a, *b).z) \
    ROW(VEC2, rotate, axb_b, VEC2, VEC2, NONE, NONE, IF(isfinite(x), PUT(VEC2, b, vec4_turn(*a, x)))) \
    ROW(VEC3, rotate, abxc_c, VEC3, VEC3, VEC3, NONE, IF(IS_AXIS(b), PUT3(c, quat_rotate(TURN(b), XYZ(a))))) \
    ROW(VEC3, rotate, abc_c, VEC3, QUAT, VEC3, NONE, IF(ROTATION(q.first, b), PUT3(c, quat_rotate(*q.first, XYZ(a))))) \
    \
    UNARY(ROW, QUAT, conjugate, quat_conjugate) \
    ROW(QUAT, mul, abc_c, QUAT, QUAT, QUAT, NONE, DONE(*c = quat_mul(*a, *b))) \
    ROW(QUAT, mul, abc_c, QUAT, VEC3, VEC3, NONE, IF(ROTATION(q.first, a), PUT3(c, quat_rotate(*q.first, XYZ(b))))) \
    ROW(QUAT, inverse, ab_b, QUAT, QUAT, NONE, NONE, IF(vec4_length(*a) != 0, DONE(*b = quat_inverse(*a)))) \
    ROW(QUAT, direction, ab_b, QUAT, VEC3, NONE, NONE, IF(ROTATION(q.first, a), PUT3(b, quat_direction(*q.first)))) \
    ROW(QUAT, slerp, abxc_c, QUAT, QUAT, QUAT, NONE, \
        IF(ROTATION(q.first, a) && ROTATION(q.second, b) && isfinite(x), DONE(*c = quat_slerp(*q.first, *q.second, x)))) \
    ROW(NONE, quat_from_axis_angle, axb_b, VEC3, QUAT, NONE, NONE, IF(IS_AXIS(a), DONE(*b = TURN(a)))) \
    \
    ROW(MAT4, set, ab_a, MAT4, MAT4, NONE, NONE, DONE(*a = *b)) \
    ROW(MAT4, copy, ab_b, MAT4, MAT4, NONE, NONE, DONE(*b = *a)) \
    ROW(MAT4, get, axy_number, MAT4, NONE, NONE, NONE, \
        IF(is_position(x, 1, 4) && is_position(y, 1, 4), a->m[(int)x - 1][(int)y - 1])) \
    ROW(MAT4, set, axyz_a, MAT4, NONE, NONE, NONE, \
        IF(is_position(x, 1, 4) && is_position(y, 1, 4), DONE(a->m[(int)x - 1][(int)y - 1] = z))) \
    ROW(MAT4, mul, abc_c, MAT4, MAT4, MAT4, NONE, DONE(DISPATCH(mat4_multiply)(a, b, c))) \
    ROW(MAT4, mul, abc_c, MAT4, VEC4, VEC4, NONE, DONE(*c = mat4_mul_vec4(a, *b))) \
    ROW(MAT4, inverse, ab_b, MAT4, MAT4, NONE, NONE, IF(mat4_inverse(a, b), 1)) \
    ROW(MAT4, transpose, ab_b, MAT4, MAT4, NONE, NONE, DONE(*b = mat4_transpose(a))) \
    ROW(MAT4, determinant, a_number, MAT4, NONE, NONE, NONE, mat4_determinant(a)) \
    ROW(MAT4, is_affine, a_truth, MAT4, NONE, NONE, NONE, mat4_is_model(a)) \
    ROW(MAT4, position, ab_b, MAT4, VEC3, NONE, NONE, PUT3(b, mat4_axis(a, 3))) \
    ROW(MAT4, set_position, ab_a, MAT4, VEC3, NONE, NONE, DONE(transform_set_position(a, XYZ(b)))) \
    ROW(MAT4, column, axb_b, MAT4, VEC4, NONE, NONE, IF(is_position(x, 1, 4), DONE(*b = mat4_column(a, (int)x - 1)))) \
    ROW(MAT4, row, axb_b, MAT4, VEC4, NONE, NONE, IF(is_position(x, 1, 4), DONE(*b = mat4_row(a, (int)x - 1)))) \
    ROW(MAT4, transform_point, abc_c, MAT4, VEC3, VEC3, NONE, PUT3(c, mat4_transform_point(a, XYZ(b)))) \
    ROW(MAT4, transform_direction, abc_c, MAT4, VEC3, VEC3, NONE, PUT3(c, mat4_transform_direction(a, XYZ(b)))) \
    ROW(MAT4, transform_normal, abc_c, MAT4, VEC3, VEC3, NONE, PUT3(c, transform_normal(a, XYZ(b)))) \
    ROW(MAT4, translate, abc_c, MAT4, VEC3, MAT4, NONE, DONE(transform_then(a, transform_translation(XYZ(b)), c))) \
    ROW(MAT4, translate, axyzb_b, MAT4, MAT4, NONE, NONE, DONE(transform_then(a, transform_translation((Vec3){x, y, z}), b))) \
    ROW(MAT4, scale, abc_c, MAT4, VEC3, MAT4, NONE, DONE(transform_then(a, transform_scaling(XYZ(b)), c))) \
    ROW(MAT4, scale, axb_b, MAT4, MAT4, NONE, NONE, DONE(transform_then(a, transform_scaling((Vec3){x, x, x}), b))) \
    ROW(MAT4, rotate, abxc_c, MAT4, VEC3, MAT4, NONE, IF(IS_AXIS(b), DONE(transform_then(a, quat_to_mat4(TURN(b)), c)))) \
    ROW(MAT4, rotate, abc_c, MAT4, QUAT, MAT4, NONE, \
        IF(ROTATION(q.first, b), DONE(transform_then(a, quat_to_mat4(*q.first), c)))) \
    ROW(NONE, translation, ab_b, VEC3, MAT4, NONE, NONE, DONE(*b = transform_translation(XYZ(a)))) \
    ROW(NONE, scaling, ab_b, VEC3, MAT4, NONE, NONE, DONE(*b = transform_scaling(XYZ(a)))) \
    ROW(NONE, rotation, axb_b, VEC3, MAT4, NONE, NONE, IF(IS_AXIS(a), DONE(*b = quat_to_mat4(TURN(a))))) \
    ROW(NONE, rotation, ab_b, QUAT, MAT4, NONE, NONE, IF(ROTATION(q.first, a), DONE(*b = quat_to_mat4(*q.first)))) \
    ROW(NONE, compose, abcd_d, VEC3, QUAT, VEC3, MAT4, \
        IF(ROTATION(q.first, b), DONE(*d = transform_compose(XYZ(a), *q.first, XYZ(c))))) \
    ROW(NONE, compose, abxc_c, VEC3, QUAT, MAT4, NONE, \
        IF(ROTATION(q.first, b), DONE(*c = transform_compose(XYZ(a), *q.first, (Vec3){x, x, x})))) \
    \
    ROW(PLANE, distance, ab_number, PLANE, VEC3, NONE, NONE, plane_distance(*a, XYZ(b))) \
    ROW(BOX, merge, abc_c, BOX, BOX, BOX, NONE, DONE(*c = box_merge(box_or_empty(*a), *b))) \
    ROW(BOX, merge, abc_c, BOX, VEC3, BOX, NONE, DONE(*c = box_merge(box_or_empty(*a), (Extent){XYZ(b), XYZ(b)}))) \
    ROW(BOX, overlaps, ab_truth, BOX, BOX, NONE, NONE, box_overlaps(*a, *b)) \
    ROW(BOX, contains, ab_truth, BOX, BOX, NONE, NONE, box_contains(box_or_empty(*a), box_or_empty(*b))) \
    ROW(BOX, contains, ab_truth, BOX, VEC3, NONE, NONE, box_contains(*a, (Extent){XYZ(b), XYZ(b)})) \
    ROW(BOX, center, ab_b, BOX, VEC3, NONE, NONE, PUT3(b, box_center(*a))) \
    ROW(BOX, size, ab_b, BOX, VEC3, NONE, NONE, PUT3(b, box_size(*a))) \
    ROW(BOX, transform, abc_c, BOX, MAT4, BOX, NONE, \
        IF(mat4_is_model(b) && !box_is_empty(*a), DONE((*c = *a, transform_box(b, &c->min, &c->max))))) \
    \
    ROW(PROJECTION, mul, abc_c, PROJECTION, MAT4, PROJECTION, NONE, DONE(projection_mul(a, b, c))) \
    ROW(FRUSTUM, contains_point, ab_truth, FRUSTUM, VEC3, NONE, NONE, intersect_sphere(a, XYZ(b), 0, NULL) == WHOLLY_INSIDE) \
    ROW(FRUSTUM, intersects_sphere, abx_overlap, FRUSTUM, VEC3, NONE, NONE, \
        IF(x >= 0, (double)intersect_sphere(a, XYZ(b), x, NULL))) \
    ROW(FRUSTUM, intersects_sphere, abxc_overlap, FRUSTUM, VEC3, MAT4, NONE, \
        IF(x >= 0 && mat4_is_model(c), (double)intersect_sphere(a, XYZ(b), x, c))) \
    ROW(FRUSTUM, intersects_box, abc_overlap, FRUSTUM, VEC3, VEC3, NONE, BOX_OVERLAP(XYZ(b), XYZ(c), NULL)) \
    ROW(FRUSTUM, intersects_box, abcd_overlap, FRUSTUM, VEC3, VEC3, MAT4, IF(mat4_is_model(d), BOX_OVERLAP(XYZ(b), XYZ(c), d))) \
    ROW(FRUSTUM, intersects_box, ab_overlap, FRUSTUM, BOX, NONE, NONE, BOX_OVERLAP(b->min, b->max, NULL)) \
    ROW(FRUSTUM, intersects_box, abc_overlap, FRUSTUM, BOX, MAT4, NONE, IF(mat4_is_model(c), BOX_OVERLAP(b->min, b->max, c))) \
    \
    ROW(ARRAY, get_element, ax_number, ARRAY, NONE, NONE, NONE, read_element(a, x)) \
    ROW(ARRAY, set_element, axy_nothing, ARRAY, NONE, NONE, NONE, write_element(a, x, y)) \
    ROW(ARRAY, get_length, a_number, ARRAY, NONE, NONE, NONE, (double)a->length) \
    ROW(ARRAY, write, axbL_a, ARRAY, MAT4, NONE, NONE, write_columns(a, x, *b)) \
    ROW(ARRAY, read, axbL_b, ARRAY, MAT4, NONE, NONE, read_columns(a, x, b)) \
    ROW(SPHERES, set, axby_a, SPHERES, VEC3, NONE, NONE, SET_SPHERE(b, y, NULL)) \
    ROW(SPHERES, set, axbyc_a, SPHERES, VEC3, MAT4, NONE, SET_SPHERE(b, y, c)) \
    ROW(BOXES, set, axbc_a, BOXES, VEC3, VEC3, NONE, SET_BOX(XYZ(b), XYZ(c), NULL)) \
    ROW(BOXES, set, axbcd_a, BOXES, VEC3, VEC3, MAT4, SET_BOX(XYZ(b), XYZ(c), d)) \
    ROW(BOXES, set, axb_a, BOXES, BOX, NONE, NONE, SET_BOX(b->min, b->max, NULL)) \
    ROW(BOXES, set, axbc_a, BOXES, BOX, MAT4, NONE, SET_BOX(b->min, b->max, c))
// clang-format on

// LuaJIT keeps other values in the bits of a NaN, so only the plain one may reach it.
INLINE double plain_number(double value) {
    return LIKELY(!isnan(value)) ? value : NAN;
}

#define UNUSED __attribute__((unused))
#define DEFINE_FUNCTION(owner, name, form, A, B, C, D, result)                                               \
    static double direct_##owner##_##name##_##form##_##B(Userdata *first, Userdata *second, Userdata *third, \
                                                         Userdata *fourth, UNUSED double x, UNUSED double y, \
                                                         UNUSED double z, UNUSED double w) {                 \
        if (!LIKELY(has_type(first, &A##_TYPE) && has_type(second, &B##_TYPE) &&                             \
                    has_type(third, &C##_TYPE) && has_type(fourth, &D##_TYPE)))                              \
            return NAN;                                                                                      \
        UNUSED BODY_##A *a = body_of(first, &A##_TYPE);                                                      \
        UNUSED BODY_##B *b = body_of(second, &B##_TYPE);                                                     \
        UNUSED BODY_##C *c = body_of(third, &C##_TYPE);                                                      \
        UNUSED BODY_##D *d = body_of(fourth, &D##_TYPE);                                                     \
        UNUSED Rotations q;                                                                                  \
        return plain_number(result);                                                                         \
    }
ALL_ROWS(DEFINE_FUNCTION)

typedef struct {
    const char *name, *form;
    const Type *types[5]; // the owner, then those of a to d
    DirectFunction *function;
} DirectRow;

#define DESCRIBE(owner, name, form, A, B, C, D, result)                                                      \
    {#name,                                                                                                  \
     #form,                                                                                                  \
     {&owner##_TYPE, &A##_TYPE, &B##_TYPE, &C##_TYPE, &D##_TYPE},                                            \
     direct_##owner##_##name##_##form##_##B},
static const DirectRow ROWS[] = {ALL_ROWS(DESCRIBE)};

// Gives row `index`: its name, form and address, then the metatables of its owner and of a to d, or nil for
// none.
static int direct_row(lua_State *L) {
    size_t index = (size_t)check_integer(L, 1, "index", 1, COUNT_OF(ROWS) + 1) - 1;
    if (index == COUNT_OF(ROWS))
        return 0;
    lua_pushstring(L, ROWS[index].name);
    lua_pushstring(L, ROWS[index].form);
    lua_pushlightuserdata(L, (void *)ROWS[index].function);
    for (size_t i = 0; i < 5; i++)
        lua_rawgetp(L, LUA_REGISTRYINDEX, ROWS[index].types[i]);
    return 8;
}

void open_direct(lua_State *L) {
    luaL_setfuncs(L, (const luaL_Reg[]){{"_direct_row", direct_row}, {NULL, NULL}}, 0);
}

#else

void open_direct(lua_State *L) {
    (void)L;
}

#endif
