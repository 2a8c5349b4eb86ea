// Rays at a mesh.
#include "bind/picking.h"

#include "bind/bulk.h"
#include "bind/mesh.h"
#include "bind/value.h"
#include "mesh/picker.h"

// NULL if the mesh has no triangles. May allocate.
static MeshPicker *picker_of(lua_State *L, const Mesh *mesh) {
    static const char KEY = 0;
    if (mesh->primitive != PRIMITIVE_TRIANGLES || mesh->primitive_count == 0)
        return NULL;
    if (mesh->primitive_count > MAX_PICKER_TRIANGLES)
        bad_argument(L, "self", "at most %d triangles expected, got %d", MAX_PICKER_TRIANGLES,
                     (int)mesh->primitive_count);
    MeshPicker *picker = find_mesh_cache(mesh, &KEY);
    if (!picker || !picker->mesh) {
        Layout layout = {0};
        LAYOUT_ARRAY(&layout, MeshPicker, 1);
        picker_lay_out(&(MeshPicker){0}, &layout, mesh);
        place_in_mesh_cache(L, 1, &KEY, &layout);
        picker = LAYOUT_ARRAY(&layout, MeshPicker, 1);
        picker_lay_out(picker, &layout, mesh);
    }
    return picker;
}

int raycast_mesh(lua_State *L) {
    const Mesh *mesh = check_mesh(L, 1, "self");
    Ray ray = check_ray(L, 2);
    double t_min = fmax(opt_finite(L, 4, "t_min", 0), 0);
    MeshPicker *picker = picker_of(L, mesh);
    Vec3 weights = {0};
    MeshHit hit = picker ? picker_cast(picker, ray, t_min, &weights) : (MeshHit){0};
    if (hit.triangle == 0) {
        lua_pushnil(L);
        return 1;
    }
    lua_pushnumber(L, hit.t);
    lua_pushinteger(L, hit.triangle);
    return 2 + push_numbers(L, (const double[]){weights.x, weights.y, weights.z}, 3);
}

static const double *copy_as_doubles(lua_State *L, const Bulk *bulk) {
    Layout layout = {0};
    LAYOUT_ARRAY(&layout, double, bulk->count);
    take_work_block(L, &layout);
    double *numbers = LAYOUT_ARRAY(&layout, double, bulk->count);
    bulk_read(L, bulk, 0, bulk->count, NUMBER_F64, numbers);
    return numbers;
}

int raycast_mesh_many(lua_State *L) {
    enum { RAYS = 2, OUT_T, OUT_TRIANGLES };
    lua_settop(L, OUT_TRIANGLES);
    const Mesh *mesh = check_mesh(L, 1, "self");
    Bulk rays = check_bulk(L, RAYS, "rays", NUMBER_F32);
    size_t count = bulk_items(L, &rays, 6);
    prepare_out_array(L, OUT_T, NUMBER_F32, count, count);
    prepare_out_array(L, OUT_TRIANGLES, NUMBER_U32, count, count);
    MeshPicker *picker = picker_of(L, mesh);
    const float *floats = lua_rawequal(L, RAYS, OUT_T) ? NULL : bulk_pointer(&rays, NUMBER_F32);
    const void *numbers = floats ? (const void *)floats : copy_as_doubles(L, &rays);
    float *t = push_out_array(L, OUT_T, NUMBER_F32, count)->data;
    uint32_t *triangles = push_out_array(L, OUT_TRIANGLES, NUMBER_U32, count)->data;
    if (picker)
        picker_cast_many(picker, numbers, !floats, count, t, triangles);
    for (size_t i = 0; !picker && i < count; i++)
        t[i] = INFINITY, triangles[i] = 0;
    return 2;
}
