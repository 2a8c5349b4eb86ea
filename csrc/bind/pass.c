#include "bind/pass.h"

#include "bind/blocks.h"
#include "bind/draws.h"
#include "bind/module.h"
#include "bind/shader.h"
#include "bind/variants.h"

#include <string.h>

// Keeps the draws of a pass in a block: they fill it from its start, and what they point to from its end.
typedef struct {
    lua_State *L;
    Pass *pass;
    Draw *draws;
    char *data;
    size_t lacking; // bytes; once it is not 0, the draws are only counted

    PassConstants constants;
    int pass_uniforms;
    // What the last style's bindings were made from.
    const Shader *bound_shader;
    const void *bound_uniforms;

    VolumeDraw *last_volume;
} DrawStore;

// Leaves room for the draw that is being stored. NULL if there is none.
static void *take(DrawStore *store, size_t bytes) {
    size_t room = (size_t)(store->data - (char *)(store->draws + store->pass->draw_count));
    bytes = round_up(bytes, 16);
    if (bytes + sizeof(Draw) > room)
        store->lacking = bytes + sizeof(Draw);
    return store->lacking ? NULL : (store->data -= bytes);
}

// NULL if Lua code had to run.
static const Shader *choose_variant(const DrawStore *store, const CheckedDraw *checked,
                                    DrawUniforms *uniforms) {
    gather_uniforms(store->L, checked->style.shader, checked->uniforms, store->pass_uniforms, uniforms);
    return find_variant(store->L, checked->shader, checked->style.mesh, uniforms);
}

// Gives the style its variant and its bindings, which are the last draw's if they would be the same, or NULL
// if there is no room. Returns false if Lua code had to run.
static bool bind(DrawStore *store, CheckedDraw *checked, const Style *last) {
    Style *style = &checked->style;
    // lua_topointer gives NULL for some values that are no tables, and those must be refused.
    if (checked->uniforms != NOT_GIVEN)
        check_table(store->L, checked->uniforms, "uniforms");
    const void *table = checked->uniforms == NOT_GIVEN ? NULL : lua_topointer(store->L, checked->uniforms);
    if (last && style->shader == store->bound_shader && table == store->bound_uniforms &&
        binds_alike(style->shader, style->mesh, last->mesh)) {
        style->shader = last->shader, style->bindings = last->bindings;
        return true;
    }
    store->bound_shader = style->shader;
    store->bound_uniforms = table;

    DrawUniforms uniforms;
    style->shader = choose_variant(store, checked, &uniforms);
    if (!style->shader)
        return false;
    char *mark = store->data;
    size_t bytes = bindings_size(style->shader);
    Bindings *bindings = take(store, bytes);
    style->bindings = bindings;
    if (!bindings)
        return true;
    memset(bindings, 0, bytes);
    store->constants.front_sign =
        style->mesh->primitive == PRIMITIVE_TRIANGLES ? store->pass->view.front_sign : 1;
    write_bindings(store->L, style->shader, &uniforms, &store->constants, store->pass->target->identity,
                   bindings);
    if (last && style->shader == last->shader && memcmp(bindings, last->bindings, bytes) == 0) {
        store->data = mark;
        style->bindings = last->bindings;
    }
    return true;
}

static bool same_style(const Style *a, const Style *b) {
    return a->mesh == b->mesh && a->shader == b->shader && a->bindings == b->bindings &&
           a->depth_bias == b->depth_bias && a->slope_bias == b->slope_bias && a->blend == b->blend &&
           a->depth_test == b->depth_test && a->depth_write == b->depth_write && a->id_write == b->id_write;
}

static void *store_copy(DrawStore *store, const void *data, size_t bytes) {
    void *copy = take(store, bytes);
    return copy ? memcpy(copy, data, bytes) : NULL;
}

// Returns false if Lua code had to run.
static bool store_mesh_draw(DrawStore *store, CheckedDraw *checked) {
    Draw *draw = &checked->draw;
    Style *style = &checked->style;
    size_t count = store->pass->draw_count;
    const Draw *last = count ? &store->draws[count - 1] : NULL;
    if (!bind(store, checked, last ? last->style : NULL))
        return false;
    if (store->lacking || draw->instance_count == 0 || style->mesh->primitive_count == 0) {
        store->bound_shader = NULL;
        return true;
    }
    style->discards = style->shader->discards;
    bool continues = last && same_style(last->style, style);
    draw->style = continues ? last->style : store_copy(store, style, sizeof *style);
    draw->style_index = continues ? last->style_index : (uint32_t)count;

    if (checked->has_instances && !draw->instances) {
        float *matrices = take(store, checked->instances.count * sizeof(float));
        if (matrices)
            bulk_read(store->L, &checked->instances, 0, checked->instances.count, NUMBER_F32, matrices);
        draw->instances = matrices;
    }
    draw->clip_planes = store_copy(store, checked->planes, (size_t)draw->clip_plane_count * sizeof(Plane));
    if (!store->lacking)
        store->draws[store->pass->draw_count++] = *draw;
    return true;
}

static void store_volume_draw(DrawStore *store, const VolumeDraw *draw) {
    VolumeDraw *stored = store_copy(store, draw, sizeof *draw);
    if (!stored)
        return;
    stored->next = NULL, stored->place = store->pass->draw_count;
    *(store->last_volume ? &store->last_volume->next : &store->pass->volumes) = stored;
    store->last_volume = stored;
}

// Returns false if it had to get memory instead.
static bool read_draws(lua_State *L, const PassOptions *options, Pass *pass) {
    Block block = push_block(L, DRAW_BLOCK);
    if (!block.start) {
        grow_block(L, DRAW_BLOCK, sizeof(Draw));
        return false;
    }
    const Surface *surface = &pass->target->surface;
    Vec4 eye = pass->view.eye;
    Vec3 origin = pass->view.origin;
    DrawStore store = {L,
                       pass,
                       (Draw *)block.start,
                       block.start + block.size,
                       .constants = {{eye.x, eye.y, eye.z, eye.w},
                                     surface->width,
                                     surface->height,
                                     {origin.x, origin.y, origin.z},
                                     1},
                       .pass_uniforms = options->uniforms};
    DrawWalk walk;
    begin_pass_draws(&walk, L, 2, options);
    walk.skips_uniforms = true;
    size_t count = 0, fitted = 0;
    for (CheckedDraw draw; next_draw(&walk, &draw); count++, fitted += !store.lacking) {
        DrawUniforms uniforms;
        if (walk.has_run_lua && !draw.is_volume) // so that the next reading finds every variant made
            choose_variant(&store, &draw, &uniforms);
        if (store.lacking || walk.has_run_lua)
            continue;
        if (draw.is_volume)
            store_volume_draw(&store, &draw.volume);
        else
            walk.has_run_lua = !store_mesh_draw(&store, &draw);
    }
    if (walk.has_run_lua)
        return false;
    pass->draws = store.draws;
    size_t used = pass->draw_count * sizeof(Draw) + (size_t)(block.start + block.size - store.data);
    if (store.lacking) // the rest are taken to be like those that fitted, within reason
        grow_block(L, DRAW_BLOCK,
                   MAX(block.size + block.size / 2 + store.lacking,
                       count * MIN(used / MAX(fitted, 1), 4 * sizeof(Draw))));
    else
        note_block_use(L, DRAW_BLOCK, block, used);
    return !store.lacking;
}

static void apply_options(const PassOptions *options, Pass *pass) {
    Rect whole = surface_rect(&pass->target->surface);
    Rect scissor = options->has_scissor ? rect_overlap(options->scissor, whole) : whole;
    View *view = &pass->view;
    if (options->camera)
        view_init(view, options->camera, options->has_viewport ? options->viewport : whole, scissor);
    for (int k = 0; k < options->plane_count; k++)
        view->planes[view->plane_count++] = options->planes[k];
    pass->clears = options->clears_depth;
    pass->clear = (Clear){.rect = scissor, .color = options->clears_color};
    Vec4 color = options->color;
    if (pass->target->image)
        color_encode(pass->target->image->format, (const double[]){color.x, color.y, color.z, color.w},
                     pass->clear.words);
}

bool read_pass(lua_State *L, Pass *pass) {
    PassOptions options;
    read_pass_options(L, 2, &options);
    apply_options(&options, pass);
    return read_draws(L, &options, pass);
}
