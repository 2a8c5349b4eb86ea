// Rays at a mesh.
#include "bind/mesh.h"
#include "bind/value.h"
#include "mesh/picker.h"

typedef struct {
    bool is_placed;
    uint64_t shape_version, corners_version;
    MeshPicker picker;
} PickerCache;

static MeshPicker *picker_of(lua_State *L, const Mesh *mesh) {
    static const char KEY = 0;
    PickerCache *cache = find_mesh_cache(mesh, &KEY);
    if (!cache || !cache->is_placed) {
        Layout layout = {0};
        LAYOUT_ARRAY(&layout, PickerCache, 1);
        picker_lay_out(&(MeshPicker){0}, &layout, mesh);
        place_in_mesh_cache(L, 1, &KEY, &layout);
        cache = LAYOUT_ARRAY(&layout, PickerCache, 1);
        cache->is_placed = true;
        picker_lay_out(&cache->picker, &layout, mesh);
    }
    if (cache->shape_version != mesh->shape_version)
        picker_note_change(&cache->picker, cache->corners_version != mesh->corners_version);
    cache->shape_version = mesh->shape_version;
    cache->corners_version = mesh->corners_version;
    return &cache->picker;
}

int raycast_mesh(lua_State *L) {
    const Mesh *mesh = check_mesh(L, 1, "self");
    Ray ray = check_ray(L, 2);
    RaySpan range = {fmax(opt_finite(L, 4, "t_min", 0), 0), INFINITY};
    if (mesh->primitive_count > MAX_BOUNDS_COUNT)
        bad_argument(L, "self", "at most %d triangles expected, got %d", MAX_BOUNDS_COUNT,
                     (int)mesh->primitive_count);
    MeshHit hit = {0};
    if (mesh->primitive == PRIMITIVE_TRIANGLES && mesh->primitive_count > 0)
        hit = picker_raycast(picker_of(L, mesh), ray, range);
    if (hit.triangle == 0) {
        lua_pushnil(L);
        return 1;
    }
    lua_pushnumber(L, hit.t);
    lua_pushinteger(L, hit.triangle);
    return 2 + push_numbers(L, (const double[]){hit.weights.x, hit.weights.y, hit.weights.z}, 3);
}
