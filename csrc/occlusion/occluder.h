// A mesh baked for drawing as an occluder: its connected pieces, each cut into small batches of triangles
// that know their neighbors. Vertices at the same position are one, so seams and unshared vertices leave no
// crack.
#pragma once

#include "mesh/mesh.h"

#define BATCH_TRIANGLES 32

// While a piece is drawn, each 16 of its triangles have a word: a bit for each that is drawn clockwise, then
// one for each drawn counterclockwise. A link to a neighbor is the place of the bit that it has if it
// continues a clockwise triangle. Word 0 stays empty, so a link of 0 means none.
#define WORD_TRIANGLES 16
#define BATCH_WORDS (BATCH_TRIANGLES / WORD_TRIANGLES)

static inline uint32_t link_to_triangle(uint32_t triangle, bool is_flipped) {
    return (triangle / WORD_TRIANGLES + 1) * 32 + is_flipped * WORD_TRIANGLES + triangle % WORD_TRIANGLES;
}

typedef struct {
    uint32_t first, count; // of its triangles
    uint32_t first_batch;
    bool is_open;           // some edge has a triangle on only one side
    bool has_mixed_winding; // some edge lies between triangles that are wound differently
} Piece;

typedef struct {
    float *sides[6]; // min x, y, z, then max x, y, z
} BoxList;

typedef struct {
    const Mesh *mesh;
    bool is_baked;
    uint64_t shape_version, corners_version; // of the mesh, when it was baked
    uint32_t piece_count, border_count;
    Piece *pieces;
    BoxList piece_boxes, batch_boxes;
    // By triangle, in the order of the pieces:
    uint32_t *sources;    // in the mesh
    float *corners[3][3]; // x, y and z of each
    uint32_t *links[3];   // across the edge from each corner to the next
    uint32_t *twins;      // for each of the mesh's vertices, the first at its position
    uint32_t *border;     // those of them that are on an open edge
} Occluder;

static inline uint32_t piece_batch_count(const Piece *piece) {
    return (uint32_t)divide_up(piece->count, BATCH_TRIANGLES);
}

static inline bool occluder_is_stale(const Occluder *occluder) {
    return !occluder->is_baked || occluder->shape_version != occluder->mesh->shape_version;
}

void occluder_lay_out(Occluder *occluder, Layout *layout, const Mesh *mesh);

// Catches up with the mesh. While that only bends, the pieces and links stay. `scratch` has room for
// occluder_scratch_words.
void occluder_bake(Occluder *occluder, uint32_t *scratch);
size_t occluder_scratch_words(const Mesh *mesh);

// Copies the positions, and bounds the batches and pieces.
KERNEL(void, occluder_refit, Occluder *occluder);
