// Draws occluders. A piece that is deep is drawn in slabs of depth, so that its near parts hide its far
// parts. Slabs go from near to far, and skip each batch that the buffer already hides. That makes the buffer
// depend on their order, so the strips that threads take depend only on the pass.
#pragma once

#include "occlusion/occluder.h"
#include "occlusion/occlusion.h"
#include "raster/draw.h"

#define MAX_SLABS (1 << 15)         // that are sorted together
#define MAX_OUTLINE_EDGES (1 << 17) // a slab with more is drawn in halves
#define MAX_OCCLUDER_PLANES (1 + 2 * MAX_CLIP_PLANES)

// A draw that surely hides what is behind its triangles.
typedef struct {
    Occluder *occluder;
    Mat4 model;
    const float *instances; // column-major matrices that act before `model`; NULL for just one instance
    uint32_t instance_count;
    Cull cull;
    const Plane *planes;
    int plane_count;
} OccluderDraw;

// The part of one piece of one instance that lies between two depths.
typedef struct {
    const OccluderDraw *draw;
    uint32_t instance, piece;
    Rect pixels;
    float near, far;
    float overlap;       // with the slabs before and after it
    float sort_depth;    // it is sorted by this depth, and skipped if all of its pixels are nearer
    float farthest;      // of the piece
    bool is_tried_whole; // it is all of a small piece, which is cut up only if it turns out to overlap itself
    bool is_cut;         // the near plane may show the inside of the piece
} Slab;

// Edges in pixels, from the upper end to the lower. To cross one to the right adds its sign to the winding
// number.
enum { EDGE_X0, EDGE_Y0, EDGE_X1, EDGE_Y1, EDGE_SIGN, EDGE_FIELDS };
typedef struct {
    float *fields[EDGE_FIELDS];
    size_t count; // those beyond MAX_OUTLINE_EDGES are only counted
} EdgeList;

#define WINDING_BITS 4

// One thread's memory.
typedef struct {
    Occlusion *occlusion;
    Rect strip;
    bool has_overdraw; // an outline has wound around some pixel twice
    Slab *slabs, *sorted_slabs;
    size_t slab_count;
    uint32_t *batches; // of the slab being drawn
    uint32_t *drawn;   // words, as occluder.h says. All are 0 between slabs
    EdgeList edges, split;
    uint32_t *list;          // of edges, with room for twice as many
    float *slopes;           // by sorted edge
    uint32_t *is_silhouette; // by sorted edge
    uint32_t *band;          // for each tile of a row, WINDING_BITS + 1 vectors. All are 0 between rows
} OccluderScratch;

typedef struct {
    Occlusion *occlusion;
    const Projection *camera;
    Plane planes[1 + MAX_CLIP_PLANES]; // besides the ends of the depth range
    int plane_count;
    const OccluderDraw *draws;
    size_t draw_count;
    Vec2 slab_depth; // one that starts at depth z is x * z + y deep
    // From occluders_lay_out:
    size_t word_count;
    int strip_count, worker_count;
    OccluderScratch *workers;
    uint32_t *bake_scratch;
} OccluderPass;

void occluders_lay_out(OccluderPass *pass, Layout *layout, int threads);

// Replaces what the occlusion held.
void occluders_render(OccluderPass *pass);
KERNEL(void, render_occluder_strip, const OccluderPass *pass, OccluderScratch *scratch);
