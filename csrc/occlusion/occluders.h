// Draws occluders: sorts their pieces from near to far, and gives each thread a strip of the picture. Depth
// only ever rises to a maximum, so neither the order nor the strips show in the result.
#pragma once

#include "occlusion/occlusion.h"

#define STRIP_UNIT (MAX_LANES * BLOCK_SIZE) // pixels; threads never share a vector of blocks

// One piece of one instance.
typedef struct {
    const Draw *draw;
    uint32_t instance, piece;
    Footprint footprint;
} Occluder;

static inline const Piece *piece_of(const Occluder *occluder) {
    return &occluder->draw->style->mesh->shell->pieces[occluder->piece];
}

// Directed edges, in pixels, from the upper end to the lower. Crossing one to the right adds its sign to the
// winding number.
enum { EDGE_X0, EDGE_Y0, EDGE_X1, EDGE_Y1, EDGE_SIGN, EDGE_FIELDS };
typedef struct {
    float *fields[EDGE_FIELDS];
    uint32_t count, capacity;
} Edges;

typedef struct {
    int32_t x, y; // in the view's subpixels
    float z;
    int32_t outside; // a bit for each plane that does not keep it
} ShellPoint;

// An edge in one row of pixels.
typedef struct {
    uint32_t edge, next; // the next that starts in the same column
    int32_t last_column, crossing;
} Touch;

// Blocks that a piece covers in part wait here, since their memory is fetched faster together.
#define PARTIAL_BLOCKS 64
typedef struct {
    uint32_t blocks[PARTIAL_BLOCKS + MAX_LANES], pixels[PARTIAL_BLOCKS + MAX_LANES];
    float depths[PARTIAL_BLOCKS + MAX_LANES];
    int count;
} PartialBlocks;

// One thread's memory.
typedef struct {
    Occlusion *occlusion;
    Rect strip;
    // By block, of the triangles being drawn; 1 between pieces. It holds the strip, and a vector to its left.
    float *farthest;
    size_t farthest_stride;
    // By a piece's vertices and triangles.
    ShellPoint *points;
    int32_t *states;
    uint32_t *large_members, *clipped_members;
    Edges outline, band;
    Touch *touches;
    uint32_t *first_touches; // by column
    uint32_t *masks;         // by row of blocks in a band, and block; 0 between bands
    PartialBlocks partial;
} Painter;

#define BAND_ROWS MAX_LANES // of pixels, whose outline is filled together

typedef struct {
    Occlusion *occlusion;
    View view;
    const Draw *draws;
    size_t draw_count;
    size_t capacity; // of a batch
    Occluder *occluders, *sorted;
    Painter *painters;
    int painter_count;
    float *farthest; // for all strips
    uint32_t *shell_scratch;
} OccluderPass;

// Whether a draw surely hides what is behind its triangles.
static inline bool draw_occludes(const Draw *draw) {
    const Style *style = draw->style;
    return style->mesh->primitive == PRIMITIVE_TRIANGLES && !draw->wireframe && style->blend == BLEND_NONE &&
           style->depth_write && !style->is_biased && !style->discards && !style->shader->moves_vertices;
}

// Takes the memory from `layout`, for a pass whose first four fields are set.
void occluders_lay_out(OccluderPass *pass, Layout *layout, int threads);

// Replaces what the occlusion held. The mesh of each draw that occludes has a shell, though perhaps a stale
// one.
void occluders_draw(OccluderPass *pass);

// Sets the footprints, which are empty for the pieces that cannot hide anything.
KERNEL(void, measure_occluders, const Occlusion *occlusion, Occluder *occluders, size_t count);

KERNEL(void, paint_occluders, Painter *painter, const Occluder *occluders, size_t count);
