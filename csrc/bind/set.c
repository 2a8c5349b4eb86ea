// F.spheres and F.boxes.
#include "base/pages.h"
#include "bind/box.h"
#include "bind/bulk.h"
#include "bind/cull.h"
#include "bind/module.h"
#include "cull/move.h"

#include <string.h>

const Type SPHERES_TYPE = {"spheres", sizeof(BoundsSet), false};
const Type BOXES_TYPE = {"boxes", sizeof(BoundsSet), false};

BoundsSet *test_set(lua_State *L, int index) {
    BoundsSet *set = test_object(L, index, &BOXES_TYPE);
    return set ? set : test_object(L, index, &SPHERES_TYPE);
}

BoundsSet *check_set(lua_State *L, int index, const char *name) {
    BoundsSet *set = test_set(L, index);
    if (!set)
        bad_value(L, index, name, "spheres or boxes");
    return set;
}

static void check_item_order(lua_State *L, BoundsShape shape, const double *values, size_t item) {
    if (!bounds_inside_out(shape, values))
        return;
    if (shape == SPHERES)
        bad_argument(L, "data", "non-negative radius expected at item %d, got %f", (int)item + 1, values[3]);
    int axis = values[0] > values[3] ? 0 : values[1] > values[4] ? 1 : 2;
    bad_argument(L, "data", "max no less than min expected at item %d, got %c from %f to %f", (int)item + 1,
                 'x' + axis, values[axis], values[3 + axis]);
}

// Checks the items from `first` on, in doubles, and stores them if asked.
static void read_items(lua_State *L, const Bulk *data, Bounds *bounds, size_t first, bool store) {
    double values[BULK_CHUNK];
    size_t size = bounds->shape;
    for (; first < bounds->count; first += BULK_CHUNK / size) {
        size_t count = MIN(bounds->count - first, BULK_CHUNK / size);
        bulk_read(L, data, first * size, count * size, NUMBER_F64, values);
        for (size_t i = 0; i < count; i++) {
            check_item_order(L, bounds->shape, values + i * size, first + i);
            if (store)
                bounds_store(bounds, first + i, values + i * size);
        }
    }
}

// Checks or stores all the items, each moved by its own matrix, for data of any type.
static void read_moved_items(lua_State *L, const Bulk *data, const Bulk *models, Bounds *bounds, bool store) {
    enum { STEP = BULK_CHUNK / 16 };
    Mat4 columns[STEP];
    double values[STEP * BOXES] = {0}, moved[BOXES];
    size_t size = bounds->shape, stride = data->count == size ? 0 : size;
    for (size_t first = 0; first < bounds->count; first += STEP) {
        size_t count = MIN(bounds->count - first, STEP);
        if (models->count == 16)
            bulk_read(L, models, 0, 16, NUMBER_F64, columns);
        else
            bulk_read(L, models, first * 16, count * 16, NUMBER_F64, columns);
        bulk_read(L, data, first * stride, stride ? count * size : size, NUMBER_F64, values);
        for (size_t i = 0; i < count; i++) {
            Mat4 model = mat4_transpose(&columns[models->count == 16 ? 0 : i]);
            if (store) {
                memcpy(moved, values + i * stride, sizeof moved);
                bounds_move_item(bounds->shape, moved, &model);
                bounds_store(bounds, first + i, moved);
                continue;
            }
            check_item_order(L, bounds->shape, values + i * stride, first + i);
            if (!mat4_is_model(&model))
                bad_argument(L, "models",
                             "affine matrix, column by column, expected at item %d, got another kind",
                             (int)(first + i) + 1);
        }
    }
}

// Floats go a vector at a time. Anything else, and whatever is to be refused, goes the general way.
static void fill_moved(lua_State *L, const Bulk *data, const Bulk *models, Bounds *bounds) {
    BoundsMove move = {bounds, .models = models->count == 16 ? NULL : bulk_pointer(models, NUMBER_F32)};
    bool is_shared = data->count == bounds->shape;
    if (is_shared)
        bulk_read(L, data, 0, data->count, NUMBER_F64, move.shared);
    else
        move.items = bulk_pointer(data, NUMBER_F32);
    if (move.models && (is_shared || move.items) && bounds_move(&move))
        return;
    read_moved_items(L, data, models, bounds, false);
    read_moved_items(L, data, models, bounds, true);
}

// Floats need no rounding, so their whole blocks go a vector at a time.
static void fill(lua_State *L, const Bulk *data, Bounds *bounds, bool is_new) {
    const float *floats = bulk_pointer(data, NUMBER_F32);
    size_t blocks =
        floats ? DISPATCH(bounds_check_blocks)(bounds->shape, floats, bounds->count / BLOCK_ITEMS) : 0;
    if (!is_new)
        read_items(L, data, bounds, blocks * BLOCK_ITEMS, false);
    DISPATCH(bounds_store_blocks)(bounds, floats, blocks);
    read_items(L, data, bounds, blocks * BLOCK_ITEMS, true);
}

static int construct(lua_State *L, const Type *type, BoundsShape shape) {
    bool has_data = lua_type(L, 1) != LUA_TNUMBER;
    Bulk data = has_data ? check_bulk(L, 1, "data", NUMBER_F32) : (Bulk){0};
    size_t count =
        has_data ? bulk_items(L, &data, shape) : (size_t)check_integer(L, 1, "count", 0, MAX_BOUNDS_COUNT);
    if (count > MAX_BOUNDS_COUNT)
        bad_argument(L, "data", "at most %d items expected, got %I", MAX_BOUNDS_COUNT, (lua_Integer)count);
    BoundsSet measured = {.bounds = {shape, (uint32_t)count, NULL}};
    Layout layout = {0};
    bounds_set_layout(&measured, &layout);
    BoundsSet *set = new_object_with_buffers(L, type, &layout);
    *set = measured;
    bounds_set_layout(set, &layout);
    prefer_huge_pages(layout.base, layout.size);
    bounds_clear_blocks(&set->bounds, has_data ? count / BLOCK_ITEMS : 0);
    if (has_data)
        fill(L, &data, &set->bounds, true);
    return 1;
}

static int spheres_new(lua_State *L) {
    return construct(L, &SPHERES_TYPE, SPHERES);
}

static int boxes_new(lua_State *L) {
    return construct(L, &BOXES_TYPE, BOXES);
}

static void check_count(lua_State *L, const Bulk *bulk, size_t expected) {
    if (bulk->count != expected)
        bad_argument(L, bulk->name, "%I numbers expected, got %I", (lua_Integer)expected,
                     (lua_Integer)bulk->count);
}

// Bulk data, or one box, vec4 or matrix, whose numbers are then put in `single`.
static Bulk check_data(lua_State *L, int index, const char *name, Mat4 *single) {
    const Extent *box = test_object(L, index, &BOX_TYPE);
    size_t count = box                                   ? BOXES
                   : lua_type(L, index) == LUA_TUSERDATA ? read_single_value(L, index, single)
                                                         : 0;
    if (box)
        memcpy(single, box, sizeof *box);
    if (count == 16)
        *single = mat4_transpose(single);
    return count ? (Bulk){single, NUMBER_F64, count, index, name} : check_bulk(L, index, name, NUMBER_F32);
}

static int set_update(lua_State *L) {
    BoundsSet *self = check_set(L, 1, "self");
    Bounds *bounds = &self->bounds;
    Mat4 item, model;
    Bulk data = check_data(L, 2, "data", &item);
    bool has_models = !is_absent(L, 3);
    if (!has_models || data.count != bounds->shape)
        check_count(L, &data, (size_t)bounds->count * bounds->shape);
    if (has_models) {
        Bulk models = check_data(L, 3, "models", &model);
        if (models.count != 16)
            check_count(L, &models, (size_t)bounds->count * 16);
        fill_moved(L, &data, &models, bounds);
    } else {
        fill(L, &data, bounds, false);
    }
    bounds_note_all_changed(self);
    lua_settop(L, 1);
    return 1;
}

static uint32_t check_item(lua_State *L, const BoundsSet *set) {
    return (uint32_t)check_integer(L, 2, "index", 1, set->bounds.count) - 1;
}

static Vec3 check_coordinates(lua_State *L, int first, const char *name) {
    double x = check_number(L, first, name), y = check_number(L, first + 1, name);
    return (Vec3){x, y, check_number(L, first + 2, name)};
}

static int store_item(lua_State *L, BoundsSet *set, uint32_t item, double *values, int model) {
    const Mat4 *matrix = is_absent(L, model) ? NULL : check_affine(L, model, "model");
    bounds_set_item(set, item, values, matrix);
    lua_pushvalue(L, 1);
    return 1;
}

// (i, x, y, z, radius) or (i, center, radius), then an optional model matrix.
static int spheres_set(lua_State *L) {
    BoundsSet *self = check_object(L, 1, "self", &SPHERES_TYPE);
    uint32_t item = check_item(L, self);
    bool is_spread = lua_type(L, 3) == LUA_TNUMBER;
    Vec3 center = is_spread ? check_coordinates(L, 3, "center") : check_vec3(L, 3, "center");
    int next = is_spread ? 6 : 4;
    double radius = check_radius(L, next);
    return store_item(L, self, item, (double[]){center.x, center.y, center.z, radius}, next + 1);
}

// (i, six numbers), (i, min, max) or (i, box), then an optional model matrix.
static int boxes_set(lua_State *L) {
    BoundsSet *self = check_object(L, 1, "self", &BOXES_TYPE);
    uint32_t item = check_item(L, self);
    int next = 3;
    Extent box;
    if (lua_type(L, 3) == LUA_TNUMBER) {
        Vec3 min = check_coordinates(L, 3, "min");
        box = check_corners(L, min, check_coordinates(L, 6, "max"));
        next = 9;
    } else {
        box = check_box(L, &next);
    }
    return store_item(L, self, item, (double *)&box, next);
}

static int set_clear(lua_State *L) {
    BoundsSet *self = check_set(L, 1, "self");
    if (lua_gettop(L) == 1) {
        bounds_clear_blocks(&self->bounds, 0);
        bounds_note_all_changed(self);
    } else {
        uint32_t item = check_item(L, self);
        bounds_clear(&self->bounds, item);
        bounds_note_change(self, item);
    }
    lua_settop(L, 1);
    return 1;
}

static int set_get(lua_State *L) {
    const BoundsSet *self = check_set(L, 1, "self");
    const float *item = bounds_item(&self->bounds, check_item(L, self));
    if (bounds_is_cleared(item)) {
        lua_pushnil(L);
        return 1;
    }
    for (size_t i = 0; i < self->bounds.shape; i++)
        lua_pushnumber(L, item[i * BLOCK_ITEMS]);
    return (int)self->bounds.shape;
}

static int set_length(lua_State *L) {
    lua_pushinteger(L, check_set(L, 1, "self")->bounds.count);
    return 1;
}

static int set_tostring(lua_State *L) {
    const Bounds *bounds = &check_set(L, 1, "self")->bounds;
    lua_pushfstring(L, "%s(%d)", bounds->shape == SPHERES ? "spheres" : "boxes", (int)bounds->count);
    return 1;
}

static void register_set(lua_State *L, const Type *type, lua_CFunction set) {
    const luaL_Reg methods[] = {
        {"set", set},
        {"get", set_get},
        {"clear", set_clear},
        {"bounds", items_bounds},
        {"overlapping_sphere", items_overlapping_sphere},
        {"overlapping_box", items_overlapping_box},
        {"raycast", items_raycast},
        {"raycast_all", items_raycast_all},
        {"update", set_update},
        {"__len", set_length},
        {"__tostring", set_tostring},
        {NULL, NULL},
    };
    register_type(L, type, methods);
}

void open_set(lua_State *L) {
    register_set(L, &SPHERES_TYPE, spheres_set);
    register_set(L, &BOXES_TYPE, boxes_set);
    luaL_setfuncs(L, (const luaL_Reg[]){{"spheres", spheres_new}, {"boxes", boxes_new}, {NULL, NULL}}, 0);
}
