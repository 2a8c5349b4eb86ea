#include "bind/draw_block.h"

#include "bind/blocks.h"
#include "bind/bulk.h"
#include "bind/mesh.h"
#include "bind/shader.h"
#include "bind/shader_inputs.h"
#include "bind/value.h"
#include "bind/variants.h"

#include <string.h>

// The commonest come first, as keys are found by a linear search.
// clang-format off
#define DRAW_OPTIONS(X) \
    X(MESH, mesh) X(MODEL, model) X(SHADER, shader) X(UNIFORMS, uniforms) X(CULL, cull) X(ID, id) \
    X(INSTANCES, instances) X(BLEND, blend) X(DEPTH_TEST, depth_test) X(DEPTH_WRITE, depth_write) \
    X(DEPTH_BIAS, depth_bias) X(SLOPE_BIAS, slope_bias) X(CLIP_PLANES, clip_planes) X(WIREFRAME, wireframe) \
    X(LINE_WIDTH, line_width) X(POINT_SIZE, point_size) X(NAME, name)
// clang-format on
#define OPTION_CONSTANT(constant, key) constant,
#define OPTION_KEY(constant, key) #key,

enum { DRAW_OPTIONS(OPTION_CONSTANT) };
static const char *const KEYS[] = {DRAW_OPTIONS(OPTION_KEY) NULL};

// Leaves room for the draw that is being read. NULL if there is none.
static void *take(DrawReader *reader, size_t bytes) {
    size_t room = (size_t)(reader->data - (char *)(reader->draws + reader->draw_count));
    bytes = round_up(bytes, 16);
    if (bytes + sizeof(Draw) > room)
        reader->lacking = bytes + sizeof(Draw);
    return reader->lacking ? NULL : (reader->data -= bytes);
}

static void read_depth_options(lua_State *L, Options options, Style *style) {
    static const char *const TESTS[] = {"less", "less_equal", NULL};
    int test = option_at(options, DEPTH_TEST);
    bool tests = is_absent(L, test) || lua_toboolean(L, test);
    style->depth_test = tests ? opt_choice(L, test, "depth_test", TESTS, DEPTH_LESS) : DEPTH_ALWAYS;
    style->depth_write = opt_boolean(L, option_at(options, DEPTH_WRITE), "depth_write", true) && tests;
    double depth_bias = opt_finite(L, option_at(options, DEPTH_BIAS), "depth_bias", 0);
    double slope_bias = opt_finite(L, option_at(options, SLOPE_BIAS), "slope_bias", 0);
    style->depth_bias = (float)CLAMP(depth_bias, -1e9, 1e9);
    style->slope_bias = (float)CLAMP(slope_bias, -1e9, 1e9);
    style->is_biased = depth_bias != 0 || slope_bias != 0;
}

static bool same_style(const Style *a, const Style *b, size_t bindings_bytes) {
    return a->mesh == b->mesh && a->shader == b->shader && a->depth_bias == b->depth_bias &&
           a->slope_bias == b->slope_bias && a->blend == b->blend && a->depth_test == b->depth_test &&
           a->depth_write == b->depth_write && a->id_write == b->id_write &&
           memcmp(a->bindings, b->bindings, bindings_bytes) == 0;
}

static void read_style(DrawReader *reader, Options options, Draw *draw) {
    static const char *const BLENDS[] = {"none", "over", "add", "sorted", NULL};
    lua_State *L = reader->L;
    Style style = {.mesh = check_mesh(L, options.first + MESH, "mesh")};
    int given_shader = option_at(options, SHADER);
    const Shader *shader =
        check_shader_for(L, given_shader ? given_shader : reader->default_shader, style.mesh);
    if (!shader) {
        reader->lacking = 1; // Lua code has run, so the pass is read again
        return;
    }
    style.blend = opt_choice(L, option_at(options, BLEND), "blend", BLENDS, BLEND_NONE);
    style.id_write = style.blend == BLEND_NONE || option_at(options, ID) != NOT_GIVEN;
    read_depth_options(L, options, &style);
    style.depth_write &= style.blend != BLEND_SORTED;

    DrawUniforms uniforms;
    gather_uniforms(L, shader, option_at(options, UNIFORMS), reader->pass_uniforms, &uniforms);
    style.shader =
        find_variant(L, given_shader ? given_shader : reader->default_shader, style.mesh, &uniforms);
    if (!style.shader) {
        reader->lacking = 1;
        return;
    }
    char *mark = reader->data;
    size_t bytes = bindings_size(style.shader);
    Style *stored = take(reader, sizeof style);
    Bindings *bindings = take(reader, bytes);
    if (reader->lacking)
        return;
    memset(bindings, 0, bytes);
    reader->constants.front_sign =
        style.mesh->primitive == PRIMITIVE_TRIANGLES ? reader->view->front_sign : 1;
    write_bindings(L, style.shader, &uniforms, &reader->constants, reader->target, bindings);
    style.bindings = bindings;
    style.discards = style.shader->discards;

    const Draw *previous = reader->draw_count ? &reader->draws[reader->draw_count - 1] : NULL;
    if (previous && same_style(previous->style, &style, bytes)) {
        reader->data = mark;
        draw->style = previous->style;
        draw->style_index = previous->style_index;
    } else {
        *stored = style;
        draw->style = stored;
        draw->style_index = (uint32_t)reader->draw_count;
    }
}

static void read_instances(DrawReader *reader, int index, Draw *draw) {
    draw->instances = NULL;
    draw->instance_count = 1;
    if (is_absent(reader->L, index))
        return;
    Bulk matrices = check_bulk(reader->L, index, "instances", NUMBER_F32);
    draw->instance_count = (uint32_t)bulk_items(reader->L, &matrices, 16);
    draw->instances = bulk_pointer(&matrices, NUMBER_F32);
    float *copy = draw->instances ? NULL : take(reader, matrices.count * sizeof(float));
    if (copy) {
        bulk_read(reader->L, &matrices, 0, matrices.count, NUMBER_F32, copy);
        draw->instances = copy;
    }
}

static float opt_stroke_width(lua_State *L, int index, const char *name) {
    double width = is_absent(L, index) ? 1 : check_positive(L, index, name);
    if (width > MAX_STROKE_WIDTH)
        bad_argument(L, name, "at most %d expected, got %f", MAX_STROKE_WIDTH, width);
    return (float)width;
}

static void read_mesh_draw(DrawReader *reader, Options options) {
    static const char *const CULLS[] = {"none", "back", "front", NULL};
    lua_State *L = reader->L;
    Draw draw; // every field is set, which is faster than zeroing
    read_style(reader, options, &draw);
    int model = option_at(options, MODEL);
    draw.model = is_absent(L, model) ? mat4_identity() : *check_mat4(L, model, "model");
    read_instances(reader, option_at(options, INSTANCES), &draw);
    draw.id_step = option_at(options, ID) != NOT_GIVEN;
    uint32_t last_id = UINT32_MAX - MAX(draw.instance_count, 1) + 1;
    draw.id = draw.id_step ? (uint32_t)check_integer(L, options.first + ID, "id", 0, last_id) : 0;
    draw.cull = opt_choice(L, option_at(options, CULL), "cull", CULLS, CULL_NONE);
    draw.wireframe = opt_boolean(L, option_at(options, WIREFRAME), "wireframe", false);
    draw.line_width = opt_stroke_width(L, option_at(options, LINE_WIDTH), "line_width");
    draw.point_size = opt_stroke_width(L, option_at(options, POINT_SIZE), "point_size");

    Plane planes[MAX_CLIP_PLANES];
    draw.clip_plane_count = read_clip_planes(L, option_at(options, CLIP_PLANES), planes);
    Plane *stored = take(reader, (size_t)draw.clip_plane_count * sizeof(Plane));
    if (reader->lacking || draw.instance_count == 0 || draw.style->mesh->primitive_count == 0)
        return;
    draw.clip_planes = memcpy(stored, planes, (size_t)draw.clip_plane_count * sizeof(Plane));
    reader->draws[reader->draw_count++] = draw;
    if (reader->bare_meshes && draw.style->mesh->primitive == PRIMITIVE_TRIANGLES &&
        !draw.style->mesh->shell) {
        lua_pushvalue(L, options.first + MESH);
        lua_pushboolean(L, true);
        lua_rawset(L, reader->bare_meshes);
    }
}

static void add_volume_draw(DrawReader *reader, int table) {
    if (++reader->volume_count > MAX_PASS_VOLUMES)
        bad_argument(reader->L, "pass", "at most %d volumes expected, got more", MAX_PASS_VOLUMES);
    VolumeDraw *draw = take(reader, sizeof *draw);
    if (draw) {
        read_volume_draw(reader->L, table, draw);
        volumes_insert(&reader->volumes, draw, reader->view);
    }
}

static bool has_volume(const DrawReader *reader, int table) {
    check_table(reader->L, table, "draw");
    lua_pushvalue(reader->L, reader->volume_key);
    lua_rawget(reader->L, table);
    return !lua_isnil(reader->L, -1);
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_LIST_DEPTH bounds it
static void read_list(DrawReader *reader, int list, size_t length, int depth) {
    lua_State *L = reader->L;
    int item = lua_gettop(L) + 1;
    for (size_t k = 1; k <= length; k++) {
        check_list_limits(L, "pass", depth, ++reader->item_count);
        lua_rawgeti(L, list, (lua_Integer)k);
        bool is_volume = has_volume(reader, item);
        Options options = is_volume ? (Options){0} : push_options_and_list(L, item, "draw", KEYS);
        if (is_volume)
            add_volume_draw(reader, item);
        else if (!options.given)
            read_list(reader, item, options.length, depth + 1);
        else if (options.length > 0)
            bad_argument(L, "draw", "options or a list of draws expected, got both");
        else if (!reader->lacking)
            read_mesh_draw(reader, options);
        lua_settop(L, item - 1);
    }
}

bool read_draws(DrawReader *reader, int list, size_t length) {
    lua_pushliteral(reader->L, "volume");
    reader->volume_key = lua_gettop(reader->L);
    Block block = push_block(reader->L, DRAW_BLOCK);
    if (!block.start) {
        grow_block(reader->L, DRAW_BLOCK, sizeof(Draw));
        return false;
    }
    reader->draws = (Draw *)block.start;
    reader->data = block.start + block.size;
    read_list(reader, list, length, 1);
    if (reader->lacking)
        grow_block(reader->L, DRAW_BLOCK,
                   MAX(2 * block.size + reader->lacking, (size_t)reader->item_count * sizeof(Draw)));
    return !reader->lacking;
}
