// target:render. It reads the whole pass before it draws anything, so a pass that is refused changes nothing.
#include "pass/pass.h"

#include "base/parallel.h"
#include "bind/blocks.h"
#include "bind/draws.h"
#include "bind/target.h"
#include "bind/value.h"

#define MAX_RECT_COORDINATE (1 << 24)

static Rect opt_rect(lua_State *L, int index, const char *name, int least_size, Rect fallback) {
    if (is_absent(L, index))
        return fallback;
    Vec4 given = {0};
    if (!test_vec4(L, index, &given))
        bad_value(L, index, name, "{ x, y, width, height }");
    const double values[4] = {given.x, given.y, given.z, given.w};
    int whole[4];
    for (int k = 0; k < 4; k++) {
        lua_pushnumber(L, values[k]);
        whole[k] = (int)check_integer(L, lua_gettop(L), name, k < 2 ? -MAX_RECT_COORDINATE : least_size,
                                      MAX_RECT_COORDINATE);
        lua_pop(L, 1);
    }
    return (Rect){whole[0], whole[1], whole[0] + whole[2], whole[1] + whole[3]};
}

static void read_clear(lua_State *L, int color, int depth, Rect scissor, Pass *pass) {
    Vec4 given = {0};
    bool has_color = lua_toboolean(L, color);
    if (has_color && !lua_isboolean(L, color) && !test_color(L, color, &given))
        bad_value(L, color, "clear", "color or boolean");
    pass->clears = opt_boolean(L, depth, "clear_depth", false) || has_color;
    pass->clear = (Clear){.rect = scissor, .color = has_color};
    if (pass->target->image)
        color_encode(pass->target->image->format, (const double[]){given.x, given.y, given.z, given.w},
                     pass->clear.words);
}

// Leaves the pass's draws to be read. Returns the stack index of its uniforms.
static int read_options(lua_State *L, Pass *pass, size_t *length) {
    enum { CAMERA, CLEAR, CLEAR_DEPTH, VIEWPORT, SCISSOR, UNIFORMS, CLIP_PLANES };
    static const char *const KEYS[] = {"camera",  "clear",    "clear_depth", "viewport",
                                       "scissor", "uniforms", "clip_planes", NULL};
    Options given = push_options_and_list(L, 2, "pass", KEYS);
    int options = given.first;
    *length = given.length;
    Rect whole = surface_rect(&pass->target->surface);
    Rect viewport = opt_rect(L, options + VIEWPORT, "viewport", 1, whole);
    Rect scissor = rect_overlap(opt_rect(L, options + SCISSOR, "scissor", 0, whole), whole);
    View *view = &pass->view;
    if (*length > 0 || !is_absent(L, options + CAMERA))
        view_init(view, check_projection(L, options + CAMERA, "camera"), viewport, scissor);
    view->plane_count += read_clip_planes(L, options + CLIP_PLANES, view->planes + view->plane_count);
    read_clear(L, options + CLEAR, options + CLEAR_DEPTH, scissor, pass);
    if (!is_absent(L, options + UNIFORMS))
        check_table(L, options + UNIFORMS, "uniforms");
    return options + UNIFORMS;
}

// Returns false if it had to get memory instead.
static bool read_pass(lua_State *L, Pass *pass) {
    size_t length = 0;
    int uniforms = read_options(L, pass, &length);
    const Surface *surface = &pass->target->surface;
    Vec4 eye = pass->view.eye;
    Vec3 origin = pass->view.origin;
    push_target_shader(L, 1);
    DrawReader reader = {L,
                         .view = &pass->view,
                         .default_shader = lua_gettop(L),
                         .pass_uniforms = uniforms,
                         .constants = {{eye.x, eye.y, eye.z, eye.w},
                                       surface->width,
                                       surface->height,
                                       {origin.x, origin.y, origin.z},
                                       1},
                         .target = pass->target->identity};
    if (!read_draws(&reader, 2, length))
        return false;
    pass->draws = reader.draws;
    pass->draw_count = reader.draw_count;
    pass->volumes = reader.volumes;

    int threads = parallel_threads();
    Layout layout = {0};
    pass_lay_out(pass, &layout, threads);
    if (!place_in_work_block(L, &layout))
        return false;
    pass_lay_out(pass, &layout, threads);
    return true;
}

int render_pass(lua_State *L) {
    Target *target = check_target(L, 1, "self");
    Pass pass;
    do {
        lua_settop(L, 2);
        pass = (Pass){.target = target};
    } while (!read_pass(L, &pass));
    pass_run(&pass);
    lua_settop(L, 1);
    return 1;
}
