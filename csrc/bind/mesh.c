#include "bind/mesh.h"

#include <string.h>

const Type MESH_TYPE = {"mesh", sizeof(MeshObject), false};
const char *const PRIMITIVE_NAMES[] = {"points", "lines", "triangles", NULL};

void *find_mesh_cache(const Mesh *mesh, const void *key) {
    const MeshCache *cache = ((const MeshObject *)mesh)->caches;
    while (cache && cache->key != key)
        cache = cache->next;
    return cache ? cache->memory : NULL;
}

// Attributes are kept in the slots from 1 up, and caches in those below.
void place_in_mesh_cache(lua_State *L, int index, const void *key, Layout *layout) {
    index = lua_absindex(L, index);
    MeshObject *object = check_object(L, index, "mesh", &MESH_TYPE);
    if (!find_mesh_cache(&object->mesh, key)) {
        LAYOUT_ARRAY(layout, MeshCache, 1);
        size_t size = layout->size;
        new_scratch(L, layout);
        if (!find_mesh_cache(&object->mesh, key)) { // unless a finalizer has made it meanwhile
            int slot = 0;
            for (const MeshCache *other = object->caches; other; other = other->next)
                slot--;
            keep_value(L, index, slot);
            MeshCache *cache = (MeshCache *)(layout->base + size) - 1;
            *cache = (MeshCache){object->caches, key, memset(layout->base, 0, ALIGNMENT)};
            object->caches = cache;
        }
    }
    *layout = layout_at(find_mesh_cache(&object->mesh, key));
}
