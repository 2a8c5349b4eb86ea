// A mesh as an occluder: its connected pieces, in which each triangle knows its neighbors. Vertices at the
// same position are one, so seams and unshared vertices leave no crack.
#pragma once

#include "mesh/mesh.h"

// A link names the triangle across an edge, counted within the piece, times two. A piece's triangle count
// stands for none.
#define LINK_IS_TWISTED 1 // both run along the edge the same way, so their windings disagree

typedef struct {
    uint32_t first_vertex, vertex_count, first_triangle, triangle_count;
    MeshBounds bounds;
    bool is_open, is_twisted;      // at some edge
    bool is_inside_out, is_convex; // if it is closed
} Piece;

typedef struct Shell {
    bool is_current; // it has been built since the mesh last changed
    bool is_linked;  // and since its indices last did
    uint32_t piece_count;
    Piece *pieces;
    uint32_t *twins, *places; // by the mesh's vertex: the first at its position, and where that is kept
    float *positions[3];      // by axis
    uint32_t *corners[3];     // counted within the piece
    uint32_t *links[3];       // for the edge from each corner to the next
} Shell;

void shell_lay_out(Shell *shell, Layout *layout, const Mesh *mesh);

// Leaves out triangles that are not finite or that repeat a position. While the same vertices coincide, as
// when a mesh bends, the links stay. `scratch` has room for shell_scratch_words.
void shell_build(Shell *shell, const Mesh *mesh, uint32_t *scratch);
size_t shell_scratch_words(const Mesh *mesh);
