// F.bvh. Its queries are in query.c.
#include "base/pages.h"
#include "bind/cull.h"
#include "bind/module.h"

const Type BVH_TYPE = {"bvh", sizeof(Bvh), false};

static int tree_new(lua_State *L) {
    Bvh measured = {.set = check_set(L, 1, "set")};
    Layout layout = {0};
    bvh_layout(&measured, &layout);
    Bvh *bvh = new_object_with_buffers(L, &BVH_TYPE, &layout);
    bvh->set = measured.set;
    bvh_layout(bvh, &layout);
    prefer_huge_pages(layout.base, layout.size);
    lua_pushvalue(L, 1);
    keep_value(L, -2, 1);
    bvh_build(bvh);
    return 1;
}

static int tree_refit(lua_State *L) {
    bvh_refit(check_object(L, 1, "self", &BVH_TYPE));
    lua_settop(L, 1);
    return 1;
}

static int tree_length(lua_State *L) {
    const Bvh *self = check_object(L, 1, "self", &BVH_TYPE);
    lua_pushinteger(L, self->set->bounds.count);
    return 1;
}

static int tree_tostring(lua_State *L) {
    const Bvh *self = check_object(L, 1, "self", &BVH_TYPE);
    lua_pushfstring(L, "bvh(%d)", (int)self->set->bounds.count);
    return 1;
}

void open_bvh(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"refit", tree_refit},
        {"bounds", items_bounds},
        {"overlapping_sphere", items_overlapping_sphere},
        {"overlapping_box", items_overlapping_box},
        {"raycast", items_raycast},
        {"raycast_all", items_raycast_all},
        {"__len", tree_length},
        {"__tostring", tree_tostring},
        {NULL, NULL},
    };
    register_type(L, &BVH_TYPE, methods);
    luaL_setfuncs(L, (const luaL_Reg[]){{"bvh", tree_new}, {NULL, NULL}}, 0);
}
