// The entry point of frustum.core.
#include "bind/module.h"

EXPORT int luaopen_frustum_core(lua_State *L);

int luaopen_frustum_core(lua_State *L) {
    lua_newtable(L);
    open_machine(L);

    // Geometry
    open_values(L);
    open_vector(L);
    open_quat(L);
    open_mat4(L);
    open_plane(L);
    open_box(L);
    open_ray(L);
    open_projection(L);
    open_array(L);
    open_batch(L);
    open_clip(L);
    open_frustum(L);
    open_set(L);
    open_bvh(L);
    open_direct(L);

    // Images and shaders
    open_image(L);
    open_viewable(L);
    open_texture(L);
    open_shader(L);

    // Rasterizing
    open_target(L);
    open_mesh(L);
    open_draw_bounds(L);
    open_occlusion(L);

    // Volumes
    open_volume(L);
    open_transfer(L);

    return 1;
}
