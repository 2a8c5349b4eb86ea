// Casts rays at a mesh of triangles, through a bvh of their boxes.
#pragma once

#include "cull/bvh.h"
#include "math/ray.h"
#include "mesh/mesh.h"

typedef struct {
    const Mesh *mesh;
    BoundsSet boxes;
    Bvh bvh;
    // Until the rays have cost as much as building the tree would, they go through the mesh's clusters.
    bool has_tree, has_moved;
    size_t tests;
} MeshPicker;

typedef struct {
    uint32_t triangle; // counted from 1, or 0 for a miss
    double t;
    Vec3 weights;
} MeshHit;

// The mesh has from 1 to MAX_BOUNDS_COUNT triangles. The picker must not move afterwards.
void picker_lay_out(MeshPicker *picker, Layout *layout, const Mesh *mesh);

// Must follow each change of the mesh's positions or corners.
void picker_note_change(MeshPicker *picker, bool of_corners);

// A triangle that is not finite gets a point for a box, so that it swells few nodes.
KERNEL(void, mesh_triangle_boxes, const Mesh *mesh, Bounds *boxes);

// The nearest hit within `range`; of equals, the lowest triangle.
MeshHit picker_raycast(MeshPicker *picker, Ray ray, RaySpan range);
