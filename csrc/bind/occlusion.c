// F.occlusion. A call that is refused changes nothing.
#include "base/pages.h"
#include "base/parallel.h"
#include "bind/blocks.h"
#include "bind/bulk.h"
#include "bind/cull.h"
#include "bind/draws.h"
#include "bind/mesh.h"
#include "bind/module.h"
#include "occlusion/render.h"

#include <string.h>

static const Type OCCLUSION_TYPE = {"occlusion", sizeof(Occlusion), false};

static Occlusion *check_self(lua_State *L) {
    return check_object(L, 1, "self", &OCCLUSION_TYPE);
}

static int new_occlusion(lua_State *L) {
    enum { WIDTH, HEIGHT };
    int options = push_options(L, 1, "options", (const char *const[]){"width", "height", NULL});
    Occlusion plan = {0};
    plan.asked_width = (int)check_integer(L, options + WIDTH, "width", 1, MAX_OCCLUSION_SIZE);
    plan.asked_height = (int)check_integer(L, options + HEIGHT, "height", 1, MAX_OCCLUSION_SIZE);
    Layout layout = {0};
    occlusion_lay_out(&plan, &layout);
    Occlusion *occlusion = new_object_with_buffers(L, &OCCLUSION_TYPE, &layout);
    *occlusion = plan;
    occlusion_lay_out(occlusion, &layout);
    return 1;
}

static int size(lua_State *L) {
    const Occlusion *occlusion = check_self(L);
    lua_pushinteger(L, occlusion->asked_width);
    lua_pushinteger(L, occlusion->asked_height);
    return 2;
}

static bool occludes(const CheckedDraw *draw) {
    const Style *style = &draw->style;
    return !draw->is_volume && style->mesh->primitive == PRIMITIVE_TRIANGLES &&
           style->mesh->primitive_count > 0 && draw->draw.instance_count > 0 && !draw->draw.wireframe &&
           style->blend == BLEND_NONE && style->depth_write && !style->is_biased && !style->discards &&
           !style->shader->moves_vertices;
}

// Sets `allocated` if it had to.
static Occluder *occluder_of(lua_State *L, const CheckedDraw *draw, bool *allocated) {
    static const char KEY = 0;
    const Mesh *mesh = draw->style.mesh;
    Occluder *occluder = find_mesh_cache(mesh, &KEY);
    if (!occluder || !occluder->mesh) {
        Layout layout = {0};
        LAYOUT_ARRAY(&layout, Occluder, 1);
        occluder_lay_out(&(Occluder){0}, &layout, mesh);
        place_in_mesh_cache(L, draw->mesh, &KEY, &layout);
        occluder = LAYOUT_ARRAY(&layout, Occluder, 1);
        occluder_lay_out(occluder, &layout, mesh);
        prefer_huge_pages(occluder->sources, (size_t)((char *)occluder->twins - (char *)occluder->sources));
        *allocated = true;
    }
    return occluder;
}

// Draws fill the block from its start, and what they point to fills it from its end. Returns false if it
// allocated, which can run finalizers, so that the pass must be read again.
static bool read_occluders(lua_State *L, const PassOptions *options, OccluderPass *pass) {
    Block block = push_block(L, DRAW_BLOCK);
    OccluderDraw *draws = (OccluderDraw *)block.start;
    size_t count = 0, data_bytes = 0;
    bool allocated = false;
    DrawWalk walk;
    begin_pass_draws(&walk, L, 2, options);
    for (CheckedDraw checked; next_draw(&walk, &checked);) {
        if (!occludes(&checked))
            continue;
        const Draw *draw = &checked.draw;
        size_t plane_bytes = (size_t)draw->clip_plane_count * sizeof(Plane);
        size_t copied = checked.has_instances && !draw->instances ? checked.instances.count : 0;
        data_bytes += plane_bytes + copied * sizeof(float);
        Occluder *occluder = occluder_of(L, &checked, &allocated);
        if (++count * sizeof *draws + data_bytes > block.size || allocated)
            continue;
        Plane *planes = memcpy(block.start + block.size - data_bytes, checked.planes, plane_bytes);
        float *instances = (float *)(planes + draw->clip_plane_count);
        if (copied)
            bulk_read(L, &checked.instances, 0, copied, NUMBER_F32, instances);
        draws[count - 1] = (OccluderDraw){occluder,
                                          draw->model,
                                          copied ? instances : draw->instances,
                                          draw->instance_count,
                                          draw->cull,
                                          planes,
                                          draw->clip_plane_count};
    }
    size_t bytes = count * sizeof *draws + data_bytes;
    if (bytes > block.size)
        grow_block(L, DRAW_BLOCK, bytes);
    else
        note_block_use(L, DRAW_BLOCK, block, bytes);
    pass->draws = draws, pass->draw_count = count;
    return bytes <= block.size && !allocated && !walk.has_run_lua;
}

// Returns false if it had to get memory instead.
static bool try_to_render(lua_State *L, Occlusion *occlusion) {
    PassOptions options;
    read_pass_options(L, 2, &options);
    if (!options.camera)
        bad_argument(L, "camera", "projection expected, got nil");
    OccluderPass pass = {
        .occlusion = occlusion, .camera = options.camera, .plane_count = options.plane_count};
    memcpy(pass.planes, options.planes, (size_t)options.plane_count * sizeof(Plane));
    if (!read_occluders(L, &options, &pass))
        return false;
    int threads = parallel_threads();
    Layout layout = {0};
    occluders_lay_out(&pass, &layout, threads);
    if (!place_in_work_block(L, &layout))
        return false;
    occluders_lay_out(&pass, &layout, threads);
    occluders_render(&pass);
    return true;
}

static int render(lua_State *L) {
    Occlusion *occlusion = check_self(L);
    do
        lua_settop(L, 2);
    while (!try_to_render(L, occlusion));
    lua_settop(L, 1);
    return 1;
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
    prepare_out_array(L, OUT, NUMBER_U32, 0, count);
    Layout layout = {0};
    LAYOUT_ARRAY(&layout, uint32_t, count);
    take_work_block(L, &layout);
    uint32_t *items = LAYOUT_ARRAY(&layout, uint32_t, count);
    if (has_candidates) {
        bulk_read(L, &candidates, 0, count, NUMBER_U32, items);
        check_index_range(L, "candidates", items, 0, count, bounds->count);
        count = bounds_cull_candidates(bounds, &occlusion->frustum, items, count, items);
    } else {
        count = bounds_cull(bounds, &occlusion->frustum, items, count);
    }
    count = occlusion_cull(occlusion, bounds, items, count);
    memcpy(push_out_array(L, OUT, NUMBER_U32, count)->data, items, count * sizeof *items);
    return 1;
}

void open_occlusion(lua_State *L) {
    static const luaL_Reg METHODS[] = {{"render", render}, {"cull", cull}, {"size", size}, {NULL, NULL}};
    register_type(L, &OCCLUSION_TYPE, METHODS);
    luaL_setfuncs(L, (const luaL_Reg[]){{"occlusion", new_occlusion}, {NULL, NULL}}, 0);
}
