// The types of clipping and culling, for the bindings that take them.
#pragma once

#include "bind/value.h"
#include "cull/bvh.h"

extern const Type FRUSTUM_TYPE, SPHERES_TYPE, BOXES_TYPE, BVH_TYPE;

INLINE Frustum *check_frustum(lua_State *L, int index, const char *name) {
    return check_object(L, index, name, &FRUSTUM_TYPE);
}

// Spheres or boxes.
BoundsSet *test_set(lua_State *L, int index);
BoundsSet *check_set(lua_State *L, int index, const char *name);

// Methods that are defined apart from their types.
int camera_frustum(lua_State *L);
int camera_sort(lua_State *L);
int camera_screen_sizes(lua_State *L);
int view_clip_polygon(lua_State *L);
int view_cull(lua_State *L);

// And those that sets and bvhs share.
int items_bounds(lua_State *L);
int items_overlapping_sphere(lua_State *L);
int items_overlapping_box(lua_State *L);
int items_raycast(lua_State *L);
int items_raycast_all(lua_State *L);
