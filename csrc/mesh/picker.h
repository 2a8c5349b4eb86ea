// Casts rays at a mesh of triangles. Floats only rule triangles out: every hit is decided by ray_triangle, in
// doubles, so the answers do not depend on the tree, the instruction set or the threads.
#pragma once

#include "math/ray.h"
#include "mesh/mesh.h"

#include <stdatomic.h>

#define MAX_PICKER_TRIANGLES (1 << 27)

// A bounding volume hierarchy, laid out as mesh/picker_wide.h says.
typedef struct {
    void *nodes;
    float *leaves;
    atomic_uint node_count;
    double built_area, area; // summed over all boxes, when it was built and now
} TriangleTree;

typedef struct {
    const Mesh *mesh;
    uint64_t shape_version, corners_version; // of the mesh, as the tree has it
    bool has_tree;
    // Until rays have cost as much as a build, they go through the mesh's clusters, or a tree grown loose.
    size_t wasted_tests;
    TriangleTree tree;
} MeshPicker;

typedef struct {
    uint32_t triangle; // counted from 1, or 0 for a miss
    double t;          // infinite for a miss
} MeshHit;

// The mesh has from 1 to MAX_PICKER_TRIANGLES triangles.
void picker_lay_out(MeshPicker *picker, Layout *layout, const Mesh *mesh);

// The nearest hit from `t_min` on; of equals, the lowest triangle. `weights` are those of its corners.
MeshHit picker_cast(MeshPicker *picker, Ray ray, double t_min, Vec3 *weights);

// The same from t = 0, for rays of six packed floats or doubles. One that is not finite, or has no direction,
// misses.
void picker_cast_many(MeshPicker *picker, const void *rays, bool are_doubles, size_t count, float *t,
                      uint32_t *triangles);

// Makes a triangle, counted from 1, the `nearest` if it is.
static inline void keep_nearer_hit(MeshHit *nearest, uint32_t triangle, double t, double t_min) {
    if (t >= t_min && (t < nearest->t || (t == nearest->t && triangle < nearest->triangle)))
        *nearest = (MeshHit){triangle, t};
}

KERNEL(void, triangle_tree_build, TriangleTree *tree, const Mesh *mesh);
KERNEL(void, triangle_tree_refit, TriangleTree *tree, const Mesh *mesh);
KERNEL(void, triangle_tree_cast, const TriangleTree *tree, const Ray *rays, size_t count, double t_min,
       MeshHit *hits);

// The words that a tree takes for each triangle, in its leaves and at most in its nodes.
#define TREE_WORDS 10
