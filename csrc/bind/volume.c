// F.volume.
#include "bind/volume.h"

#include "bind/bulk.h"
#include "bind/module.h"
#include "bind/value.h"
#include "volume/grid.h"

// Keeps steps and optical depths within a float's range.
#define LEAST_SPACING 1e-15
#define MOST_SPACING 1e15

const Type VOLUME_TYPE = {"volume", sizeof(Grid), false};

static const char *const VOXEL_TYPE_NAMES[] = {"u8", "u16", "i16", "f32", NULL};
static const NumberType VOXEL_TYPES[] = {NUMBER_U8, NUMBER_U16, NUMBER_I16, NUMBER_F32};

// Gives the count of voxels.
static size_t read_size(lua_State *L, int index, Grid *grid) {
    Vec3 size = check_vec3(L, index, "size");
    for (int axis = 0; axis < 3; axis++) {
        lua_pushnumber(L, vec3_at(size, axis));
        grid->size[axis] = (int)check_integer(L, -1, "size", 1, MAX_VOLUME_SIDE);
        lua_pop(L, 1);
    }
    if (size.x * size.y * size.z > MAX_VOXELS)
        bad_argument(L, "size", "at most %d voxels expected, got %d x %d x %d", MAX_VOXELS, grid->size[0],
                     grid->size[1], grid->size[2]);
    return (size_t)(size.x * size.y * size.z);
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

static int new_volume(lua_State *L) {
    enum { SIZE, TYPE, DATA, SPACING, SLOPE, INTERCEPT, SKIP };
    int options = push_options(
        L, 1, "options",
        (const char *const[]){"size", "type", "data", "spacing", "slope", "intercept", "skip", NULL});
    Grid shape = {0};
    size_t count = read_size(L, options + SIZE, &shape);
    shape.type = VOXEL_TYPES[check_choice(L, options + TYPE, "type", VOXEL_TYPE_NAMES)];
    shape.spacing = read_spacing(L, options + SPACING);
    shape.slope = opt_finite(L, options + SLOPE, "slope", 1);
    shape.intercept = opt_finite(L, options + INTERCEPT, "intercept", 0);
    Bulk data = check_bulk(L, options + DATA, "data", shape.type);
    size_t first = is_absent(L, options + SKIP)
                       ? 0
                       : (size_t)check_integer(L, options + SKIP, "skip", 0, (lua_Integer)data.count);
    if (data.count - first != count)
        bad_argument(L, "data", "%d values expected for size %d x %d x %d, got %I", (int)count, shape.size[0],
                     shape.size[1], shape.size[2], (lua_Integer)(data.count - first));

    Layout layout = {0};
    grid_layout(&shape, &layout);
    Grid *grid = new_object_with_buffers(L, &VOLUME_TYPE, &layout);
    *grid = shape;
    grid_layout(grid, &layout);
    size_t width = (size_t)grid->size[0];
    for (int z = 0; z < grid->size[2]; z++) {
        for (int y = 0; y < grid->size[1]; y++, first += width)
            bulk_read(L, &data, first, width, grid->type, grid_row(grid, y, z));
    }
    grid_finish(grid);
    if (!(MAX(MAX(-grid->low, grid->high), MAX(fabs(grid->slope), fabs(grid->intercept))) <=
          MAX_VOLUME_VALUE))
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
    Vec3 extent = grid_extent(check_self(L));
    lua_settop(L, 3);
    check_out(L, 3, &VEC3_TYPE);
    push_vec3(L, 2, (Vec3){0, 0, 0});
    push_vec3(L, 3, extent);
    return 2;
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
                                     {"get", get},
                                     {"sample", sample},
                                     {"__tostring", to_string},
                                     {NULL, NULL}});
    luaL_setfuncs(L, (const luaL_Reg[]){{"volume", new_volume}, {NULL, NULL}}, 0);
}
