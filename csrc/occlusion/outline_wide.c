// Finds the outline of a piece's members.
#include "occlusion/trace_wide.h"

// Edges past the capacity are only counted.
static void add_edge(Painter *painter, ShellPoint from, ShellPoint to, int32_t state) {
    Edges *outline = &painter->outline;
    uint32_t at = MIN(outline->count, outline->capacity);
    outline->count++;
    float unit = subpixel_size(painter->occlusion);
    bool rises = to.y < from.y;
    outline->fields[EDGE_X0][at] = (float)(rises ? to.x : from.x) * unit;
    outline->fields[EDGE_Y0][at] = (float)MIN(from.y, to.y) * unit;
    outline->fields[EDGE_X1][at] = (float)(rises ? from.x : to.x) * unit;
    outline->fields[EDGE_Y1][at] = (float)MAX(from.y, to.y) * unit;
    outline->fields[EDGE_SIGN][at] = (float)(rises == (state > 0)) * 2 - 1;
}

// The lanes whose neighbor across the edge is no member, or runs along it the same way.
INLINE wmask is_open(const int32_t *all_states, wint states, wint links) {
    wint others = wi_gather(all_states, links >> 1);
    return wi_eq(others, wi(0)) | wi_lt(others ^ states ^ (wint)((wuint)links << 31), wi(0));
}

// Lists the open edges of many triangles before it adds any, as a branch for each would often be
// mispredicted.
static void outline_whole(const Trace *trace, uint32_t first, uint32_t end) {
    const int32_t *all_states = trace->painter->states;
    uint32_t open[3][CLUSTER_SIZE + LANES];
    int counts[3] = {0};
    for (uint32_t at = first; at < end; at += LANES) {
        wint states = wi_load(all_states + at);
        wmask is_whole = wi_eq(states & WHOLE, wi(WHOLE));
        if (!mask_bits(is_whole))
            continue;
        UNROLL for (int edge = 0; edge < 3; edge++) {
            wint links = wi_select(
                is_whole, wi_load(trace->shell->links[edge] + trace->piece->first_triangle + at), wi(0));
            counts[edge] += wi_append(open[edge] + counts[edge], wi_lanes() + (int32_t)at,
                                      mask_bits(is_whole & is_open(all_states, states, links)));
        }
    }
    for (int edge = 0; edge < 3; edge++)
        for (const uint32_t *triangle = open[edge]; triangle < open[edge] + counts[edge]; triangle++)
            add_edge(trace->painter, corner_point(trace, *triangle, edge),
                     corner_point(trace, *triangle, (edge + 1) % 3), all_states[*triangle]);
}

// The clipper cuts a shared edge at the same place for both triangles, so what is left of it still cancels.
static void outline_clipped(const Trace *trace, uint32_t triangle) {
    ClippedCorner polygon[MAX_CLIPPED_CORNERS];
    int count = WIDE(clip_member)(trace, triangle, polygon);
    const int32_t *states = trace->painter->states;
    for (int k = 0; k < count; k++) {
        const ClippedCorner *from = &polygon[k], *to = &polygon[(k + 1) % count];
        bool cancels = false;
        for (int edge = 0; edge < 3; edge++) {
            wint link = wi((int32_t)trace->shell->links[edge][trace->piece->first_triangle + triangle]);
            if (from->weights[(edge + 2) % 3] == 0 && to->weights[(edge + 2) % 3] == 0)
                cancels = !mask_bits(is_open(states, wi(states[triangle]), link));
        }
        if (!cancels)
            add_edge(trace->painter, shell_point(from), shell_point(to), states[triangle]);
    }
}

void WIDE(trace_outline)(const Trace *trace) {
    Painter *painter = trace->painter;
    painter->outline.count = 0;
    for (uint32_t at = 0, count = trace->piece->triangle_count; at < count; at += CLUSTER_SIZE)
        outline_whole(trace, at, MIN(at + CLUSTER_SIZE, count));
    for (uint32_t k = 0; k < trace->members.clipped_count; k++)
        outline_clipped(trace, painter->clipped_members[k]);
    if (painter->outline.count > painter->outline.capacity)
        painter->outline.count = 0;
}
