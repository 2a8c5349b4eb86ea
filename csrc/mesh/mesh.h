// Meshes: vertex attributes and indices, with the bounds that let whole runs of primitives be skipped.
#pragma once

#include "base/cpu.h"
#include "base/layout.h"
#include "math/extent.h"
#include "math/mat4.h"
#include "mesh/attribute.h"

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
    float *positions; // the first attribute's values
    // corners[k][i] is the vertex, counted from 0, at corner k of primitive i. There is an array for each
    // corner of the primitive, even if the mesh came without indices, and MAX_LANES zeros follow its end.
    uint32_t *corners[3];
    MeshBounds bounds;    // of the vertices in use
    MeshBounds *clusters; // one for each CLUSTER_SIZE primitives
    // Each update counts up `version`. The others are its value at the last change of the corners, and of
    // either them or the positions.
    uint64_t version, corners_version, shape_version;
    Attributes attributes;
} Mesh;

static inline Vec3 mesh_position(const Mesh *mesh, uint32_t vertex) {
    const float *position = mesh->positions + 3 * (size_t)vertex;
    return (Vec3){position[0], position[1], position[2]};
}

static inline bool mesh_has(const Mesh *mesh, int built_in) {
    return mesh->attributes.list[built_in].values != NULL;
}

static inline uint32_t mesh_cluster_count(const Mesh *mesh) {
    return (uint32_t)divide_up(mesh->primitive_count, CLUSTER_SIZE);
}

// Takes the positions, corners and clusters from `layout`. The primitive and the counts are already set.
void mesh_lay_out(Mesh *mesh, Layout *layout);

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

#define GOLDEN_HASH_FACTOR 0x9E3779B97F4A7C15u // 2^64 over the golden ratio

// Finds the first vertex at the position of each. `table` has room for mesh_twin_table_words.
void mesh_find_twins(const Mesh *mesh, uint32_t *twins, uint32_t *table);
size_t mesh_twin_table_words(const Mesh *mesh);

// Gives each vertex the mean normal of the triangles that meet in its group, weighted by their angles
// there. `groups` gives each vertex one that stands for its group, as twins do.
void mesh_smooth_normals(Mesh *mesh, const uint32_t *groups);
