// F.occlusion. A call that is refused changes nothing.
#include "base/parallel.h"
#include "bind/blocks.h"
#include "bind/bulk.h"
#include "bind/cull.h"
#include "bind/draw_block.h"
#include "bind/mesh.h"
#include "bind/module.h"
#include "bind/shader.h"
#include "occlusion/occluders.h"

#include <string.h>

static const Type OCCLUSION_TYPE = {"occlusion", sizeof(Occlusion), false};

enum { KEPT_SHADER = 1 };

static Occlusion *check_self(lua_State *L) {
    return check_object(L, 1, "self", &OCCLUSION_TYPE);
}

static int new_occlusion(lua_State *L) {
    enum { WIDTH, HEIGHT };
    int options = push_options(L, 1, "options", (const char *const[]){"width", "height", NULL});
    Occlusion plan = {0};
    plan.width = (int)check_integer(L, options + WIDTH, "width", 1, MAX_OCCLUSION_SIZE);
    plan.height = (int)check_integer(L, options + HEIGHT, "height", 1, MAX_OCCLUSION_SIZE);
    Layout layout = {0};
    occlusion_lay_out(&plan, &layout);
    Occlusion *occlusion = new_object_with_buffers(L, &OCCLUSION_TYPE, &layout);
    *occlusion = plan;
    occlusion_lay_out(occlusion, &layout);
    push_default_shader(L);
    keep_value(L, -2, KEPT_SHADER);
    return 1;
}

static int size(lua_State *L) {
    const Occlusion *occlusion = check_self(L);
    lua_pushinteger(L, occlusion->width);
    lua_pushinteger(L, occlusion->height);
    return 2;
}

static bool lacks_shells(const OccluderPass *pass) {
    for (const Draw *draw = pass->draws; draw < pass->draws + pass->draw_count; draw++)
        if (draw_occludes(draw) && !draw->style->mesh->shell)
            return true;
    return false;
}

// Takes a reader that has not read yet. It lists the meshes first, since nothing may allocate while it reads.
static void give_shells(DrawReader reader, size_t length) {
    lua_State *L = reader.L;
    lua_newtable(L);
    reader.bare_meshes = lua_gettop(L);
    read_draws(&reader, 2, length);
    lua_settop(L, reader.bare_meshes);
    for (lua_pushnil(L); lua_next(L, reader.bare_meshes); lua_settop(L, reader.bare_meshes + 1))
        give_mesh_a_shell(L, reader.bare_meshes + 1);
}

// Returns false if it had to get memory instead.
static bool read_occluders(lua_State *L, OccluderPass *pass) {
    enum { CAMERA, CLIP_PLANES, UNIFORMS };
    static const char *const KEYS[] = {"camera", "clip_planes", "uniforms", NULL};
    Options given = push_options_and_list(L, 2, "pass", KEYS);
    int options = given.first;
    View *view = &pass->view;
    occlusion_view(pass->occlusion, check_projection(L, options + CAMERA, "camera"), view);
    view->plane_count += read_clip_planes(L, options + CLIP_PLANES, view->planes + view->plane_count);
    if (!is_absent(L, options + UNIFORMS))
        check_table(L, options + UNIFORMS, "uniforms");
    push_kept_value(L, 1, KEPT_SHADER);
    const DrawReader fresh = {L, .view = view, .default_shader = lua_gettop(L),
                              .pass_uniforms = options + UNIFORMS, .target = pass->occlusion};
    DrawReader reader = fresh;
    if (!read_draws(&reader, 2, given.length))
        return false;
    pass->draws = reader.draws;
    pass->draw_count = reader.draw_count;
    if (lacks_shells(pass)) {
        give_shells(fresh, given.length);
        return false;
    }

    int threads = parallel_threads();
    Layout layout = {0};
    occluders_lay_out(pass, &layout, threads);
    if (!place_in_work_block(L, &layout))
        return false;
    occluders_lay_out(pass, &layout, threads);
    return true;
}

static int render(lua_State *L) {
    OccluderPass pass = {.occlusion = check_self(L)};
    do
        lua_settop(L, 2);
    while (!read_occluders(L, &pass));
    occluders_draw(&pass);
    lua_settop(L, 1);
    return 1;
}

static uint32_t *place_items(lua_State *L, size_t count) {
    for (int top = lua_gettop(L);; lua_settop(L, top)) {
        Layout layout = {0};
        LAYOUT_ARRAY(&layout, uint32_t, count);
        if (place_in_work_block(L, &layout))
            return LAYOUT_ARRAY(&layout, uint32_t, count);
    }
}

static void read_candidates(lua_State *L, const Bulk *candidates, uint32_t set_count, uint32_t *items) {
    bulk_read(L, candidates, 0, candidates->count, NUMBER_U32, items);
    size_t bad = DISPATCH(mesh_find_bad_index)(items, candidates->count, 1, set_count);
    if (bad < candidates->count)
        bad_argument(L, "candidates", "integer from 1 to %I expected at element %I, got %I",
                     (lua_Integer)set_count, (lua_Integer)bad + 1, (lua_Integer)items[bad]);
}

// Works on a copy of the candidates, so that `out` may be them, and need only have room for the answer.
static int cull(lua_State *L) {
    enum { SET = 2, CANDIDATES, OUT };
    lua_settop(L, OUT);
    const Occlusion *occlusion = check_self(L);
    const Bounds *bounds = &check_set(L, SET, "set")->bounds;
    bool has_candidates = !is_absent(L, CANDIDATES);
    Bulk candidates = has_candidates ? check_bulk(L, CANDIDATES, "candidates", NUMBER_U32) : (Bulk){0};
    size_t count = has_candidates ? candidates.count : bounds->count;
    if (!check_out_array(L, OUT, NUMBER_U32, 0)) {
        new_array(L, NUMBER_U32, count);
        lua_replace(L, OUT);
    }
    uint32_t *items = place_items(L, count);
    if (has_candidates)
        read_candidates(L, &candidates, bounds->count, items);
    else
        count = bounds_cull(bounds, &occlusion->frustum, items, count);
    count = occlusion_cull(occlusion, bounds, items, count);
    memcpy(push_out_array(L, OUT, NUMBER_U32, count)->data, items, count * sizeof *items);
    return 1;
}

void open_occlusion(lua_State *L) {
    static const luaL_Reg METHODS[] = {{"render", render}, {"cull", cull}, {"size", size}, {NULL, NULL}};
    register_type(L, &OCCLUSION_TYPE, METHODS);
    luaL_setfuncs(L, (const luaL_Reg[]){{"occlusion", new_occlusion}, {NULL, NULL}}, 0);
}
