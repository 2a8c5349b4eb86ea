#include "bind/draws.h"

#include "bind/clip_planes.h"
#include "bind/mesh.h"
#include "bind/shader.h"
#include "bind/shader_inputs.h"
#include "bind/uniforms.h"
#include "bind/value.h"
#include "bind/volume_draw.h"

#define MAX_RECT_COORDINATE (1 << 24)

// What a walk needs on the stack. They are pushed first, since making them can run Lua code.
enum { DEFAULT_SHADER, VOLUME_KEY, NAME_KEY };

static int push_constants(lua_State *L) {
    static const char SHADER_KEY = 0;
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    int first = lua_gettop(L) + 1;
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &SHADER_KEY) == LUA_TNIL) {
        lua_pop(L, 1);
        push_default_shader(L);
        lua_pushvalue(L, -1);
        lua_rawsetp(L, LUA_REGISTRYINDEX, &SHADER_KEY);
    }
    lua_pushliteral(L, "volume");
    lua_pushliteral(L, "name");
    return first;
}

static int push_field(const DrawWalk *walk, int table, int key) {
    lua_pushvalue(walk->L, walk->constants + key);
    return lua_rawget(walk->L, table);
}

// A pass's options

static Rect check_rect(lua_State *L, int index, const char *name, int least_size) {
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

static void read_clear(lua_State *L, int color, int depth, PassOptions *pass) {
    pass->color = (Vec4){0};
    pass->clears_color = color != NOT_GIVEN && lua_toboolean(L, color);
    if (pass->clears_color && !lua_isboolean(L, color) && !test_color(L, color, &pass->color))
        bad_value(L, color, "clear", "color or boolean");
    pass->clears_depth = opt_boolean(L, depth, "clear_depth", false) || pass->clears_color;
}

static void read_options(lua_State *L, int index, bool needs_camera, PassOptions *pass) {
    enum { CAMERA, CLEAR, CLEAR_DEPTH, VIEWPORT, SCISSOR, UNIFORMS, CLIP_PLANES };
    static const char *const KEYS[] = {"camera",  "clear",    "clear_depth", "viewport",
                                       "scissor", "uniforms", "clip_planes", NULL};
    pass->constants = push_constants(L);
    Options given = push_options_and_list(L, index, "pass", KEYS);
    pass->length = given.length;
    pass->has_viewport = option_at(given, VIEWPORT) != NOT_GIVEN;
    pass->has_scissor = option_at(given, SCISSOR) != NOT_GIVEN;
    if (pass->has_viewport)
        pass->viewport = check_rect(L, given.first + VIEWPORT, "viewport", 1);
    if (pass->has_scissor)
        pass->scissor = check_rect(L, given.first + SCISSOR, "scissor", 0);
    bool has_camera = (needs_camera && given.length > 0) || option_at(given, CAMERA) != NOT_GIVEN;
    pass->camera = has_camera ? check_projection(L, given.first + CAMERA, "camera") : NULL;
    pass->plane_count = read_clip_planes(L, option_at(given, CLIP_PLANES), pass->planes);
    read_clear(L, option_at(given, CLEAR), option_at(given, CLEAR_DEPTH), pass);
    pass->uniforms = option_at(given, UNIFORMS);
    if (pass->uniforms != NOT_GIVEN)
        check_table(L, pass->uniforms, "uniforms");
}

void read_pass_options(lua_State *L, int index, PassOptions *options) {
    read_options(L, index, true, options);
}

// A mesh's draw

// The commonest come first, as keys are found by a linear search.
// clang-format off
#define DRAW_OPTIONS(X) \
    X(MESH, mesh) X(MODEL, model) X(SHADER, shader) X(UNIFORMS, uniforms) X(CULL, cull) X(ID, id) \
    X(NAME, name) X(INSTANCES, instances) X(BLEND, blend) X(DEPTH_TEST, depth_test) \
    X(DEPTH_WRITE, depth_write) X(DEPTH_BIAS, depth_bias) X(SLOPE_BIAS, slope_bias) \
    X(CLIP_PLANES, clip_planes) X(WIREFRAME, wireframe) X(LINE_WIDTH, line_width) X(POINT_SIZE, point_size)
// clang-format on
#define OPTION_CONSTANT(constant, key) constant,
#define OPTION_KEY(constant, key) #key,

enum { DRAW_OPTIONS(OPTION_CONSTANT) };
static const char *const DRAW_KEYS[] = {DRAW_OPTIONS(OPTION_KEY) NULL};

static void read_style(lua_State *L, Options options, Style *style) {
    static const char *const BLENDS[] = {"none", "over", "add", "sorted", NULL};
    static const char *const TESTS[] = {"less", "less_equal", NULL};
    style->discards = style->shader->discards;
    style->blend = opt_choice(L, option_at(options, BLEND), "blend", BLENDS, BLEND_NONE);
    style->id_write = style->blend == BLEND_NONE || option_at(options, ID) != NOT_GIVEN;

    int test = option_at(options, DEPTH_TEST);
    bool tests = test == NOT_GIVEN || lua_toboolean(L, test);
    style->depth_test = tests ? opt_choice(L, test, "depth_test", TESTS, DEPTH_LESS) : DEPTH_ALWAYS;
    style->depth_write = opt_boolean(L, option_at(options, DEPTH_WRITE), "depth_write", true) && tests &&
                         style->blend != BLEND_SORTED;
    double depth_bias = opt_finite(L, option_at(options, DEPTH_BIAS), "depth_bias", 0);
    double slope_bias = opt_finite(L, option_at(options, SLOPE_BIAS), "slope_bias", 0);
    style->depth_bias = (float)CLAMP(depth_bias, -1e9, 1e9);
    style->slope_bias = (float)CLAMP(slope_bias, -1e9, 1e9);
    style->is_biased = depth_bias != 0 || slope_bias != 0;
}

static void read_instances(lua_State *L, int index, CheckedDraw *checked) {
    checked->has_instances = index != NOT_GIVEN;
    checked->draw.instances = NULL;
    checked->draw.instance_count = 1;
    if (checked->has_instances) {
        checked->instances = check_bulk(L, index, "instances", NUMBER_F32);
        checked->draw.instance_count = (uint32_t)bulk_items(L, &checked->instances, 16);
        checked->draw.instances = bulk_pointer(&checked->instances, NUMBER_F32);
        bulk_validate(L, &checked->instances, NUMBER_F32);
    }
}

static float opt_stroke_width(lua_State *L, int index, const char *name) {
    double width = index == NOT_GIVEN ? 1 : check_positive(L, index, name);
    if (width > MAX_STROKE_WIDTH)
        bad_argument(L, name, "at most %d expected, got %f", MAX_STROKE_WIDTH, width);
    return (float)width;
}

// Returns false if it had to run Lua code instead.
static bool read_mesh_draw(const DrawWalk *walk, Options options, CheckedDraw *checked) {
    static const char *const CULLS[] = {"none", "back", "front", NULL};
    lua_State *L = walk->L;
    if (options.length > 0)
        bad_argument(L, "draw", "options or a list of draws expected, got both");
    checked->mesh = options.first + MESH;
    checked->uniforms = option_at(options, UNIFORMS);
    const Mesh *mesh = check_mesh(L, checked->mesh, "mesh");
    checked->shader = option_at(options, SHADER) ? options.first + SHADER : walk->constants + DEFAULT_SHADER;
    checked->style = (Style){.mesh = mesh, .shader = check_shader_for(L, checked->shader, mesh)};
    if (!checked->style.shader)
        return false;
    read_style(L, options, &checked->style);
    if (!walk->skips_uniforms)
        check_uniforms(L, checked->style.shader, checked->uniforms, walk->pass_uniforms, walk->is_in_pass);

    Draw *draw = &checked->draw;
    int model = option_at(options, MODEL);
    draw->model = model == NOT_GIVEN ? mat4_identity() : *check_mat4(L, model, "model");
    read_instances(L, option_at(options, INSTANCES), checked);
    draw->id_step = option_at(options, ID) != NOT_GIVEN;
    uint32_t last_id = UINT32_MAX - MAX(draw->instance_count, 1) + 1;
    draw->id = draw->id_step ? (uint32_t)check_integer(L, options.first + ID, "id", 0, last_id) : 0;
    draw->cull = opt_choice(L, option_at(options, CULL), "cull", CULLS, CULL_NONE);
    draw->wireframe = opt_boolean(L, option_at(options, WIREFRAME), "wireframe", false);
    draw->line_width = opt_stroke_width(L, option_at(options, LINE_WIDTH), "line_width");
    draw->point_size = opt_stroke_width(L, option_at(options, POINT_SIZE), "point_size");
    draw->clip_plane_count = read_clip_planes(L, option_at(options, CLIP_PLANES), checked->planes);
    draw->clip_planes = checked->planes;
    return true;
}

// Lists of draws

// Such as: in draw 3 "door" of list 2
static void describe_place(lua_State *L, const ErrorPlace *place) {
    const DrawWalk *walk = (const DrawWalk *)place;
    int item = walk->base + walk->depth;
    luaL_checkstack(L, MAX_LIST_DEPTH + LUA_MINSTACK, NULL);
    bool has_name = lua_istable(L, item) && push_field(walk, item, NAME_KEY) == LUA_TSTRING;
    int name = lua_gettop(L);
    lua_pushstring(L, walk->depth > 0 || has_name ? " in draw" : "");
    if (walk->depth > 0)
        lua_pushfstring(L, " %d", (int)walk->lists[walk->depth - 1].position);
    if (has_name)
        lua_pushfstring(L, " \"%s\"", lua_tostring(L, name));
    for (int depth = walk->depth - 2; depth >= 0; depth--)
        lua_pushfstring(L, " of list %d", (int)walk->lists[depth].position);
    lua_concat(L, lua_gettop(L) - name);
}

static void begin(DrawWalk *walk, lua_State *L, int index, int constants) {
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    walk->place.describe = describe_place;
    walk->L = L;
    walk->skips_uniforms = walk->has_run_lua = walk->is_in_pass = walk->is_item_unread = false;
    walk->constants = constants;
    walk->pass_uniforms = NOT_GIVEN;
    walk->depth = walk->item_count = walk->volume_count = 0;
    walk->floor = lua_gettop(L);
    push_error_place(L, &walk->place);
    lua_pushvalue(L, index);
    walk->base = lua_gettop(L);
}

static void open_list(DrawWalk *walk, size_t length) {
    walk->lists[walk->depth].length = length;
    walk->lists[walk->depth++].position = 0;
}

void begin_pass_draws(DrawWalk *walk, lua_State *L, int index, const PassOptions *options) {
    begin(walk, L, index, options->constants);
    walk->is_in_pass = true;
    walk->pass_uniforms = options->uniforms;
    open_list(walk, options->length);
}

void begin_draws(DrawWalk *walk, lua_State *L, int index) {
    check_table(L, index, "draws");
    begin(walk, L, index, push_constants(L));
    walk->is_item_unread = true;
}

void begin_draws_or_pass(DrawWalk *walk, lua_State *L, int index) {
    bool is_list = lua_istable(L, index) && lua_rawlen(L, index) > 0;
    if (!is_list) {
        begin_draws(walk, L, index);
        return;
    }
    PassOptions options;
    read_options(L, index, false, &options);
    begin_pass_draws(walk, L, index, &options);
    walk->is_in_pass = false;
}

// A list of more than CACHED_ITEMS outgrows the cache. An item's fields and matrix mostly lie just around it.
enum { CACHED_ITEMS = 8192, ITEMS_AHEAD = 4, BYTES_BEFORE_ITEM = 256, BYTES_AROUND_ITEM = 896 };

static void prefetch_item(lua_State *L, int list, size_t position) {
    lua_rawgeti(L, list, (lua_Integer)position);
    uintptr_t start = (uintptr_t)lua_topointer(L, -1) - BYTES_BEFORE_ITEM;
    lua_pop(L, 1);
    for (size_t at = 0; at < BYTES_AROUND_ITEM; at += ALIGNMENT)
        __builtin_prefetch(
            (const void *)(start + at)); // NOLINT(performance-no-int-to-ptr): it may lie anywhere
}

// Leaves the next draw or list at the top of the stack, or returns false.
static bool push_item(DrawWalk *walk) {
    if (walk->is_item_unread) {
        walk->is_item_unread = false;
        lua_settop(walk->L, walk->base + walk->depth);
        return true;
    }
    while (walk->depth > 0 && walk->lists[walk->depth - 1].position == walk->lists[walk->depth - 1].length)
        walk->depth--;
    if (walk->depth == 0)
        return false;
    int list = walk->base + walk->depth - 1;
    lua_settop(walk->L, list);
    if (walk->lists[walk->depth - 1].length > CACHED_ITEMS)
        prefetch_item(walk->L, list, walk->lists[walk->depth - 1].position + ITEMS_AHEAD);
    lua_rawgeti(walk->L, list, (lua_Integer)++walk->lists[walk->depth - 1].position);
    return true;
}

// No one draw is to blame for a limit, so the message gives no place.
static _Noreturn void refuse_size(DrawWalk *walk, const char *reason, int limit) {
    walk->depth = 0;
    bad_argument(walk->L, walk->is_in_pass ? "pass" : "draws", reason, limit);
}

static void check_name(lua_State *L, int index) {
    if (!is_absent(L, index) && lua_type(L, index) != LUA_TSTRING)
        bad_value(L, index, "name", "string");
}

bool next_draw(DrawWalk *walk, CheckedDraw *draw) {
    lua_State *L = walk->L;
    while (push_item(walk)) {
        if (walk->depth > MAX_LIST_DEPTH)
            refuse_size(walk, "lists nested at most %d deep expected, got more, or a cycle", MAX_LIST_DEPTH);
        if (++walk->item_count > MAX_PASS_ITEMS)
            refuse_size(walk, "at most %d draws and lists expected, got more", MAX_PASS_ITEMS);
        int item = draw->table = walk->base + walk->depth;
        check_table(L, item, "draw");
        draw->is_volume = push_field(walk, item, VOLUME_KEY) != LUA_TNIL;
        if (draw->is_volume) {
            if (walk->is_in_pass && ++walk->volume_count > MAX_PASS_VOLUMES)
                refuse_size(walk, "at most %d volumes expected, got more", MAX_PASS_VOLUMES);
            push_field(walk, item, NAME_KEY);
            check_name(L, lua_gettop(L));
            read_volume_draw(L, item, &draw->volume);
            return true;
        }
        Options options = push_options_and_list(L, item, "draw", DRAW_KEYS);
        check_name(L, option_at(options, NAME));
        if (!options.given)
            open_list(walk, options.length);
        else if (read_mesh_draw(walk, options, draw))
            return true;
        else
            walk->has_run_lua = walk->is_item_unread = true;
    }
    lua_settop(L, walk->floor);
    return false;
}
