#include "mesh/mesh.h"

#include "base/parallel.h"
#include "math/box.h"
#include "math/transform.h"

#include <math.h>
#include <string.h>

#define CLUSTERS_PER_TASK 256

void mesh_lay_out(Mesh *mesh, Layout *layout) {
    mesh->positions = mesh->attributes.list[POSITIONS].values =
        LAYOUT_ARRAY(layout, float, 3 * (size_t)mesh->vertex_count);
    for (int k = 0; k < (int)mesh->primitive; k++)
        mesh->corners[k] = LAYOUT_ARRAY(layout, uint32_t, mesh->primitive_count + MAX_LANES);
    mesh->clusters = LAYOUT_ARRAY(layout, MeshBounds, mesh_cluster_count(mesh));
}

void mesh_set_corners(Mesh *mesh, const uint32_t *indices, uint32_t base) {
    uint32_t count = mesh->primitive_count, stride = mesh->primitive;
    for (uint32_t k = 0; k < stride; k++) {
        uint32_t *corners = mesh->corners[k];
        for (uint32_t i = 0; indices && i < count; i++)
            corners[i] = indices[i * stride + k] - base;
        for (uint32_t i = 0; !indices && i < count; i++)
            corners[i] = i * stride + k;
        memset(corners + count, 0, MAX_LANES * sizeof(uint32_t));
    }
}

static void bound_clusters(void *context, size_t task, int worker) {
    (void)worker;
    Mesh *mesh = context;
    size_t first = task * CLUSTERS_PER_TASK, end = MIN(first + CLUSTERS_PER_TASK, mesh_cluster_count(mesh));
    for (size_t cluster = first; cluster < end; cluster++)
        mesh->clusters[cluster] = DISPATCH(mesh_cluster_bounds)(mesh, cluster);
}

void mesh_refresh_bounds(Mesh *mesh) {
    size_t count = mesh_cluster_count(mesh), tasks = divide_up(count, CLUSTERS_PER_TASK);
    parallel_for(tasks, tasks > 2 ? parallel_threads() : 1, bound_clusters, mesh);
    MeshBounds all = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (size_t cluster = 0; cluster < count; cluster++) {
        for (int k = 0; k < 3; k++) {
            all.min[k] = MIN(all.min[k], mesh->clusters[cluster].min[k]);
            all.max[k] = MAX(all.max[k], mesh->clusters[cluster].max[k]);
        }
    }
    mesh->bounds = all;
}

static bool may_stick_out(const MeshBounds *bounds, const Mat4 *model, const Extent *extent) {
    Extent box = extent_of(bounds);
    transform_box(model, &box.min, &box.max);
    return !box_contains(*extent, box);
}

static bool keeps_axes(const Mat4 *model) {
    for (int row = 0; row < 3; row++) {
        if ((model->m[row][0] != 0) + (model->m[row][1] != 0) + (model->m[row][2] != 0) > 1)
            return false;
    }
    return true;
}

void mesh_extend(const Mesh *mesh, const Mat4 *model, Extent *extent) {
    Extent box = extent_of(&mesh->bounds);
    if (keeps_axes(model) && vec3_is_finite(box.min) && vec3_is_finite(box.max)) {
        extent_add(extent, mat4_transform_point(model, box.min));
        extent_add(extent, mat4_transform_point(model, box.max));
        return;
    }
    if (!may_stick_out(&mesh->bounds, model, extent))
        return;
    for (size_t first = 0; first < mesh->primitive_count; first += CLUSTER_SIZE) {
        if (!may_stick_out(&mesh->clusters[first / CLUSTER_SIZE], model, extent))
            continue;
        for (int k = 0; k < (int)mesh->primitive; k++) {
            for (size_t i = first; i < MIN(first + CLUSTER_SIZE, mesh->primitive_count); i++)
                extent_add(extent, mat4_transform_point(model, mesh_position(mesh, mesh->corners[k][i])));
        }
    }
}

double mesh_radius(const Mesh *mesh, Vec3 center) {
    double farthest = 0;
    for (int k = 0; k < (int)mesh->primitive; k++) {
        for (size_t i = 0; i < mesh->primitive_count; i++) {
            Vec3 offset = vec3_sub(mesh_position(mesh, mesh->corners[k][i]), center);
            farthest = MAX(vec3_dot(offset, offset), farthest);
        }
    }
    return sqrt(farthest);
}
