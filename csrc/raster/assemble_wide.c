#include "raster/assemble_wide.h"

#define PREFETCHED_SLOTS 64

void WIDE(assembler_add_instance)(RecordAssembler *assembler) {
    Binner *binner = &assembler->scratch->binner;
    assembler->instance = binner_take(binner, SLOTS_FOR(sizeof(Instance)));
    if (assembler->instance != NO_SLOT)
        placement_describe(&assembler->placement, assembler->id,
                           (Instance *)&binner->arena->slots[assembler->instance]);
}

// With one sample a pixel, most triangles of a dense mesh slip between the centers. This finds those among
// the triangles whose bounds hold at most 2x2.
INLINE unsigned lanes_between_samples(const WidePoint p[3], WideBox box) {
    wint columns = box.x1 - box.x0, rows = box.y1 - box.y0;
    unsigned tiny = mask_bits(wi_lt(columns | rows, wi(2)));
    if (!tiny)
        return 0;
    wfloat area = triangle_area(p);
    wint x = box.x0 * SUBPIXELS + SUBPIXELS / 2, y = box.y0 * SUBPIXELS + SUBPIXELS / 2;
    wint outside[4] = {0}, reach = {0};
    UNROLL for (int k = 0; k < 3; k++) {
        WideEdge edge = triangle_edge(p, k, area);
        wuint first = (wuint)wrapped_products(edge.a, x - p[k].x, edge.b, y - p[k].y) + (wuint)edge.bias;
        wuint right = (wuint)(edge.a & -columns) * SUBPIXELS, down = (wuint)(edge.b & -rows) * SUBPIXELS;
        outside[0] |= (wint)first, outside[1] |= (wint)(first + right);
        outside[2] |= (wint)(first + down), outside[3] |= (wint)(first + right + down);
        reach |= (edge.a ^ edge.a >> 31) | (edge.b ^ edge.b >> 31);
    }
    // A large triangle has small bounds where the picture ends, but its products may have wrapped.
    wmask is_exact = wi_lt(reach, wi(1 << 14));
    return tiny & mask_bits(is_exact & wi_lt(outside[0] & outside[1] & outside[2] & outside[3], wi(0)));
}

INLINE WideBox load_staged(const RecordAssembler *assembler, int at, WidePoint p[3]) {
    UNROLL for (int k = 0; k < 3; k++) {
        p[k] = (WidePoint){.x = wi_load(assembler->scratch->staged[4 * k] + at),
                           .y = wi_load(assembler->scratch->staged[4 * k + 1] + at)};
    }
    wmask is_empty;
    return triangle_box(p, assembler->samples, assembler->drawn, &is_empty);
}

// Closes up the staged triangles before `end` that cover a sample, and returns their number.
static int drop_between_samples(RecordAssembler *assembler, int end) {
    GeometryScratch *scratch = assembler->scratch;
    unsigned dropped[STAGE_SIZE / LANES + 1], any = 0;
    for (int at = 0; at < end; at += LANES) {
        WidePoint p[3];
        WideBox box = load_staged(assembler, at, p);
        any |= dropped[at / LANES] = lanes_between_samples(p, box) & first_lanes((size_t)(end - at));
    }
    int count = any ? 0 : end;
    for (int at = 0; any && at < end; at += LANES) {
        unsigned lanes = first_lanes((size_t)(end - at)) & ~dropped[at / LANES];
        UNROLL for (int k = 0; k < ARENA_SLOT_WORDS; k++) {
            wi_append(scratch->staged[k] + count, wi_load(scratch->staged[k] + at), lanes);
        }
        count += __builtin_popcount(lanes);
    }
    return count;
}

static void write_records(RecordAssembler *assembler, int at, uint32_t count) {
    GeometryScratch *scratch = assembler->scratch;
    Binner *binner = &scratch->binner;
    uint32_t slot = binner_take(binner, LANES);
    if (slot == NO_SLOT)
        return;
    binner->page.next -= LANES - count; // gives back the slots of the empty lanes
    ArenaSlot *slots = binner->arena->slots + slot;
    UNROLL for (int k = 0; k < LANES; k++) {
        __builtin_prefetch(slots + PREFETCHED_SLOTS + k, 1);
    }
    UNROLL for (int k = 0; k < ARENA_SLOT_WORDS; k += 4) {
        wfloat words[4];
        UNROLL for (int n = 0; n < 4; n++) {
            words[n] = wf_load(scratch->staged[k + n] + at);
        }
        wf_scatter4(slots->words + k, ARENA_SLOT_WORDS, words);
    }
    WidePoint p[3];
    binner_add(binner, slot, load_staged(assembler, at, p), count);
}

void WIDE(assembler_flush)(RecordAssembler *assembler, bool all) {
    GeometryScratch *scratch = assembler->scratch;
    int count = scratch->staged_count, end = all ? count : count / LANES * LANES;
    // The lanes past the end hold leftovers, which must not overflow the arithmetic.
    for (int k = 0; all && k < 12; k++)
        wi_store(scratch->staged[k] + count, wi(0));
    int kept = assembler->samples == 1 ? drop_between_samples(assembler, end) : end;
    for (int at = 0; at < kept; at += LANES)
        write_records(assembler, at, (uint32_t)MIN(kept - at, LANES));
    scratch->staged_count = count - end;
    for (int k = 0; !all && k < ARENA_SLOT_WORDS; k++)
        wi_store(scratch->staged[k], wi_load(scratch->staged[k] + end));
}

INLINE WidePoint moved(const WidePoint *point, wint x, wint y) {
    return (WidePoint){point->x + x, point->y + y, point->z, point->inverse_w};
}

INLINE WidePoint gather_point(const WidePoint *p, wint corner, wint lane) {
    wint index = corner * (int32_t)(sizeof(WidePoint) / 4) + lane;
    return (WidePoint){wi_gather(&p->x, index), wi_gather(&p->y, index), (wfloat)wi_gather(&p->z, index),
                       (wfloat)wi_gather(&p->inverse_w, index)};
}

// An edge gives one half of its rectangle each way round. The halves get a lane each, in the order of
// drawing.
void WIDE(assemble_edges)(RecordAssembler *assembler, const WidePoint *p, int edge_count, float width,
                          wint primitive, uint32_t source, unsigned lanes) {
    wint chosen = wi_compress(wi_lanes(), lanes);
    int count = __builtin_popcount(lanes) * edge_count * 2;
    for (int at = 0; at < count; at += LANES) {
        wint half = wi_min(wi_lanes() + at, wi(count - 1)), edge = half >> 1;
        wint rank = edge_count == 1 ? edge : edge / 3, lane = wi_permute(chosen, rank);
        wint start = edge - rank * edge_count, end = wi_select(wi_eq(start, wi(2)), wi(0), start + 1);
        wint from = wi_select(wi_eq(half & 1, wi(0)), start, end), to = start + end - from;
        WidePoint a = gather_point(p, from, lane), b = gather_point(p, to, lane);
        wfloat x = wf_from_int(b.x - a.x), y = wf_from_int(b.y - a.y);
        wfloat length = wf_sqrt(wf_max(x * x + y * y, wf(1))), reach = wf(width * (SUBPIXELS / 2.0f));
        wint side_x = wf_round(-y / length * reach), side_y = wf_round(x / length * reach);
        WidePoint corners[3] = {moved(&a, -side_x, -side_y), moved(&a, side_x, side_y),
                                moved(&b, side_x, side_y)};
        unsigned live = first_lanes((size_t)(count - at)) & ~mask_bits(wf_eq(triangle_area(corners), wf(0)));
        assemble_triangles(assembler, corners, wi_permute(primitive, lane),
                           STROKE_CORNERS(from, to) + (int32_t)source, live);
    }
}

void WIDE(assemble_points)(RecordAssembler *assembler, const WidePoint *center, wint primitive,
                           unsigned lanes) {
    float size = assembler->draw->point_size;
    wint half = wf_round(wf(size * (SUBPIXELS / 2.0f)));
    WidePoint ends[2] = {moved(center, -half, wi(0)), moved(center, half, wi(0))};
    WIDE(assemble_edges)(assembler, ends, 1, size, primitive, 0, lanes);
}
