// Each of these registers its types, and adds its functions to the module table on top of the stack.
#pragma once

#include "bind/compat.h"

void open_machine(lua_State *L);

// Geometry
void open_values(lua_State *L);
void open_vector(lua_State *L);
void open_quat(lua_State *L);
void open_mat4(lua_State *L);
void open_plane(lua_State *L);
void open_box(lua_State *L);
void open_ray(lua_State *L);
void open_projection(lua_State *L);
void open_array(lua_State *L);
void open_batch(lua_State *L);
void open_clip(lua_State *L);
void open_frustum(lua_State *L);
void open_set(lua_State *L);
void open_bvh(lua_State *L);
void open_direct(lua_State *L);

// Images and shaders
void open_image(lua_State *L);
void open_viewable(lua_State *L);
void open_texture(lua_State *L);
void open_shader(lua_State *L);

// Rasterizing
void open_target(lua_State *L);
void open_mesh(lua_State *L);
void open_draw_bounds(lua_State *L);
void open_occlusion(lua_State *L);

// Volumes
void open_volume(lua_State *L);
void open_transfer(lua_State *L);
