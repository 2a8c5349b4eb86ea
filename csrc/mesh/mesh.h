// Meshes: vertex attributes and indices, with the bounds that let whole runs of primitives be skipped.
#pragma once

#include "base/cpu.h"
#include "base/layout.h"
#include "math/extent.h"
#include "math/mat4.h"

#define MAX_MESH_COUNT (1u << 28) // of vertices, and of primitives
#define CLUSTER_SIZE 256          // consecutive primitives that share bounds

// The value is the number of corners.
typedef enum { PRIMITIVE_POINTS = 1, PRIMITIVE_LINES, PRIMITIVE_TRIANGLES } Primitive;

// Around the positions that hold no NaN. If there are none, min is above max.
typedef struct {
    float min[3], max[3];
} MeshBounds;

typedef struct {
    Primitive primitive;
    uint32_t vertex_count, primitive_count;
    // Packed, with 3, 3, 2 and 4 floats a vertex. All but the positions may be NULL.
    float *positions, *normals, *uvs, *colors;
    // corners[k][i] is the vertex, counted from 0, at corner k of primitive i. There is an array for each
    // corner of the primitive, even if the mesh came without indices, and MAX_LANES zeros follow its end.
    uint32_t *corners[3];
    MeshBounds bounds;    // of the vertices in use
    MeshBounds *clusters; // one for each CLUSTER_SIZE primitives
    struct Shell *shell;  // its form as an occluder; NULL until it has been one
} Mesh;

static inline Vec3 mesh_position(const Mesh *mesh, uint32_t vertex) {
    const float *position = mesh->positions + 3 * (size_t)vertex;
    return (Vec3){position[0], position[1], position[2]};
}

static inline uint32_t mesh_cluster_count(const Mesh *mesh) {
    return (uint32_t)divide_up(mesh->primitive_count, CLUSTER_SIZE);
}

// Takes the positions, corners and clusters from `layout`. The primitive and the counts are already set.
void mesh_lay_out(Mesh *mesh, Layout *layout);

// The place of the first index that is not one of `vertex_count` counting from `base`, or `count` if none.
KERNEL(size_t, mesh_find_bad_index, const uint32_t *indices, size_t count, uint32_t base,
       uint32_t vertex_count);

// From good indices, primitive by primitive; or from NULL, which takes the vertices in order.
void mesh_set_corners(Mesh *mesh, const uint32_t *indices, uint32_t base);

// Must follow any change to the positions or the corners.
void mesh_refresh_bounds(Mesh *mesh);
KERNEL(MeshBounds, mesh_cluster_bounds, const Mesh *mesh, size_t cluster);

static inline Extent extent_of(const MeshBounds *bounds) {
    return (Extent){{bounds->min[0], bounds->min[1], bounds->min[2]},
                    {bounds->max[0], bounds->max[1], bounds->max[2]}};
}

// Grows `extent` just enough to hold the vertices in use, as an affine matrix places them.
void mesh_extend(const Mesh *mesh, const Mat4 *model, Extent *extent);

// The greatest distance from `center` to a vertex in use.
double mesh_radius(const Mesh *mesh, Vec3 center);

// Finds the first vertex at the position of each. `table` has room for mesh_twin_table_words.
void mesh_find_twins(const Mesh *mesh, uint32_t *twins, uint32_t *table);
size_t mesh_twin_table_words(const Mesh *mesh);

// Gives each vertex the mean normal of the triangles that meet at its position, weighted by their angles
// there. `scratch` has room for mesh_smoothing_words.
void mesh_smooth_normals(Mesh *mesh, uint32_t *scratch);
size_t mesh_smoothing_words(const Mesh *mesh);
