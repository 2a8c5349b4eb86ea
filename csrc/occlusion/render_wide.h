// What the steps of drawing a slab share.
#pragma once

#include "occlusion/depth_wide.h"
#include "occlusion/render.h"

enum { CLOCKWISE = 1, COUNTERCLOCKWISE = 2 };

// A slab in the space of its model.
typedef struct {
    const Slab *slab;
    const Occluder *occluder;
    const Piece *piece;
    Mat4 to_screen;
    Plane planes[MAX_OCCLUDER_PLANES];
    int plane_count;
} PlacedSlab;

// Draws the triangles of some batches that are wound one of those ways. Returns all the ways that it met.
unsigned WIDE(draw_batches)(OccluderScratch *scratch, const PlacedSlab *placed, const uint32_t *batches,
                            size_t count, unsigned windings);

// Gives the pending depths, all within `pixels`, to the pixels wholly inside the outline. Fails, and only
// clears them, if it has too many edges.
bool WIDE(fill_outline)(OccluderScratch *scratch, Rect pixels);

// Edges are split to be about this short, so that few of them are near any one.
INLINE float longest_edge(const Occlusion *occlusion) {
    return (float)MAX(occlusion->width, occlusion->height) / 32;
}

INLINE void load_edges(const EdgeList *edges, size_t first, wfloat fields[EDGE_FIELDS]) {
    UNROLL for (int k = 0; k < EDGE_FIELDS; k++) {
        fields[k] = wf_load(edges->fields[k] + first);
    }
}

INLINE void append_edges(EdgeList *edges, const wfloat fields[EDGE_FIELDS], unsigned lanes) {
    size_t count = edges->count;
    UNROLL for (int k = 0; k < EDGE_FIELDS; k++) {
        wi_append(edges->fields[k] + MIN(count, MAX_OUTLINE_EDGES), (wint)fields[k], lanes);
    }
    edges->count = count + (size_t)__builtin_popcount(lanes);
}
