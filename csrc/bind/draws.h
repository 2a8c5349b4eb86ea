// The one definition of a pass and of a draw. All that takes either reads it through this file, so all take
// and refuse the same things.
//
//     PassOptions options;
//     read_pass_options(L, 2, &options);
//     DrawWalk walk;
//     begin_pass_draws(&walk, L, 2, &options);
//     for (CheckedDraw draw; next_draw(&walk, &draw);)
//         ...
//
// What has been read stays true until the caller allocates, unless the walk says that it `has_run_lua`.
#pragma once

#include "bind/bulk.h"
#include "pass/volumes.h"

#define MAX_PASS_ITEMS (1 << 22) // draws and lists, counting each use
#define MAX_LIST_DEPTH 32

typedef struct {
    const Projection *camera; // NULL only if there are no draws
    bool has_viewport, has_scissor, clears_color, clears_depth;
    Rect viewport, scissor;
    Vec4 color;
    Plane planes[MAX_CLIP_PLANES];
    int plane_count;
    size_t length;           // of its list
    int uniforms, constants; // stack indices; the first may be NOT_GIVEN
} PassOptions;

// Leaves values on the stack, which must stay there while the draws are read.
void read_pass_options(lua_State *L, int index, PassOptions *options);

// Its stack indices hold until the next draw is read.
typedef struct {
    int table;
    bool is_volume;
    VolumeDraw volume; // for a volume; the rest is for a mesh

    int mesh, shader, uniforms; // stack indices; the last may be NOT_GIVEN
    Style style;                // without bindings, and with a shader that is not yet a variant
    Draw draw;                  // without a style. Its `instances` are NULL unless they are packed floats
    bool has_instances;
    Bulk instances;
    Plane planes[MAX_CLIP_PLANES];
} CheckedDraw;

typedef struct {
    ErrorPlace place; // first, so that it leads to the walk
    lua_State *L;
    bool skips_uniforms; // for a caller that reads them itself
    bool has_run_lua;    // to trace a shader: a caller that keeps what it reads must start again
    bool is_in_pass;     // so that required uniforms can be missed
    int constants, pass_uniforms;

    // The lists that are open lie on the stack from `base` on, and the item being read above them.
    int floor, base, depth; // `floor` is the top of the stack before the walk
    struct {
        size_t length, position;
    } lists[MAX_LIST_DEPTH + 1];
    bool is_item_unread; // the one that lies there already
    int item_count, volume_count;
} DrawWalk;

// From here on, the running function's errors give the place and the name of the last draw that was read.
void begin_pass_draws(DrawWalk *walk, lua_State *L, int index, const PassOptions *options);

// The same for a draw or a list of draws outside a pass.
void begin_draws(DrawWalk *walk, lua_State *L, int index);

// The same for either of those or a pass, which may still lack its camera.
void begin_draws_or_pass(DrawWalk *walk, lua_State *L, int index);

// Checks the next draw, or returns false. It drops what was pushed since the last call, and at the end all
// that was pushed since the walk began.
bool next_draw(DrawWalk *walk, CheckedDraw *draw);
