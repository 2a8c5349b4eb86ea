// F.volume.
#include "bind/volume.h"

#include "base/pages.h"
#include "bind/box.h"
#include "bind/bulk.h"
#include "bind/module.h"
#include "bind/value.h"
#include "volume/grid.h"

// Keeps steps and optical depths within a float's range.
#define LEAST_SPACING 1e-15
#define MOST_SPACING 1e15

#define MAX_LABELS 4096 // as many as a transfer can have points

const Type VOLUME_TYPE = {"volume", sizeof(Grid), false};

static const char *const VOXEL_TYPE_NAMES[] = {"u8", "u16", "i16", "f32", NULL};
static const NumberType VOXEL_TYPES[] = {NUMBER_U8, NUMBER_U16, NUMBER_I16, NUMBER_F32};

static void read_size(lua_State *L, int index, Grid *grid) {
    Vec3 size = check_vec3(L, index, "size");
    for (int axis = 0; axis < 3; axis++) {
        lua_pushnumber(L, vec3_at(size, axis));
        grid->size[axis] = (int)check_integer(L, -1, "size", 1, MAX_VOLUME_SIDE);
        lua_pop(L, 1);
    }
    if (size.x * size.y * size.z > MAX_VOXELS)
        bad_argument(L, "size", "at most %d voxels expected, got %d x %d x %d", MAX_VOXELS, grid->size[0],
                     grid->size[1], grid->size[2]);
}

static Vec3 read_spacing(lua_State *L, int index) {
    Vec3 spacing = is_absent(L, index) ? (Vec3){1, 1, 1} : check_vec3(L, index, "spacing");
    for (int axis = 0; axis < 3; axis++) {
        double side = vec3_at(spacing, axis);
        lua_pushnumber(L, side);
        if (!(side >= LEAST_SPACING && side <= MOST_SPACING))
            bad_value(L, -1, "spacing", "numbers from 1e-15 to 1e15");
        lua_pop(L, 1);
    }
    return spacing;
}

// Reads `count` numbers of the data, from `first` on, into the voxels from number `voxel` on.
static void fill(lua_State *L, Grid *grid, size_t voxel, const Bulk *data, size_t first, size_t count) {
    size_t width = (size_t)grid->size[0], height = (size_t)grid->size[1];
    for (size_t row = voxel / width, x = voxel % width; count > 0; row++, x = 0) {
        size_t part = MIN(count, width - x);
        char *to = grid_row(grid, (int)(row % height), (int)(row / height));
        bulk_read(L, data, first, part, grid->type, to + x * number_size(grid->type));
        first += part, count -= part;
    }
}

static void check_count(lua_State *L, const Grid *grid, size_t count) {
    if (count != grid_voxel_count(grid))
        bad_argument(L, "data", "%d values expected for size %d x %d x %d, got %I",
                     (int)grid_voxel_count(grid), grid->size[0], grid->size[1], grid->size[2],
                     (lua_Integer)count);
}

// No Lua code can reach the volume while it is unfinished.
static void fill_by_pieces(lua_State *L, Grid *grid, int reader) {
    for (size_t done = 0; done < grid_voxel_count(grid);) {
        lua_pushvalue(L, reader);
        lua_call(L, 0, 1);
        Bulk piece = lua_isnil(L, -1) ? (Bulk){0} : check_bulk(L, -1, "data", grid->type);
        if (piece.count == 0 || piece.count > grid_voxel_count(grid) - done)
            check_count(L, grid, done + piece.count);
        fill(L, grid, done, &piece, 0, piece.count);
        done += piece.count;
        lua_pop(L, 1);
    }
}

static double opt_value(lua_State *L, int index, const char *name, double fallback) {
    double value = opt_finite(L, index, name, fallback);
    if (fabs(value) > MAX_VOLUME_VALUE)
        bad_value(L, index, name, "number within 1e37");
    return value;
}

static int new_volume(lua_State *L) {
    enum { SIZE, TYPE, DATA, SPACING, SLOPE, INTERCEPT, SKIP, NAN_VALUE };
    int options = push_options(
        L, 1, "options",
        (const char *const[]){"size", "type", "data", "spacing", "slope", "intercept", "skip", "nan", NULL});
    Grid shape = {0};
    read_size(L, options + SIZE, &shape);
    shape.type = VOXEL_TYPES[check_choice(L, options + TYPE, "type", VOXEL_TYPE_NAMES)];
    shape.spacing = read_spacing(L, options + SPACING);
    shape.slope = opt_value(L, options + SLOPE, "slope", 1);
    shape.intercept = opt_value(L, options + INTERCEPT, "intercept", 0);
    shape.nan_value = opt_value(L, options + NAN_VALUE, "nan", NAN);
    bool comes_in_pieces = lua_isfunction(L, options + DATA);
    Bulk data = comes_in_pieces ? (Bulk){0} : check_bulk(L, options + DATA, "data", shape.type);
    size_t first = is_absent(L, options + SKIP)
                       ? 0
                       : (size_t)check_integer(L, options + SKIP, "skip", 0, (lua_Integer)data.count);
    if (!comes_in_pieces)
        check_count(L, &shape, data.count - first);

    Layout layout = {0};
    grid_layout(&shape, &layout);
    Grid *grid = new_object_with_buffers(L, &VOLUME_TYPE, &layout);
    *grid = shape;
    grid_layout(grid, &layout);
    prefer_huge_pages(layout.base, layout.size);
    if (comes_in_pieces)
        fill_by_pieces(L, grid, options + DATA);
    else
        fill(L, grid, 0, &data, first, grid_voxel_count(grid));
    grid_finish(grid);
    if (!(MAX(-grid->low, grid->high) <= MAX_VOLUME_VALUE))
        bad_argument(L, "slope", "scaled values within 1e37 expected, got %f to %f", grid->low, grid->high);
    return 1;
}

static const Grid *check_self(lua_State *L) {
    return check_object(L, 1, "self", &VOLUME_TYPE);
}

static int size(lua_State *L) {
    const Grid *grid = check_self(L);
    for (int axis = 0; axis < 3; axis++)
        lua_pushinteger(L, grid->size[axis]);
    return 3;
}

static int spacing(lua_State *L) {
    return push_vec3(L, 2, check_self(L)->spacing);
}

static int bounds(lua_State *L) {
    return push_corners(L, 2, (Extent){{0, 0, 0}, grid_extent(check_self(L))});
}

static int range(lua_State *L) {
    const Grid *grid = check_self(L);
    return push_numbers(L, (const double[]){grid->low, grid->high}, 2);
}

static int type_name(lua_State *L) {
    lua_pushstring(L, NUMBER_TYPE_NAMES[check_self(L)->type]);
    return 1;
}

static int scale(lua_State *L) {
    const Grid *grid = check_self(L);
    return push_numbers(L, (const double[]){grid->slope, grid->intercept}, 2);
}

static int bytes(lua_State *L) {
    const Grid *grid = check_self(L);
    size_t length = grid_voxel_count(grid) * number_size(grid->type);
    char *numbers = lua_newuserdatauv(L, length, 0);
    grid_copy_numbers(grid, numbers);
    lua_pushlstring(L, numbers, length);
    return 1;
}

static int nan_count(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)check_self(L)->nan_count);
    return 1;
}

static int labels(lua_State *L) {
    const Grid *grid = check_self(L);
    double *values = lua_newuserdatauv(L, MAX_LABELS * sizeof *values, 0);
    size_t count = grid_distinct_values(grid, values, MAX_LABELS);
    if (count == 0)
        return push_failure(L, "the volume has more than 4096 different values");
    lua_createtable(L, (int)count, 0);
    set_numbers(L, values, count);
    return 1;
}

static int get(lua_State *L) {
    const Grid *grid = check_self(L);
    int x = (int)check_integer(L, 2, "x", 0, grid->size[0] - 1);
    int y = (int)check_integer(L, 3, "y", 0, grid->size[1] - 1);
    int z = (int)check_integer(L, 4, "z", 0, grid->size[2] - 1);
    lua_pushnumber(L, grid_get(grid, x, y, z));
    return 1;
}

static int sample(lua_State *L) {
    const Grid *grid = check_self(L);
    Vec3 at = {0};
    if (!test_vec3(L, 2, &at))
        at = (Vec3){check_number(L, 2, "u"), check_number(L, 3, "v"), check_number(L, 4, "w")};
    lua_pushnumber(L, isnan(at.x) || isnan(at.y) || isnan(at.z) ? NAN : grid_sample(grid, at));
    return 1;
}

static int to_string(lua_State *L) {
    const Grid *grid = check_self(L);
    lua_pushfstring(L, "volume(%d x %d x %d, %s)", grid->size[0], grid->size[1], grid->size[2],
                    NUMBER_TYPE_NAMES[grid->type]);
    return 1;
}

void open_volume(lua_State *L) {
    register_type(L, &VOLUME_TYPE,
                  (const luaL_Reg[]){{"size", size},
                                     {"spacing", spacing},
                                     {"bounds", bounds},
                                     {"range", range},
                                     {"type", type_name},
                                     {"scale", scale},
                                     {"bytes", bytes},
                                     {"nan_count", nan_count},
                                     {"labels", labels},
                                     {"get", get},
                                     {"sample", sample},
                                     {"__tostring", to_string},
                                     {NULL, NULL}});
    luaL_setfuncs(L, (const luaL_Reg[]){{"volume", new_volume}, {NULL, NULL}}, 0);
}
