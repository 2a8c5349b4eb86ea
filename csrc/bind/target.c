#include "bind/target.h"

#include "base/pages.h"
#include "base/parallel.h"
#include "bind/blocks.h"
#include "bind/image.h"
#include "bind/module.h"
#include "bind/pass.h"

const Type TARGET_TYPE = {"target", sizeof(Target), false};

enum { KEPT_IMAGE = 1, KEPT_HISTORY, KEPT_READOUTS };
enum { KEPT_FILLER = 1 }; // by a readout

static const char *const COLOR_NAMES[] = {"srgb8", "rgba8", "rgba32f", NULL}; // by ImageFormat
static const char *const SHADING_NAMES[] = {"pixel", "sample", NULL};
static const char *const FILTER_NAMES[] = {"box", "tent", "gaussian", NULL};

static int check_samples(lua_State *L, int index) {
    double samples = is_absent(L, index) ? 1 : lua_type(L, index) == LUA_TNUMBER ? lua_tonumber(L, index) : 0;
    if (samples != 1 && samples != 2 && samples != 4 && samples != 8)
        bad_value(L, index, "samples", "1, 2, 4 or 8");
    return (int)samples;
}

static int new_target(lua_State *L) {
    enum { WIDTH, HEIGHT, SAMPLES, COLOR, IDS, SHADING, FILTER };
    static const char *const KEYS[] = {"width", "height",  "samples", "color",
                                       "ids",   "shading", "filter",  NULL};
    int options = push_options(L, 1, "options", KEYS);
    Target plan = {0};
    Surface *surface = &plan.surface;
    surface->width = (int)check_integer(L, options + WIDTH, "width", 1, MAX_IMAGE_SIZE);
    surface->height = (int)check_integer(L, options + HEIGHT, "height", 1, MAX_IMAGE_SIZE);
    surface->samples = check_samples(L, options + SAMPLES);
    if ((int64_t)surface->width * surface->height * surface->samples > MAX_TARGET_SAMPLES)
        bad_argument(L, "samples", "at most %d in all expected, got %d for each of %dx%d pixels",
                     MAX_TARGET_SAMPLES, surface->samples, surface->width, surface->height);
    bool has_color = !lua_isboolean(L, options + COLOR) || lua_toboolean(L, options + COLOR);
    ImageFormat format = has_color ? opt_choice(L, options + COLOR, "color", COLOR_NAMES, FORMAT_SRGB8) : 0;
    bool has_ids = opt_boolean(L, options + IDS, "ids", false);
    plan.shades_samples = opt_choice(L, options + SHADING, "shading", SHADING_NAMES, 0);
    plan.filter = opt_choice(L, options + FILTER, "filter", FILTER_NAMES, RESOLVE_BOX);

    if (has_color)
        plan.image = push_image(L, surface->width, surface->height, format);
    else
        lua_pushnil(L);
    Layout layout = {0};
    target_lay_out(&plan, &layout, has_ids);
    Target *target = new_object_with_buffers(L, &TARGET_TYPE, &layout);
    *target = plan;
    target_lay_out(target, &layout, has_ids);
    prefer_huge_pages(layout.base, layout.size);
    lua_insert(L, -2);
    keep_value(L, -2, KEPT_IMAGE);
    return 1;
}

// These two return false if they had to get memory.
static bool has_history(lua_State *L, Pass *pass) {
    if (!target_needs_history(pass->target, &pass->depth))
        return true;
    Layout layout = {0};
    target_lay_out_history(pass->target, &layout);
    new_scratch(L, &layout);
    if (!pass->target->surface.history) { // unless a finalizer has just made one
        keep_value(L, 1, KEPT_HISTORY);
        target_lay_out_history(pass->target, &layout);
    }
    return false;
}

static bool has_workspace(lua_State *L, Pass *pass) {
    int threads = parallel_threads();
    Layout layout = {0};
    pass_lay_out(pass, &layout, threads);
    if (!place_in_work_block(L, &layout))
        return false;
    pass_lay_out(pass, &layout, threads);
    return true;
}

static bool prepare_pass(lua_State *L, Pass *pass) {
    if (!read_pass(L, pass))
        return false;
    pass_plan(pass);
    return has_history(L, pass) && has_workspace(L, pass);
}

// Reads the whole pass before it draws anything, so a pass that is refused changes nothing.
static int render(lua_State *L) {
    Target *target = check_target(L, 1, "self");
    Pass pass;
    do {
        lua_settop(L, 2);
        pass = (Pass){.target = target};
    } while (!prepare_pass(L, &pass));
    pass_run(&pass);
    lua_settop(L, 1);
    return 1;
}

static int new_sibling(lua_State *L) {
    check_target(L, 1, "self");
    lua_remove(L, 1);
    return new_target(L);
}

static int size(lua_State *L) {
    const Surface *surface = &check_target(L, 1, "self")->surface;
    lua_pushinteger(L, surface->width);
    lua_pushinteger(L, surface->height);
    return 2;
}

static void set_integer(lua_State *L, const char *key, int value) {
    lua_pushinteger(L, value);
    lua_setfield(L, -2, key);
}

// NULL gives false.
static void set_word(lua_State *L, const char *key, const char *word) {
    if (word)
        lua_pushstring(L, word);
    else
        lua_pushboolean(L, false);
    lua_setfield(L, -2, key);
}

static int get_options(lua_State *L) {
    const Target *target = check_target(L, 1, "self");
    lua_newtable(L);
    set_integer(L, "width", target->surface.width);
    set_integer(L, "height", target->surface.height);
    set_integer(L, "samples", target->surface.samples);
    set_word(L, "color", target->image ? COLOR_NAMES[target->image->format] : NULL);
    set_word(L, "shading", SHADING_NAMES[target->shades_samples]);
    set_word(L, "filter", FILTER_NAMES[target->filter]);
    lua_pushboolean(L, target->surface.ids != NULL);
    lua_setfield(L, -2, "ids");
    return 1;
}

static Target *check_target_with_ids(lua_State *L) {
    Target *target = check_target(L, 1, "self");
    if (!target->surface.ids)
        bad_argument(L, "self", "target made with ids = true expected, got one without ids");
    return target;
}

static int check_coordinate(lua_State *L, int index, const char *name, int size) {
    return (int)check_integer(L, index, name, 0, size - 1);
}

static int depth(lua_State *L) {
    const Surface *surface = &check_target(L, 1, "self")->surface;
    int x = check_coordinate(L, 2, "x", surface->width), y = check_coordinate(L, 3, "y", surface->height);
    lua_pushnumber(L, 1 - (double)DISPATCH(pixel_depth)(surface, x, y));
    return 1;
}

static int id(lua_State *L) {
    const Surface *surface = &check_target_with_ids(L)->surface;
    int x = check_coordinate(L, 2, "x", surface->width), y = check_coordinate(L, 3, "y", surface->height);
    lua_pushinteger(L, surface_id(surface, x, y));
    return 1;
}

static int image(lua_State *L) {
    if (!check_target(L, 1, "self")->image)
        bad_argument(L, "self", "target with color expected, got one made with color = false");
    push_kept_value(L, 1, KEPT_IMAGE);
    return 1;
}

static int push_readout(lua_State *L, Target *target, Readout readout, ImageFormat format) {
    int slot = KEPT_READOUTS + (int)readout;
    if (!target->readouts[readout]) {
        Image *made = push_unfilled_image(L, target->surface.width, target->surface.height, format);
        lua_pushvalue(L, 1);
        keep_value(L, -2, KEPT_FILLER);
        if (!target->readouts[readout]) { // unless a finalizer has just asked for it
            keep_value(L, 1, slot);
            target_attach(target, readout, made);
        }
    }
    push_kept_value(L, 1, slot);
    return 1;
}

static int depth_image(lua_State *L) {
    return push_readout(L, check_target(L, 1, "self"), READOUT_DEPTH, FORMAT_R32F);
}

static int id_image(lua_State *L) {
    return push_readout(L, check_target_with_ids(L), READOUT_ID, FORMAT_R32U);
}

static int distance_image(lua_State *L) {
    return push_readout(L, check_target(L, 1, "self"), READOUT_DISTANCE, FORMAT_R32F);
}

static int z_image(lua_State *L) {
    return push_readout(L, check_target(L, 1, "self"), READOUT_Z, FORMAT_R32F);
}

void open_target(lua_State *L) {
    static const luaL_Reg METHODS[] = {{"render", render},     {"new_target", new_sibling},
                                       {"size", size},         {"options", get_options},
                                       {"depth", depth},       {"id", id},
                                       {"image", image},       {"depth_image", depth_image},
                                       {"id_image", id_image}, {"distance_image", distance_image},
                                       {"z_image", z_image},   {NULL, NULL}};
    register_type(L, &TARGET_TYPE, METHODS);
    luaL_setfuncs(L, (const luaL_Reg[]){{"target", new_target}, {NULL, NULL}}, 0);
}
