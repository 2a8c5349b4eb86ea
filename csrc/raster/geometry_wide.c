#include "raster/assemble_wide.h"
#include "raster/corners_wide.h"

#define GROUP_VECTORS (GROUP_SIZE / LANES)

// A vector of primitives on the screen.
typedef struct {
    WidePoint points[3];
    wmask fits[3]; // the lanes whose points mean something
} Projected;

typedef struct {
    RecordAssembler assembler;
    ProgramScratch *programs; // its `corners` hold the positions of the group at hand
    wfloat rows[4][4];        // the placement's, in every lane
    uint32_t planes;          // those that may cut the cluster at hand
    uint32_t first;           // the group's first primitive
    Projected projected[GROUP_VECTORS];
} Geometry;

INLINE void load_position(const Corners *corners, int corner, int at, wfloat position[3]) {
    UNROLL for (int k = 0; k < 3; k++) {
        position[k] = wf_load(corners->rows[SLOT_POSITION + k][corner].values + at);
    }
}

INLINE wfloat apply_row(const wfloat row[4], const wfloat position[3]) {
    return row[0] * position[0] + row[1] * position[1] + row[2] * position[2] + row[3];
}

INLINE wmask project(const Geometry *geometry, const wfloat position[3], WidePoint *point) {
    wfloat clip[4];
    UNROLL for (int k = 0; k < 4; k++) {
        clip[k] = apply_row(geometry->rows[k], position);
    }
    return snap_point(clip, point);
}

// Drops the lanes that one of the chosen planes surely rejects. Returns those that they all surely keep.
INLINE unsigned classify(const Corners *positions, int at, int corners, const Plane *planes, uint32_t chosen,
                         unsigned *lanes) {
    unsigned kept = ALL_LANES;
    for (uint32_t left = chosen; left && *lanes; left &= left - 1) {
        Plane plane = planes[__builtin_ctz(left)];
        unsigned rejected = ALL_LANES;
        for (int k = 0; k < corners; k++) {
            wfloat p[3];
            load_position(positions, k, at, p);
            wfloat x = (float)plane.x * p[0], y = (float)plane.y * p[1], z = (float)plane.z * p[2];
            wfloat w = wf((float)plane.w), distance = x + y + z + w;
            wfloat error = (wf_abs(x) + wf_abs(y) + wf_abs(z) + wf_abs(w)) * 0x1p-21f;
            kept &= mask_bits(wf_le(error, distance));
            rejected &= mask_bits(wf_lt(distance, -error));
        }
        *lanes &= ~rejected;
    }
    return kept;
}

static void set_source(const RecordAssembler *assembler, uint32_t slot, const ClippedCorner *a,
                       const ClippedCorner *b, const ClippedCorner *c) {
    const Placement *placement = &assembler->placement;
    const ClippedCorner *corners[3] = {a, b, c};
    ClippedSource *source = (ClippedSource *)&assembler->scratch->binner.arena->slots[slot];
    for (int k = 0; k < 3; k++) {
        Vec3 position = mat4_transform_point(&placement->model, corners[k]->position);
        for (int axis = 0; axis < 3; axis++)
            source->positions[k][axis] =
                (float)(vec3_at(position, axis) - vec3_at(placement->view->origin, axis));
        memcpy(source->shares[k], corners[k]->weights + 1, sizeof source->shares[k]);
    }
}

#define SOURCE_SLOTS SLOTS_FOR(sizeof(ClippedSource))
_Static_assert(sizeof(ClippedSource) <= (STROKE_CORNERS(1, 0) - STROKE_CORNERS(0, 1)) * sizeof(ArenaSlot),
               "the sources of a line's halves do not overlap");

static void clip_line(RecordAssembler *assembler, const SourceCorner source[3], int from, int to,
                      wint primitive) {
    ClippedCorner ends[MAX_CLIPPED_CORNERS];
    if (clip_primitive(&assembler->placement, source, (const int[]){from, to}, 2, ends) < 2)
        return;
    Binner *binner = &assembler->scratch->binner;
    uint32_t slot = binner_take(binner, STROKE_CORNERS(1, 0) - STROKE_CORNERS(0, 1) + SOURCE_SLOTS);
    if (slot == NO_SLOT)
        return;
    slot -= STROKE_CORNERS(0, 1);
    set_source(assembler, slot + STROKE_CORNERS(0, 1), &ends[0], &ends[0], &ends[1]);
    set_source(assembler, slot + STROKE_CORNERS(1, 0), &ends[1], &ends[1], &ends[0]);
    WidePoint p[2] = {spread_point(ends[0].screen), spread_point(ends[1].screen)};
    WIDE(assemble_edges)(assembler, p, 1, assembler->draw->line_width, primitive, slot, 1);
}

static void clip_triangle(RecordAssembler *assembler, const SourceCorner source[3], wint primitive) {
    ClippedCorner polygon[MAX_CLIPPED_CORNERS];
    int count = clip_primitive(&assembler->placement, source, (const int[]){0, 1, 2}, 3, polygon);
    int64_t area = clipped_area(polygon, count);
    if (!facing_lanes(assembler, wf((float)area)))
        return;
    primitive = with_facing(assembler, primitive, wf((float)area));
    if (assembler->draw->wireframe) {
        for (int k = 0; k < 3; k++)
            clip_line(assembler, source, k, (k + 1) % 3, primitive);
        return;
    }
    Binner *binner = &assembler->scratch->binner;
    int apex = clipped_fan_apex(polygon, count, area);
    for (int step = 1; step < count - 1; step++) {
        const ClippedCorner *b = &polygon[(apex + step) % count], *c = &polygon[(apex + step + 1) % count];
        WidePoint p[3] = {spread_point(polygon[apex].screen), spread_point(b->screen),
                          spread_point(c->screen)};
        uint32_t slot = triangle_area(p)[0] * (float)area > 0 ? binner_take(binner, SOURCE_SLOTS) : NO_SLOT;
        if (slot != NO_SLOT) {
            set_source(assembler, slot, &polygon[apex], b, c);
            assemble_triangles(assembler, p, primitive, wi((int32_t)slot), 1);
        }
    }
}

static void clip_lane(Geometry *geometry, int corners, int at, int lane) {
    RecordAssembler *assembler = &geometry->assembler;
    const Projected *in = &geometry->projected[at / LANES];
    SourceCorner source[3];
    for (int k = 0; k < corners; k++) {
        wfloat p[3];
        load_position(&geometry->programs->corners, k, at, p);
        const WidePoint *point = &in->points[k];
        source[k] = (SourceCorner){{p[0][lane], p[1][lane], p[2][lane]},
                                   mask_bits(in->fits[k]) >> lane & 1,
                                   {point->x[lane], point->y[lane], point->z[lane], point->inverse_w[lane]}};
    }
    wint primitive = wi((int32_t)geometry->first + at + lane);
    ClippedCorner clipped[MAX_CLIPPED_CORNERS];
    if (corners == PRIMITIVE_TRIANGLES) {
        clip_triangle(assembler, source, primitive);
    } else if (corners == PRIMITIVE_LINES) {
        clip_line(assembler, source, 0, 1, primitive);
    } else if (clip_primitive(&assembler->placement, source, (const int[]){0}, 1, clipped)) {
        WidePoint center = spread_point(clipped->screen);
        WIDE(assemble_points)(assembler, &center, primitive, 1);
    }
}

INLINE void assemble_solid(RecordAssembler *assembler, const WidePoint p[3], wint primitive, unsigned lanes) {
    wfloat area = triangle_area(p);
    assemble_triangles(assembler, p, with_facing(assembler, primitive, area), wi(OWN_CORNERS),
                       lanes & facing_lanes(assembler, area));
}

static void assemble_wireframe(RecordAssembler *assembler, const WidePoint p[3], wint primitive,
                               unsigned lanes) {
    wfloat area = triangle_area(p);
    unsigned edge_on = assembler->draw->cull == CULL_NONE ? ALL_LANES : 0;
    lanes &= facing_lanes(assembler, area) | edge_on;
    primitive = with_facing(assembler, primitive, area);
    WIDE(assemble_edges)(assembler, p, 3, assembler->draw->line_width, primitive, 0, lanes);
}

// Takes the lanes in order: runs of whole primitives together, and those that need clipping one by one.
INLINE void assemble_vector(Geometry *geometry, int corners, int at, unsigned lanes) {
    RecordAssembler *assembler = &geometry->assembler;
    const Projected *in = &geometry->projected[at / LANES];
    wint primitive = wi_lanes() + ((int32_t)geometry->first + at);
    const Corners *positions = &geometry->programs->corners;
    unsigned whole = classify(positions, at, corners, assembler->placement.planes, geometry->planes, &lanes) &
                     mask_bits(in->fits[0] & in->fits[corners / 2] & in->fits[corners - 1]);
    if (lanes & ~whole) // in a narrow view, most of these are out of sight
        classify(positions, at, corners, assembler->placement.sides, 0xF, &lanes);
    while (lanes) {
        unsigned cut = lanes & ~whole, next_cut = cut & -cut, run = lanes & (next_cut - 1);
        if (run && corners == PRIMITIVE_POINTS)
            WIDE(assemble_points)(assembler, in->points, primitive, run);
        else if (run && corners == PRIMITIVE_LINES)
            WIDE(assemble_edges)(assembler, in->points, 1, assembler->draw->line_width, primitive, 0, run);
        else if (run && assembler->draw->wireframe)
            assemble_wireframe(assembler, in->points, primitive, run);
        else if (run)
            assemble_solid(assembler, in->points, primitive, run);
        if (next_cut)
            clip_lane(geometry, corners, at, __builtin_ctz(next_cut));
        lanes &= ~(run | next_cut);
    }
}

// Leaves the positions of a group in `corners`, where the shader's vertex function puts them.
static void fetch_positions(ProgramScratch *programs, const Style *style, uint32_t first, int count) {
    const Mesh *mesh = style->mesh;
    const Program *program = style->shader->position;
    if (!program) {
        for (int k = 0; k < (int)mesh->primitive; k++)
            fetch_attribute(mesh->positions, 3, mesh->corners[k] + first, count, SLOT_POSITION, k,
                            &programs->corners);
        return;
    }
    uint32_t primitives[GROUP_SIZE];
    for (int k = 0; k < count; k++)
        primitives[k] = first + (uint32_t)k;
    WIDE(corners_fetch)(style, primitives, count, program->reads | POSITION_SLOTS, &programs->corners);
    WIDE(corners_run)
    (program, style->bindings, &programs->corners, count, programs->rows, &programs->corners);
}

// Each step is a loop of its own: in short loops, the processor overlaps many vectors.
static void run_group(Geometry *geometry, const Style *style, uint32_t first, int count) {
    const int corners = (int)style->mesh->primitive;
    const Corners *positions = &geometry->programs->corners;
    geometry->first = first;
    fetch_positions(geometry->programs, style, first, count);
    for (int k = 0; k < corners; k++) {
        Projected *out = geometry->projected;
        for (int at = 0; at < count; at += LANES, out++) {
            wfloat position[3];
            load_position(positions, k, at, position);
            out->fits[k] = project(geometry, position, &out->points[k]);
        }
    }
    for (int at = 0; at < count; at += LANES)
        assemble_vector(geometry, corners, at, first_lanes((size_t)(count - at)));
}

static void run_cluster(Geometry *geometry, const Style *style, uint32_t cluster) {
    uint32_t first = cluster * CLUSTER_SIZE, end = MIN(first + CLUSTER_SIZE, style->mesh->primitive_count);
    for (uint32_t at = first; at < end; at += GROUP_SIZE)
        run_group(geometry, style, at, (int)MIN(end - at, GROUP_SIZE));
}

static void start_instance(Geometry *geometry, const Draw *draw, uint32_t instance) {
    RecordAssembler *assembler = &geometry->assembler;
    assembler->draw = draw;
    assembler->id = draw->id + instance * draw->id_step;
    assembler->instance = NO_SLOT;
    bool clockwise = assembler->placement.front_is_clockwise;
    assembler->keeps_clockwise = draw->cull == (clockwise ? CULL_FRONT : CULL_BACK) ? 0 : ALL_LANES;
    assembler->keeps_anticlockwise = draw->cull == (clockwise ? CULL_BACK : CULL_FRONT) ? 0 : ALL_LANES;
    UNROLL for (int k = 0; k < 4; k++) {
        Vec4 row = assembler->placement.rows[k];
        wfloat *wide = geometry->rows[k];
        wide[0] = wf((float)row.x), wide[1] = wf((float)row.y);
        wide[2] = wf((float)row.z), wide[3] = wf((float)row.w);
    }
}

static void run_instance(Geometry *geometry, const DrawList *list, Cursor from, uint32_t end_cluster) {
    const Draw *draw = &list->draws[from.draw];
    const Mesh *mesh = draw->style->mesh;
    Placement *placement = &geometry->assembler.placement;
    placement_init(placement, list->view, draw, from.instance);
    uint32_t planes = placement_all_planes(placement);
    bool has_bounds = !draw->style->shader->position;
    if (has_bounds && !placement_sees(placement, &mesh->bounds, &planes))
        return;
    start_instance(geometry, draw, from.instance);
    has_bounds &= mesh_cluster_count(mesh) > 1;
    for (uint32_t cluster = from.cluster; cluster < end_cluster; cluster++) {
        geometry->planes = planes;
        if (!has_bounds || placement_sees(placement, &mesh->clusters[cluster], &geometry->planes))
            run_cluster(geometry, draw->style, cluster);
    }
}

void WIDE(geometry_run)(const DrawList *list, Chunk *chunk, GeometryScratch *scratch,
                        ProgramScratch *programs) {
    Binner *binner = &scratch->binner;
    *chunk = (Chunk){chunk->start, chunk->end, !arena_is_full(binner->arena), NO_SLOT, NO_RECT, 0};
    binner->chunk = chunk;
    binner->link = &chunk->first_packet;
    binner->count = 0;
    scratch->staged_count = 0;
    Geometry geometry; // too large to zero for each chunk
    geometry.assembler = (RecordAssembler){scratch, list->view->drawn, .samples = list->surface->samples};
    geometry.programs = programs;

    Cursor at = chunk->start, end = chunk->end;
    while (chunk->complete && (at.draw < end.draw || at.instance < end.instance)) {
        const Draw *draw = &list->draws[at.draw];
        bool is_listed = list_has(list, at.draw);
        if (is_listed)
            run_instance(&geometry, list, at, mesh_cluster_count(draw->style->mesh));
        at = is_listed && at.instance + 1 < draw->instance_count ? (Cursor){at.draw, at.instance + 1, 0}
                                                                 : (Cursor){at.draw + 1, 0, 0};
    }
    if (chunk->complete && at.cluster < end.cluster)
        run_instance(&geometry, list, at, end.cluster);
    WIDE(assembler_flush)(&geometry.assembler, true);
    WIDE(binner_close_packet)(binner);
}
