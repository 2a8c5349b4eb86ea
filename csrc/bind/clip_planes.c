#include "bind/clip_planes.h"

#include "bind/value.h"

int read_clip_planes(lua_State *L, int index, Plane *planes) {
    if (is_absent(L, index))
        return 0;
    size_t count = check_list(L, index, "clip_planes");
    if (count > MAX_CLIP_PLANES)
        bad_argument(L, "clip_planes", "at most %d planes expected, got %d", MAX_CLIP_PLANES, (int)count);
    for (int k = 0; k < (int)count; k++) {
        lua_rawgeti(L, index, k + 1);
        planes[k] = check_plane(L, lua_gettop(L), "clip_planes");
        lua_pop(L, 1);
    }
    return (int)count;
}
