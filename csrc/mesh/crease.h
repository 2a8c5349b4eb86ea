// Sharp edges in smooth normals.
#pragma once

#include "mesh/mesh.h"

typedef struct {
    // The mesh after splitting. Its first vertices are the old ones.
    uint32_t vertex_count;
    uint32_t *indices; // from 0
    uint32_t *origins; // by vertex: the old one that it copies
    uint32_t *groups;  // by vertex, as mesh_smooth_normals takes them

    uint32_t *twins, *leaders, *table;
    Vec3 *normals;
} Creases;

// For a mesh of triangles.
void creases_lay_out(Creases *creases, Layout *layout, const Mesh *mesh);

// `angle` is the most that an edge may bend and still be smooth, in radians.
void creases_find(Creases *creases, const Mesh *mesh, double angle);
