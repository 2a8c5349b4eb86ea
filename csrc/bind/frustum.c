// Frustums, and the tests of one shape against them.
#include "bind/box.h"
#include "bind/cull.h"
#include "bind/module.h"
#include "cull/intersect.h"
#include "cull/portal.h"

const Type FRUSTUM_TYPE = {"frustum", sizeof(Frustum), true};

INLINE Frustum *check_self(lua_State *L) {
    return check_frustum(L, 1, "self");
}

static int push_frustum(lua_State *L, int out, const Frustum *frustum) {
    frustum_copy(push_out(L, out, &FRUSTUM_TYPE), frustum);
    return 1;
}

int camera_frustum(lua_State *L) {
    const Projection *camera = check_projection(L, 1, "self");
    check_out(L, 2, &FRUSTUM_TYPE);
    Frustum frustum;
    if (!frustum_from_projection(camera, &frustum))
        return push_failure(L, "the projection is singular or not finite");
    return push_frustum(L, 2, &frustum);
}

static int view_new(lua_State *L) {
    lua_settop(L, 2);
    size_t count = check_list(L, 1, "planes");
    if (count > MAX_FRUSTUM_PLANES)
        bad_argument(L, "planes", "at most %d planes expected, got %I", MAX_FRUSTUM_PLANES,
                     (lua_Integer)count);
    Frustum frustum = {.count = (int)count};
    for (int i = 0; i < frustum.count; i++) {
        lua_rawgeti(L, 1, i + 1);
        if (!test_plane(L, -1, &frustum.planes[i]))
            bad_argument(L, "planes", "plane expected at item %d, got a %s that is none", i + 1,
                         luaL_typename(L, -1));
        lua_pop(L, 1);
    }
    frustum_from_planes(&frustum, false);
    return push_frustum(L, 2, &frustum);
}

static int view_union(lua_State *L) {
    const Frustum *self = check_self(L);
    Frustum both;
    frustum_union(self, check_frustum(L, 2, "other"), &both);
    return push_frustum(L, 3, &both);
}

static int view_set(lua_State *L) {
    Frustum *self = check_self(L);
    frustum_copy(self, check_frustum(L, 2, "other"));
    lua_settop(L, 1);
    return 1;
}

static int view_copy(lua_State *L) {
    return push_frustum(L, 2, check_self(L));
}

static int view_plane(lua_State *L) {
    enum { NEAR_PLANE = 4, FAR_PLANE };
    const Frustum *self = check_self(L);
    int name = check_choice(L, 2, "name",
                            (const char *const[]){"left", "right", "bottom", "top", "near", "far", NULL});
    check_out(L, 3, &PLANE_TYPE);
    if (self->is_nameless)
        return push_failure(L, "the planes of this frustum have no names");
    if (name == FAR_PLANE && !self->has_far)
        return push_failure(L, "the far plane is at infinity");
    if (name < NEAR_PLANE && self->is_narrowed)
        return push_failure(L, "the sides of a view through a portal have no names");
    return push_plane(L, 3,
                      self->planes[name < NEAR_PLANE ? name : frustum_near_index(self) + name - NEAR_PLANE]);
}

static int view_planes(lua_State *L) {
    Frustum self;
    frustum_copy(&self, check_self(L));
    size_t count = (size_t)self.count;
    push_out_table(L, 2, count);
    for (size_t i = 0; i < count; i++)
        set_listed_value(L, i + 1, &PLANE_TYPE, self.planes[i]);
    truncate_list(L, -1, count);
    return 1;
}

static int view_corners(lua_State *L) {
    const Frustum *self = check_self(L);
    if (!is_absent(L, 2))
        check_table(L, 2, "out");
    if (!frustum_is_bounded(self))
        return push_failure(L, "the frustum is unbounded");
    Vec3 corners[MAX_FRUSTUM_CORNERS];
    size_t count = (size_t)frustum_corners(self, corners);
    push_out_table(L, 2, count);
    for (size_t i = 0; i < count; i++)
        set_listed_value(L, i + 1, &VEC3_TYPE, vec4_from(corners[i], 0));
    truncate_list(L, -1, count);
    return 1;
}

static int view_transform(lua_State *L) {
    const Frustum *self = check_self(L);
    const Mat4 *matrix = check_affine(L, 2, "matrix");
    check_out(L, 3, &FRUSTUM_TYPE);
    Frustum moved;
    return frustum_transform(self, matrix, &moved) ? push_frustum(L, 3, &moved)
                                                   : push_failure(L, "the matrix is singular");
}

static int view_through(lua_State *L) {
    const Frustum *self = check_self(L);
    check_table(L, 2, "polygon");
    check_out(L, 3, &FRUSTUM_TYPE);
    if (!frustum_has_eye(self))
        bad_argument(L, "self", "frustum with an eye expected, got one whose sides do not meet in a point");
    size_t count = lua_rawlen(L, 2);
    if (count < 3 || count > MAX_PORTAL_POINTS)
        bad_argument(L, "polygon", "3 to %d points expected, got %I", MAX_PORTAL_POINTS, (lua_Integer)count);
    Vec3 points[MAX_PORTAL_POINTS];
    for (size_t i = 0; i < count; i++) {
        points[i] = check_listed_point(L, 2, i + 1, "polygon");
        if (!vec3_is_finite(points[i]))
            bad_argument(L, "polygon", "finite points expected, got NaN or infinity at item %d", (int)i + 1);
    }
    Frustum narrowed;
    PortalResult result = frustum_through(self, points, (int)count, &narrowed);
    if (result == PORTAL_NOT_FLAT || result == PORTAL_NOT_CONVEX)
        bad_argument(L, "polygon", "flat convex polygon expected, got one that is not %s",
                     result == PORTAL_NOT_FLAT ? "flat" : "convex");
    return result == PORTAL_SEEN ? push_frustum(L, 3, &narrowed)
                                 : push_failure(L, "nothing is seen through the portal");
}

// Counting the arguments is quicker than asking for a type.
INLINE const Mat4 *opt_model(lua_State *L, int index) {
    return LIKELY(lua_gettop(L) < index) || is_absent(L, index) ? NULL : check_affine(L, index, "model");
}

INLINE int push_overlap(lua_State *L, Overlap overlap) {
    lua_pushboolean(L, overlap != OUTSIDE);
    lua_pushboolean(L, overlap == WHOLLY_INSIDE);
    return 2;
}

static int view_contains_point(lua_State *L) {
    const Frustum *self = check_self(L);
    lua_pushboolean(L, intersect_sphere(self, check_vec3(L, 2, "point"), 0, NULL) == WHOLLY_INSIDE);
    return 1;
}

static int view_intersects_sphere(lua_State *L) {
    const Frustum *self = check_self(L);
    Vec3 center = check_vec3(L, 2, "center");
    double radius = check_radius(L, 3);
    return push_overlap(L, intersect_sphere(self, center, radius, opt_model(L, 4)));
}

static int view_intersects_box(lua_State *L) {
    const Frustum *self = check_self(L);
    int next = 2;
    Extent box = check_box(L, &next);
    const Mat4 *model = opt_model(L, next);
    return push_overlap(L, box_is_empty(box) ? OUTSIDE : intersect_box(self, box.min, box.max, model));
}

static int view_equal(lua_State *L) {
    const Frustum *a = test_object(L, 1, &FRUSTUM_TYPE), *b = test_object(L, 2, &FRUSTUM_TYPE);
    bool equal = a && b && a->count == b->count;
    for (int i = 0; equal && i < a->count; i++)
        equal = vec4_equal(a->planes[i], b->planes[i]);
    lua_pushboolean(L, equal);
    return 1;
}

static int view_tostring(lua_State *L) {
    const Frustum *self = check_self(L);
    return push_value_text(L, "frustum", (const double *)self->planes, 4 * self->count);
}

void open_frustum(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"set", view_set},
        {"copy", view_copy},
        {"plane", view_plane},
        {"planes", view_planes},
        {"corners", view_corners},
        {"transform", view_transform},
        {"through", view_through},
        {"union", view_union},
        {"clip_polygon", view_clip_polygon},
        {"contains_point", view_contains_point},
        {"intersects_sphere", view_intersects_sphere},
        {"intersects_box", view_intersects_box},
        {"cull", view_cull},
        {"__eq", view_equal},
        {"__tostring", view_tostring},
        {NULL, NULL},
    };
    register_type(L, &FRUSTUM_TYPE, methods);
    luaL_setfuncs(L, (const luaL_Reg[]){{"frustum", view_new}, {NULL, NULL}}, 0);
}
