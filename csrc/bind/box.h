// F.box, and the one check for every call that takes a box or its two corners.
#pragma once

#include "bind/value.h"
#include "math/box.h"

// Holds an Extent.
extern const Type BOX_TYPE;

// One value: a box, or the list {min, max} with no min above its max.
bool test_box(lua_State *L, int index, Extent *box);

Extent check_box_slowly(lua_State *L, int *index);

// The same, or else the two arguments `min` and `max`. Moves `index` past them. The box may be empty.
INLINE Extent check_box(lua_State *L, int *index) {
    const Vec4 *min = test_object(L, *index, &VEC3_TYPE);
    const Vec4 *max = min ? test_object(L, *index + 1, &VEC3_TYPE) : NULL;
    if (!LIKELY(max && vec3_is_at_most(vec4_xyz(*min), vec4_xyz(*max))))
        return check_box_slowly(L, index);
    *index += 2;
    return (Extent){vec4_xyz(*min), vec4_xyz(*max)};
}

// Raises if a min is above its max.
Extent check_corners(lua_State *L, Vec3 min, Vec3 max);

static inline int push_box(lua_State *L, int out, Extent box) {
    *(Extent *)push_out(L, out, &BOX_TYPE) = box;
    return 1;
}

// Pushes min and max, into the arguments at `out` and the next if they are given.
int push_corners(lua_State *L, int out, Extent box);
