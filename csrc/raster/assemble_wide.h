// Turns projected corners into records: culls triangles, and widens lines and points into pairs of them.
#pragma once

#include "raster/geometry.h"
#include "raster/triangle_wide.h"

typedef struct {
    GeometryScratch *scratch;
    Rect drawn;
    int samples;
    const Draw *draw;
    Placement placement;
    uint32_t id;
    uint32_t instance; // its slot; NO_SLOT until one of its triangles survives
    // All lanes or none, by the sign of a triangle's area.
    unsigned keeps_clockwise, keeps_anticlockwise;
} RecordAssembler;

// Writes out what is staged, leaving less than a vector unless `all` is set.
void WIDE(assembler_flush)(RecordAssembler *assembler, bool all);

void WIDE(assembler_add_instance)(RecordAssembler *assembler);

// Widens the first `edge_count` edges of each chosen lane into rectangles. `primitive` carries BACK_FACE
// already, and STROKE_CORNERS count from the slot `source`.
void WIDE(assemble_edges)(RecordAssembler *assembler, const WidePoint *p, int edge_count, float width,
                          wint primitive, uint32_t source, unsigned lanes);
void WIDE(assemble_points)(RecordAssembler *assembler, const WidePoint *center, wint primitive,
                           unsigned lanes);

// Stages the chosen lanes, which have an area, if they may cover a sample.
INLINE void assemble_triangles(RecordAssembler *assembler, const WidePoint p[3], wint primitive, wint source,
                               unsigned lanes) {
    wmask is_empty;
    triangle_box(p, assembler->samples, assembler->drawn, &is_empty);
    lanes &= ~mask_bits(is_empty);
    if (!lanes)
        return;
    if (assembler->instance == NO_SLOT)
        WIDE(assembler_add_instance)(assembler);
    GeometryScratch *scratch = assembler->scratch;
    int at = scratch->staged_count;
    UNROLL for (int k = 0; k < 3; k++) {
        wi_append(scratch->staged[4 * k] + at, p[k].x, lanes);
        wi_append(scratch->staged[4 * k + 1] + at, p[k].y, lanes);
        wi_append(scratch->staged[4 * k + 2] + at, (wint)p[k].z, lanes);
        wi_append(scratch->staged[4 * k + 3] + at, (wint)p[k].inverse_w, lanes);
    }
    wi_store(scratch->staged[RECORD_WORD(style)] + at, wi((int32_t)assembler->draw->style_index));
    wi_store(scratch->staged[RECORD_WORD(instance)] + at, wi((int32_t)assembler->instance));
    wi_append(scratch->staged[RECORD_WORD(source)] + at, source, lanes);
    scratch->staged_count = at + wi_append(scratch->staged[RECORD_WORD(primitive)] + at, primitive, lanes);
    if (scratch->staged_count >= STAGE_SIZE)
        WIDE(assembler_flush)(assembler, false);
}

INLINE unsigned facing_lanes(const RecordAssembler *assembler, wfloat area) {
    return (mask_bits(wf_lt(wf(0), area)) & assembler->keeps_clockwise) |
           (mask_bits(wf_lt(area, wf(0))) & assembler->keeps_anticlockwise);
}

INLINE wint with_facing(const RecordAssembler *assembler, wint primitive, wfloat area) {
    uint32_t flip = assembler->placement.front_is_clockwise ? 0 : BACK_FACE;
    return primitive | (wint)(((wuint)area & BACK_FACE) ^ flip);
}
