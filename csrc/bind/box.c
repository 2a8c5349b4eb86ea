#include "bind/box.h"

#include "bind/bulk.h"
#include "bind/module.h"
#include "cull/intersect.h"
#include "math/transform.h"
#include "math/vector_ops.h"

#include <string.h>

const Type BOX_TYPE = {"box", sizeof(Extent), true};

// A list of two vectors, in either order.
static bool test_pair(lua_State *L, int index, Extent *box) {
    if (!lua_istable(L, index) || lua_rawlen(L, index) != 2)
        return false;
    index = lua_absindex(L, index);
    lua_rawgeti(L, index, 1);
    lua_rawgeti(L, index, 2);
    bool is_pair = test_vec3(L, -2, &box->min) && test_vec3(L, -1, &box->max);
    lua_pop(L, 2);
    return is_pair;
}

bool test_box(lua_State *L, int index, Extent *box) {
    const Extent *object = test_object(L, index, &BOX_TYPE);
    if (object)
        *box = box_or_empty(*object);
    return object || (test_pair(L, index, box) && !box_is_empty(*box));
}

Extent check_corners(lua_State *L, Vec3 min, Vec3 max) {
    for (int axis = 0; axis < 3; axis++) {
        if (vec3_at(min, axis) > vec3_at(max, axis))
            bad_argument(L, "max", "no less than min expected, got %c from %f to %f", 'x' + axis,
                         vec3_at(min, axis), vec3_at(max, axis));
    }
    return (Extent){min, max};
}

Extent check_box_slowly(lua_State *L, int *index) {
    int first = (*index)++;
    Extent box;
    if (test_box(L, first, &box))
        return box;
    if (!test_pair(L, first, &box)) {
        box.min = check_vec3(L, first, "min");
        box.max = check_vec3(L, (*index)++, "max");
    }
    return check_corners(L, box.min, box.max);
}

int push_corners(lua_State *L, int out, Extent box) {
    lua_settop(L, out + 1);
    check_out(L, out + 1, &VEC3_TYPE);
    push_vec3(L, out, box.min);
    push_vec3(L, out + 1, box.max);
    return 2;
}

// Setting its corners one at a time can leave a box inside out for a while.
static Extent *check_stored(lua_State *L) {
    return check_object(L, 1, "self", &BOX_TYPE);
}

static Extent check_self(lua_State *L) {
    return box_or_empty(*check_stored(L));
}

// A box in any form, or a point.
static Extent check_box_or_point(lua_State *L, int *index) {
    Vec3 point, max;
    if (!test_vec3(L, *index, &point) || test_vec3(L, *index + 1, &max)) {
        if (!test_vec3(L, *index, &point) && !lua_istable(L, *index) && !test_object(L, *index, &BOX_TYPE))
            bad_value(L, *index, "other", "box or vec3");
        return check_box(L, index);
    }
    ++*index;
    return (Extent){point, point};
}

static int box_new(lua_State *L) {
    int out = 1;
    Extent box = lua_gettop(L) == 0 ? EMPTY_EXTENT : check_box(L, &out);
    return push_box(L, out, box);
}

// For options in Lua: gives nil where F.box would raise.
static int to_box(lua_State *L) {
    Extent box;
    return test_box(L, 1, &box) ? push_box(L, 2, box) : 0;
}

static bool is_list_of_vectors(lua_State *L, int index) {
    if (!lua_istable(L, index))
        return false;
    bool starts_with_number = lua_rawgeti(L, index, 1) == LUA_TNUMBER;
    lua_pop(L, 1);
    return !starts_with_number;
}

static int box_of(lua_State *L) {
    Extent box = EMPTY_EXTENT;
    if (is_list_of_vectors(L, 1)) {
        for (size_t key = 1, count = check_list(L, 1, "points"); key <= count; key++)
            extent_add(&box, check_listed_point(L, 1, key, "points"));
        lua_settop(L, 2);
        return push_box(L, 2, box);
    }
    Bulk points = check_bulk(L, 1, "points", NUMBER_F32);
    bulk_items(L, &points, 3);
    Vec3 chunk[BULK_CHUNK / 3];
    for (size_t done = 0; done < points.count; done += BULK_CHUNK) {
        size_t count = MIN(points.count - done, BULK_CHUNK);
        bulk_read(L, &points, done, count, NUMBER_F64, chunk);
        for (size_t i = 0; i < count / 3; i++)
            extent_add(&box, chunk[i]);
    }
    return push_box(L, 2, box);
}

static int box_set(lua_State *L) {
    Extent *self = check_stored(L);
    *self = lua_gettop(L) == 1 ? EMPTY_EXTENT : check_box(L, &(int){2});
    lua_settop(L, 1);
    return 1;
}

static int box_copy(lua_State *L) {
    return push_box(L, 2, check_self(L));
}

static int box_unpack(lua_State *L) {
    return push_numbers(L, (const double *)check_stored(L), 6);
}

static int box_bounds(lua_State *L) {
    return push_corners(L, 2, *check_stored(L));
}

static int box_corners(lua_State *L) {
    Extent self = check_self(L);
    size_t count = box_is_empty(self) ? 0 : 8;
    push_out_table(L, 2, count);
    for (size_t i = 0; i < count; i++) {
        Vec4 corner = {(i & 1 ? self.max : self.min).x, (i & 2 ? self.max : self.min).y,
                       (i & 4 ? self.max : self.min).z, 0};
        set_listed_value(L, i + 1, &VEC3_TYPE, corner);
    }
    truncate_list(L, -1, count);
    return 1;
}

static int push_truth(lua_State *L, bool value) {
    lua_pushboolean(L, value);
    return 1;
}

static int box_is_empty_method(lua_State *L) {
    return push_truth(L, box_is_empty(check_self(L)));
}

static int box_merge_method(lua_State *L) {
    int out = 2;
    Extent self = check_self(L), other = check_box_or_point(L, &out);
    return push_box(L, out, box_merge(self, other));
}

static int box_intersection_method(lua_State *L) {
    int out = 2;
    Extent self = check_self(L), other = check_box(L, &out);
    return push_box(L, out, box_intersection(self, other));
}

static int box_translate(lua_State *L) {
    int out = 2;
    Extent self = check_self(L);
    Vec3 offset = check_spread_vec3(L, &out, "offset", false);
    return push_box(
        L, out, box_is_empty(self) ? self : (Extent){vec3_add(self.min, offset), vec3_add(self.max, offset)});
}

static int box_expand(lua_State *L) {
    Extent self = check_self(L);
    Vec3 margin = check_vec3_or_number(L, 2, "margin");
    return push_box(L, 3, box_or_empty((Extent){vec3_sub(self.min, margin), vec3_add(self.max, margin)}));
}

// The exact test of a frustum works for any convex region. An endless side bounds nothing.
static bool overlaps_turned_box(Extent box, Extent other, const Mat4 *model) {
    Frustum region;
    region.count = 0;
    for (int axis = 0; axis < 3; axis++) {
        Vec3 normal = {axis == 0, axis == 1, axis == 2};
        if (vec3_at(box.min, axis) > -INFINITY)
            region.planes[region.count++] = vec4_from(normal, -vec3_at(box.min, axis));
        if (vec3_at(box.max, axis) < INFINITY)
            region.planes[region.count++] = vec4_from(vec3_scale(normal, -1), vec3_at(box.max, axis));
    }
    return vec3_is_at_most(box.min, box.max) && vec3_is_at_most(other.min, other.max) &&
           intersect_box(&region, other.min, other.max, model) != OUTSIDE;
}

static int box_overlaps_method(lua_State *L) {
    int model = 2;
    Extent self = check_self(L), other = check_box(L, &model);
    return push_truth(L, is_absent(L, model)
                             ? box_overlaps(self, other)
                             : overlaps_turned_box(self, other, check_affine(L, model, "model")));
}

static int box_is_close(lua_State *L) {
    int tolerance = 2;
    Extent self = check_self(L), other = check_box(L, &tolerance);
    return push_truth(
        L, numbers_are_close((const double *)&self, (const double *)&other, 6, opt_tolerance(L, tolerance)));
}

static int box_overlaps_sphere(lua_State *L) {
    Extent self = check_self(L);
    double distance = box_distance(self, check_vec3(L, 2, "center"));
    return push_truth(L, distance <= check_radius(L, 3) && !box_is_empty(self));
}

static int box_contains_method(lua_State *L) {
    Extent self = check_self(L);
    return push_truth(L, box_contains(self, check_box_or_point(L, &(int){2})));
}

static int box_center_method(lua_State *L) {
    return push_vec3(L, 2, box_center(check_self(L)));
}

static int box_size_method(lua_State *L) {
    return push_vec3(L, 2, box_size(check_self(L)));
}

static int box_closest_point_method(lua_State *L) {
    Extent self = check_self(L);
    Vec3 point = check_vec3(L, 2, "point");
    check_out(L, 3, &VEC3_TYPE);
    return box_is_empty(self) ? push_failure(L, "the box is empty")
                              : push_vec3(L, 3, box_closest_point(self, point));
}

static int box_distance_method(lua_State *L) {
    Extent self = check_self(L);
    lua_pushnumber(L, box_distance(self, check_vec3(L, 2, "point")));
    return 1;
}

static int box_transform(lua_State *L) {
    Extent self = check_self(L);
    const Mat4 *matrix = check_affine(L, 2, "matrix");
    if (!box_is_empty(self))
        transform_box(matrix, &self.min, &self.max);
    return push_box(L, 3, self);
}

// The corner that the key names, or NULL.
static Vec3 *named_corner(lua_State *L) {
    Extent *self = check_stored(L);
    const char *key = lua_type(L, 2) == LUA_TSTRING && lua_rawlen(L, 2) == 3 ? lua_tostring(L, 2) : "";
    return strcmp(key, "min") == 0 ? &self->min : strcmp(key, "max") == 0 ? &self->max : NULL;
}

static int box_index(lua_State *L) {
    const Vec3 *corner = named_corner(L);
    if (corner)
        return push_vec3(L, 0, *corner);
    return push_method(L);
}

static int box_newindex(lua_State *L) {
    Vec3 *corner = named_corner(L);
    if (!corner)
        bad_value(L, 2, "key", "min or max");
    *corner = check_vec3(L, 3, "value");
    return 0;
}

static int box_equal(lua_State *L) {
    const Extent *a = test_object(L, 1, &BOX_TYPE), *b = test_object(L, 2, &BOX_TYPE);
    return push_truth(L, a && b && box_contains(box_or_empty(*a), box_or_empty(*b)) &&
                             box_contains(box_or_empty(*b), box_or_empty(*a)));
}

static int box_tostring(lua_State *L) {
    Extent self = check_self(L);
    if (box_is_empty(self)) {
        lua_pushliteral(L, "box()");
        return 1;
    }
    push_value_text(L, "box(vec3", (const double *)&self.min, 3);
    push_value_text(L, ", vec3", (const double *)&self.max, 3);
    lua_pushliteral(L, ")");
    lua_concat(L, 3);
    return 1;
}

void open_box(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"set", box_set},
        {"copy", box_copy},
        {"unpack", box_unpack},
        {"bounds", box_bounds},
        {"corners", box_corners},
        {"is_empty", box_is_empty_method},
        {"is_close", box_is_close},
        {"merge", box_merge_method},
        {"intersection", box_intersection_method},
        {"translate", box_translate},
        {"expand", box_expand},
        {"overlaps", box_overlaps_method},
        {"overlaps_sphere", box_overlaps_sphere},
        {"contains", box_contains_method},
        {"center", box_center_method},
        {"size", box_size_method},
        {"closest_point", box_closest_point_method},
        {"distance", box_distance_method},
        {"transform", box_transform},
        {"__index", box_index},
        {"__newindex", box_newindex},
        {"__eq", box_equal},
        {"__tostring", box_tostring},
        {NULL, NULL},
    };
    static const luaL_Reg functions[] = {
        {"box", box_new}, {"box_of", box_of}, {"_to_box", to_box}, {NULL, NULL}};
    register_type(L, &BOX_TYPE, methods);
    luaL_setfuncs(L, functions, 0);
}
