// What Lua can ask of draws without drawing them: F.check_pass, F.check_draws and F.bounds.
#include "bind/box.h"
#include "bind/draws.h"
#include "bind/module.h"
#include "bind/value.h"
#include "volume/grid.h"

#include <math.h>

enum { GIVEN = 1, OUT };

static void make_out(lua_State *L) {
    lua_settop(L, OUT);
    if (is_absent(L, OUT)) {
        lua_newtable(L);
        lua_replace(L, OUT);
    }
    check_table(L, OUT, "out");
    if (lua_rawequal(L, GIVEN, OUT))
        bad_argument(L, "out", "another table than the one to check expected, got that one");
}

static int list_draws(lua_State *L, DrawWalk *walk) {
    lua_Integer count = 0;
    for (CheckedDraw draw; next_draw(walk, &draw);) {
        lua_pushvalue(L, draw.table);
        lua_rawseti(L, OUT, ++count);
    }
    truncate_list(L, OUT, (size_t)count);
    lua_settop(L, OUT);
    return 1;
}

static int check_pass(lua_State *L) {
    make_out(L);
    PassOptions options;
    read_pass_options(L, GIVEN, &options);
    DrawWalk walk;
    begin_pass_draws(&walk, L, GIVEN, &options);
    return list_draws(L, &walk);
}

static int check_draws(lua_State *L) {
    make_out(L);
    DrawWalk walk;
    begin_draws(&walk, L, GIVEN);
    return list_draws(L, &walk);
}

// A projective model, such as that of a planar shadow, sends what has no positive w to infinity.
static void add_point(const Mat4 *model, Vec3 point, Extent *extent) {
    Vec4 moved = mat4_mul_vec4(model, (Vec4){point.x, point.y, point.z, 1});
    if (moved.w <= 0)
        *extent = (Extent){{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}};
    else
        extent_add(extent, vec4_xyz(vec4_divide(moved, moved.w)));
}

static void add_mesh(const Mesh *mesh, const Mat4 *model, Extent *extent) {
    if (mat4_is_model(model)) {
        mesh_extend(mesh, model, extent);
        return;
    }
    for (int k = 0; k < (int)mesh->primitive; k++)
        for (size_t i = 0; i < mesh->primitive_count; i++)
            add_point(model, mesh_position(mesh, mesh->corners[k][i]), extent);
}

static void add_instances(lua_State *L, const CheckedDraw *checked, Extent *extent) {
    for (size_t i = 0; i < checked->draw.instance_count; i++) {
        Mat4 columns;
        bulk_read(L, &checked->instances, 16 * i, 16, NUMBER_F64, &columns);
        Mat4 instance = mat4_transpose(&columns), placed = mat4_mul(&checked->draw.model, &instance);
        add_mesh(checked->style.mesh, &placed, extent);
    }
}

static void add_volume(const VolumeDraw *draw, Extent *extent) {
    Vec3 size = grid_extent(draw->style.grid);
    for (int corner = 0; corner < 8; corner++)
        add_point(&draw->model,
                  (Vec3){corner & 1 ? size.x : 0, corner & 2 ? size.y : 0, corner & 4 ? size.z : 0}, extent);
}

static int bounds(lua_State *L) {
    lua_settop(L, 3);
    check_out(L, 2, &VEC3_TYPE);
    check_out(L, 3, &VEC3_TYPE);
    Extent extent = EMPTY_EXTENT;
    DrawWalk walk;
    begin_draws_or_pass(&walk, L, GIVEN);
    for (CheckedDraw draw; next_draw(&walk, &draw);) {
        if (draw.is_volume)
            add_volume(&draw.volume, &extent);
        else if (draw.has_instances)
            add_instances(L, &draw, &extent);
        else
            add_mesh(draw.style.mesh, &draw.draw.model, &extent);
    }
    if (extent.min.x > extent.max.x)
        return push_failure(L, "there is nothing to bound");
    return push_corners(L, 2, extent);
}

void open_draw_bounds(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"check_pass", check_pass}, {"check_draws", check_draws}, {"bounds", bounds}, {NULL, NULL}};
    luaL_setfuncs(L, FUNCTIONS, 0);
}
