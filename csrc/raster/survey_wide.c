// Finds the blocks of a large triangle. Each row of blocks has a lane, and its spans come from one division.
#include "raster/cover_wide.h"

#define LAST_PIXEL (BLOCK_SIZE - 1)
#define ROUNDING 0.001f // in blocks; far more than the division can be off by

// Columns of blocks, the last one excluded.
typedef struct {
    wint first, end;
} BlockSpan;

// An edge, from a row's first block: its least and greatest values at the samples there.
typedef struct {
    wint least, greatest, b;
    wfloat blocks_per_unit;
    wmask rises;
} RowEdge;

INLINE RowEdge row_edge(const Setup *setup, size_t place, int k, int samples) {
    wint a = wi(setup->a[k][place]), b = wi(setup->b[k][place]), least = {0};
    UNROLL for (int s = 1; s < samples; s++) {
        least = wi_min(least, wi(setup->edge_to_sample[s][k][place]));
    }
    least += setup->origin[k][place] + (wi_min(a, wi(0)) + wi_min(b, wi(0))) * LAST_PIXEL;
    // The tiny slope stands in for that of a level edge, and puts its crossing far outside the tile.
    return (RowEdge){least, wi(setup->greatest[k][place]), b, -1 / (wf_from_int(a) * BLOCK_SIZE + 1e-8f),
                     wi_lt(wi(-1), a)};
}

// The blocks of `bounds` in which every edge has a sample inside it or, if `wholly`, no sample outside.
INLINE BlockSpan find_span(const RowEdge edges[3], wint y, BlockSpan bounds, bool wholly) {
    wfloat low = wf_from_int(bounds.first) - 0.5f, high = wf_from_int(bounds.end) - 0.5f;
    wfloat from = low, to = high;
    UNROLL for (int k = 0; k < 3; k++) {
        wint value = (wholly ? edges[k].least : edges[k].greatest) + edges[k].b * y;
        wfloat crossing = (wf_from_int(value) + 0.5f) * edges[k].blocks_per_unit;
        from = wf_max(from, wf_select(edges[k].rises, crossing, low));
        to = wf_min(to, wf_select(edges[k].rises, high, crossing));
    }
    const float margin = wholly ? -ROUNDING : ROUNDING;
    wint first = wf_round(wf_min(from, high) + (0.5f - margin));
    return (BlockSpan){first, wi_max(wf_round(wf_max(to, low) + (0.5f + margin)), first)};
}

// The depth at the nearest or the farthest sample of a span.
INLINE wfloat extreme_depth(const Setup *setup, size_t place, BlockSpan span, wint y, bool nearest,
                            int samples) {
    WideDepthPlane plane = queued_depth_plane(setup, place);
    wint left = span.first * BLOCK_SIZE, right = span.end * BLOCK_SIZE - 1, bottom = y + LAST_PIXEL;
    wint column = wi_select(wf_lt(plane.dx, wf(0)), nearest ? left : right, nearest ? right : left);
    wint row = wi_select(wf_lt(plane.dy, wf(0)), nearest ? y : bottom, nearest ? bottom : y);
    wfloat to_sample = {0};
    UNROLL for (int s = 0; s < samples && samples > 1; s++) {
        wfloat step = wf(setup->depth_to_sample[s][place]);
        to_sample = nearest ? wf_max(to_sample, step) : wf_min(to_sample, step);
    }
    return wf_clamp(depth_at(plane, wf_from_int(column), wf_from_int(row)) + to_sample, wf(0), wf(1));
}

// By row. The blocks on an edge are those before and after the ones inside.
typedef struct {
    int32_t first_visit[BLOCKS_ACROSS], before[BLOCKS_ACROSS], inside[BLOCKS_ACROSS], on_edge[BLOCKS_ACROSS];
} Rows;

// Returns a bit for each row that shows.
INLINE unsigned survey_rows(const Setup *setup, size_t place, const DepthRule *rule, float *row_depths,
                            Rows *out, int samples) {
    int first_block = VISIT_BLOCK(setup->first_visit[place]);
    BlockSpan bounds = {wi(first_block % BLOCKS_ACROSS),
                        wi(first_block % BLOCKS_ACROSS + setup->across[place])};
    unsigned rows = ((1u << setup->down[place]) - 1) << first_block / BLOCKS_ACROSS, shown = 0;
    RowEdge edges[3];
    UNROLL for (int k = 0; k < 3; k++) {
        edges[k] = row_edge(setup, place, k, samples);
    }
    for (int at = 0; at < BLOCKS_ACROSS; at += LANES) {
        wint row = wi_lanes() + at, y = row * BLOCK_SIZE;
        BlockSpan touched = find_span(edges, y, bounds, false), inside = find_span(edges, y, bounds, true);
        inside.first = wi_min(inside.first, touched.end), inside.end = wi_min(inside.end, touched.end);
        wfloat before = (wfloat)((wint)wf_load(row_depths + at) & rule->kept);
        wmask shows = wi_lt(touched.first, touched.end) & mask_from_bits(rows >> at) &
                      wf_le(before, extreme_depth(setup, place, touched, y, true, samples));
        wint inside_count = inside.end - inside.first;
        store_where(row_depths + at, shows & wi_eq(inside_count, wi(BLOCKS_ACROSS)) & rule->writes,
                    (wint)wf_max(extreme_depth(setup, place, touched, y, false, samples), before));
        wi_store(out->first_visit + at, VISIT(touched.first, row));
        wi_store(out->before + at, (inside.first - touched.first) * VISIT(1, 0));
        wi_store(out->inside + at, inside_count);
        wi_store(out->on_edge + at, touched.end - touched.first - inside_count);
        shown |= mask_bits(shows) << at;
    }
    return shown;
}

void WIDE(survey_triangle)(const Setup *setup, size_t place, int samples, const DepthRule *rule,
                           float row_depths[BLOCKS_ACROSS], Survey *survey) {
    Rows rows;
    uint32_t *on_edge = survey->on_edge, *inside = survey->inside;
    unsigned shown = WITH_SAMPLES(samples, survey_rows, setup, place, rule, row_depths, &rows);
    for (; shown; shown &= shown - 1) {
        int row = __builtin_ctz(shown);
        wint first = wi(rows.first_visit[row]), before = wi(rows.before[row]);
        wint gap = wi(rows.inside[row] * VISIT(1, 0));
        UNROLL for (int at = 0; at < BLOCKS_ACROSS; at += LANES) {
            wint steps = (wi_lanes() + at) * VISIT(1, 0), visits = first + steps;
            wi_store(on_edge + at, wi_select(wi_lt(steps, before), visits, visits + gap));
            wi_store(inside + at, visits + before);
        }
        on_edge += rows.on_edge[row], inside += rows.inside[row];
    }
    survey->on_edge_count = (int)(on_edge - survey->on_edge);
    survey->inside_count = (int)(inside - survey->inside);
}
