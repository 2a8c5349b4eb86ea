// What can be asked of a set or a bvh: culls, overlaps, rays, order and sizes. A call that is refused leaves
// its `out` alone. Each asks a bvh to catch up only once no more Lua code can run.
#include "bind/box.h"
#include "bind/bulk.h"
#include "bind/cull.h"
#include "cull/depth.h"

#include <string.h>

// An answer that fits in this much is found on the C stack and copied. A longer one is counted, then found
// again.
#define SHORT_ANSWER 1024

typedef struct {
    const Bounds *bounds;
    Bvh *bvh; // or NULL
} Items;

static Items check_items(lua_State *L, int index, const char *name) {
    Bvh *bvh = test_object(L, index, &BVH_TYPE);
    const BoundsSet *set = bvh ? bvh->set : test_set(L, index);
    if (!set)
        bad_value(L, index, name, "spheres, boxes or bvh");
    return (Items){&set->bounds, bvh};
}

static QueryTree start_query(Items items) {
    if (!items.bvh)
        return (QueryTree){.levels = items.bounds};
    bvh_refit(items.bvh);
    return bvh_query_tree(items.bvh);
}

static void end_query(Items items, const QueryTree *tree) {
    if (items.bvh)
        bvh_note_work(items.bvh, tree->opened);
}

int items_bounds(lua_State *L) {
    Items self = check_items(L, 1, "self");
    check_out(L, 2, &VEC3_TYPE);
    check_out(L, 3, &VEC3_TYPE);
    Extent box = DISPATCH(bounds_extent)(self.bounds);
    return box_is_empty(box) ? push_failure(L, "there is nothing to bound") : push_corners(L, 2, box);
}

// Room to spare lets a new answer be the next call's `out`, where room for a whole set would swamp the
// collector.
static Array *push_answer(lua_State *L, int out, Items items, size_t count) {
    if (!is_absent(L, out))
        return push_out_array(L, out, NUMBER_U32, count);
    return new_array(L, NUMBER_U32, MIN(items.bounds->count, MAX(2 * count, SHORT_ANSWER)));
}

static size_t find_overlapping(Items items, Probe probe, uint32_t *found, size_t room) {
    if (!vec3_is_at_most(probe.box.min, probe.box.max) || isnan(probe.radius))
        return 0;
    QueryTree tree = start_query(items);
    size_t count = query_overlapping(&tree, probe, found, room);
    end_query(items, &tree);
    return count;
}

static int push_overlapping(lua_State *L, Items items, Probe probe, int out) {
    const Array *given = check_out_array(L, out, NUMBER_U32, 0);
    bool is_roomy = given && given->capacity >= items.bounds->count;
    uint32_t few[SHORT_ANSWER + MAX_LANES];
    size_t count = is_roomy ? items.bounds->count : find_overlapping(items, probe, few, SHORT_ANSWER);
    Array *answer = push_answer(L, out, items, count);
    if (!is_roomy && count <= SHORT_ANSWER)
        memcpy(answer->data, few, count * sizeof *few);
    else
        count = find_overlapping(items, probe, answer->data, answer->capacity);
    answer->length = MIN(count, answer->capacity);
    return 1;
}

int items_overlapping_sphere(lua_State *L) {
    Items self = check_items(L, 1, "self");
    Vec3 center = check_vec3(L, 2, "center");
    return push_overlapping(L, self, (Probe){{center, center}, check_radius(L, 3)}, 4);
}

int items_overlapping_box(lua_State *L) {
    Items self = check_items(L, 1, "self");
    int out = 2;
    Extent box = check_box(L, &out);
    return push_overlapping(L, self, (Probe){box, 0}, out);
}

static double opt_distance(lua_State *L, int index, const char *name, double fallback) {
    double value = is_absent(L, index) ? fallback : check_number(L, index, name);
    if (isnan(value))
        bad_value(L, index, name, "number");
    return value;
}

static RayQuery check_ray_query(lua_State *L) {
    Ray ray = check_ray(L, 2);
    double t_min = fmax(opt_distance(L, 4, "t_min", 0), 0);
    return (RayQuery){.ray = ray, .range = {t_min, opt_distance(L, 5, "t_max", INFINITY)}};
}

static size_t find_hits(Items items, const RayQuery *query) {
    QueryTree tree = start_query(items);
    size_t count = DISPATCH(query_ray)(&tree, query);
    end_query(items, &tree);
    return count;
}

int items_raycast(lua_State *L) {
    Items self = check_items(L, 1, "self");
    RayQuery query = check_ray_query(L);
    RayHit hit = {0};
    query.hits = &hit;
    query.room = 1;
    if (find_hits(self, &query) == 0) {
        lua_pushnil(L);
        return 1;
    }
    lua_pushinteger(L, hit.index);
    lua_pushnumber(L, hit.t);
    return 2;
}

int items_raycast_all(lua_State *L) {
    enum { OUT = 6, OUT_T };
    lua_settop(L, OUT_T);
    Items self = check_items(L, 1, "self");
    RayQuery query = check_ray_query(L);
    RayHit few[SHORT_ANSWER];
    query.wants_all = true;
    query.hits = few;
    query.room = SHORT_ANSWER;
    size_t count = find_hits(self, &query);
    Array *answer = check_out_array(L, OUT, NUMBER_U32, count),
          *times = check_out_array(L, OUT_T, NUMBER_F64, count);
    if (!answer) {
        answer = push_answer(L, OUT, self, count);
        lua_replace(L, OUT);
    }
    if (count > SHORT_ANSWER) {
        Layout layout = {0};
        LAYOUT_ARRAY(&layout, RayHit, count);
        take_work_block(L, &layout);
        query.hits = LAYOUT_ARRAY(&layout, RayHit, count);
        query.room = count;
        size_t again = find_hits(self, &query);
        count = MIN(count, again);
    }
    sort_ray_hits(query.hits, count);
    for (size_t i = 0; i < count; i++) {
        ((uint32_t *)answer->data)[i] = query.hits[i].index;
        if (times)
            ((double *)times->data)[i] = query.hits[i].t;
    }
    answer->length = count;
    if (times)
        times->length = count;
    lua_settop(L, times ? OUT_T : OUT);
    return times ? 2 : 1;
}

// Some of a set's items, or all of them if the argument is nil.
typedef struct {
    Bulk bulk; // its index is 0 for all
    uint32_t *copy;
} ItemList;

static ItemList check_item_list(lua_State *L, int index, const char *name, const Bounds *bounds) {
    return (ItemList){
        is_absent(L, index) ? (Bulk){.count = bounds->count} : check_bulk(L, index, name, NUMBER_U32), NULL};
}

// Makes room for a copy, unless the list can be read where it lies.
static void item_list_layout(ItemList *list, Layout *layout) {
    if (!list->bulk.index || !bulk_pointer(&list->bulk, NUMBER_U32))
        list->copy = LAYOUT_ARRAY(layout, uint32_t, list->bulk.count);
}

static const uint32_t *read_item_list(lua_State *L, const ItemList *list, const Bounds *bounds) {
    const Bulk *bulk = &list->bulk;
    const uint32_t *indices = list->copy ? list->copy : bulk->data;
    for (uint32_t i = 0; !bulk->index && i < bulk->count; i++)
        list->copy[i] = i + 1;
    if (bulk->index && list->copy)
        bulk_read(L, bulk, 0, bulk->count, NUMBER_U32, list->copy);
    if (bulk->index)
        check_index_range(L, bulk->name, indices, 0, bulk->count, bounds->count);
    return indices;
}

static int cull_candidates(lua_State *L, const Frustum *frustum, const Bounds *bounds) {
    enum { CANDIDATES = 3, OUT };
    lua_settop(L, OUT);
    ItemList list = check_item_list(L, CANDIDATES, "candidates", bounds);
    size_t count = list.bulk.count;
    Array *answer = prepare_out_array(L, OUT, NUMBER_U32, 0, MAX(count, bounds->count));
    bool is_roomy = answer->capacity >= count;
    Layout layout = {0};
    item_list_layout(&list, &layout);
    if (!is_roomy)
        LAYOUT_ARRAY(&layout, uint32_t, count);
    take_work_block(L, &layout);
    item_list_layout(&list, &layout);
    uint32_t *visible = is_roomy ? answer->data : LAYOUT_ARRAY(&layout, uint32_t, count);
    count = bounds_cull_candidates(bounds, frustum, read_item_list(L, &list, bounds), count, visible);
    if (!is_roomy)
        memcpy(check_out_array(L, OUT, NUMBER_U32, count)->data, visible, count * sizeof *visible);
    return give_out_array(L, OUT, answer, count);
}

static size_t cull(const Frustum *frustum, Items items, uint32_t *visible, size_t room) {
    if (!items.bvh)
        return bounds_cull(items.bounds, frustum, visible, room);
    bvh_refit(items.bvh);
    return DISPATCH(bvh_cull)(items.bvh, frustum, visible);
}

// (set, candidates, out) or (set, out). A new result has room for the whole set, to be the next call's `out`.
int view_cull(lua_State *L) {
    const Frustum *self = check_frustum(L, 1, "self");
    Items items = check_items(L, 2, "set");
    int out = lua_gettop(L) > 3 ? 4 : 3;
    if (!is_absent(L, 3) && (out == 4 || lua_type(L, 3) == LUA_TTABLE || lua_type(L, 3) == LUA_TSTRING))
        return cull_candidates(L, self, items.bounds);
    const Array *given = check_out_array(L, out, NUMBER_U32, 0);
    size_t count = items.bounds->count,
           room = given && given->capacity < count ? cull(self, items, NULL, 0) : count;
    Array *visible = push_out_array(L, out, NUMBER_U32, room);
    visible->length = cull(self, items, visible->data, room);
    return 1;
}

int camera_sort(lua_State *L) {
    enum { INDICES = 3, OUT };
    lua_settop(L, OUT);
    SeenItems seen = {.camera = check_projection(L, 1, "self")};
    seen.bounds = check_items(L, 2, "set").bounds;
    ItemList list = check_item_list(L, INDICES, "indices", seen.bounds);
    seen.count = list.bulk.count;
    Array *answer = prepare_out_array(L, OUT, NUMBER_U32, 0, seen.count);
    DepthSort sort;
    Layout layout = {0};
    item_list_layout(&list, &layout);
    depth_sort_layout(&sort, &layout, seen.count);
    take_work_block(L, &layout);
    item_list_layout(&list, &layout);
    depth_sort_layout(&sort, &layout, seen.count);
    seen.indices = list.bulk.index ? read_item_list(L, &list, seen.bounds) : list.copy;
    if (!list.bulk.index)
        seen.count = DISPATCH(bounds_list_in_use)(seen.bounds, list.copy);
    check_out_array(L, OUT, NUMBER_U32, seen.count);
    depth_sort(&sort, &seen, answer->data);
    return give_out_array(L, OUT, answer, seen.count);
}

int camera_screen_sizes(lua_State *L) {
    enum { INDICES = 3, HEIGHT, OUT };
    lua_settop(L, OUT);
    SeenItems seen = {.camera = check_projection(L, 1, "self")};
    seen.bounds = check_items(L, 2, "set").bounds;
    ItemList list = check_item_list(L, INDICES, "indices", seen.bounds);
    double height = check_positive(L, HEIGHT, "height");
    seen.count = list.bulk.count;
    Array *answer = prepare_out_array(L, OUT, NUMBER_F32, seen.count, seen.count);
    Layout layout = {0};
    item_list_layout(&list, &layout);
    take_work_block(L, &layout);
    item_list_layout(&list, &layout);
    seen.indices = read_item_list(L, &list, seen.bounds);
    screen_sizes(&seen, height, answer->data);
    return give_out_array(L, OUT, answer, seen.count);
}
