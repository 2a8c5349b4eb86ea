#include "bind/volume_draw.h"

#include "bind/clip_planes.h"
#include "bind/value.h"
#include "bind/volume.h"

static void read_mode(lua_State *L, int mode, int level, VolumeStyle *style) {
    static const char *const MODES[] = {"composite", "max", "iso", "slice", NULL};
    style->mode = opt_choice(L, mode, "mode", MODES, VOLUME_COMPOSITE);
    double value =
        style->mode == VOLUME_ISO ? check_finite(L, level, "level") : opt_finite(L, level, "level", 0);
    style->level = CLAMP(value, -2.0 * MAX_VOLUME_VALUE, 2.0 * MAX_VOLUME_VALUE);
}

void read_volume_draw(lua_State *L, int table, VolumeDraw *draw) {
    enum { VOLUME, TRANSFER, MODEL, MODE, LEVEL, PLANE, FILTER, STEP, LIT, CLIP_PLANES, ID, NAME };
    static const char *const KEYS[] = {"volume", "transfer", "model", "mode", "level",
                                       "plane",  "filter",   "step",  "lit",  "clip_planes",
                                       "id",     "name",     NULL};
    static const char *const FILTERS[] = {"linear", "nearest", NULL};
    int options = push_options(L, table, "draw", KEYS);

    VolumeStyle style = {.grid = check_object(L, options + VOLUME, "volume", &VOLUME_TYPE)};
    read_mode(L, options + MODE, options + LEVEL, &style);
    if (style.mode != VOLUME_ISO || !is_absent(L, options + TRANSFER))
        style.transfer = check_object(L, options + TRANSFER, "transfer", &TRANSFER_TYPE);
    if (style.mode == VOLUME_SLICE || !is_absent(L, options + PLANE))
        style.slice = check_plane(L, options + PLANE, "plane");
    style.is_nearest = opt_choice(L, options + FILTER, "filter", FILTERS, 0) == 1;
    style.step = is_absent(L, options + STEP) ? grid_shortest_side(style.grid)
                                              : check_positive(L, options + STEP, "step");
    style.lit = opt_boolean(L, options + LIT, "lit", false);

    draw->style = style;
    draw->model = is_absent(L, options + MODEL) ? mat4_identity() : *check_mat4(L, options + MODEL, "model");
    draw->clip_plane_count = read_clip_planes(L, options + CLIP_PLANES, draw->clip_planes);
    draw->id = is_absent(L, options + ID) ? 0 : (uint32_t)check_integer(L, options + ID, "id", 0, UINT32_MAX);
}
