#include "volume/clearance.h"

#include "base/wide.h"

// Sets `marks` to 0 for the bricks that hold a value from <= value < to.
static void mark_values(const Bricks *bricks, const Transfer *transfer, float from, float to, float *marks) {
    for (size_t i = 0; i < bricks->count; i += LANES) {
        wfloat high = wf_load(bricks->high + i);
        wmask reaches =
            transfer ? wf_lt(wf(from), TRANSFER_ABOVE(transfer, high, wf_abs(high))) : wf_le(wf(from), high);
        wmask holds = reaches & wf_lt(wf_load(bricks->low + i), wf(to));
        holds &= mask_from_bits(first_lanes(bricks->count - i));
        wf_store(marks + i, wf_select(holds, wf(0), wf_load(marks + i)));
    }
}

static void mark_pieces(const Bricks *bricks, const Transfer *transfer, float *marks) {
    const TransferPiece *end = transfer->pieces + transfer->piece_count;
    for (const TransferPiece *piece = transfer->pieces; piece < end; piece++) {
        float from = piece->from;
        while (piece + 1 < end && piece[1].from == piece->to)
            piece++;
        mark_values(bricks, transfer, from, piece->to, marks);
    }
}

static void bound_marks(Bricks *bricks, const float *marks) {
    for (int axis = 0; axis < 3; axis++) {
        bricks->first[axis] = bricks->size[axis];
        bricks->last[axis] = -1;
    }
    for (int z = 0; z < bricks->size[2]; z++) {
        for (int y = 0; y < bricks->size[1]; y++, marks += bricks->size[0]) {
            for (int x = 0; x < bricks->size[0]; x += LANES) {
                unsigned marked = mask_bits(wf_eq(wf_load(marks + x), wf(0)));
                marked &= first_lanes((size_t)(bricks->size[0] - x));
                if (!marked)
                    continue;
                int first[3] = {x + __builtin_ctz(marked), y, z};
                int last[3] = {x + 31 - __builtin_clz(marked), y, z};
                for (int axis = 0; axis < 3; axis++) {
                    bricks->first[axis] = MIN(bricks->first[axis], first[axis]);
                    bricks->last[axis] = MAX(bricks->last[axis], last[axis]);
                }
            }
        }
    }
}

// The distance separates by axis. Rows run on into the next ones, which can only make it smaller.
static void spread(const float *from, float *to, ptrdiff_t count, ptrdiff_t stride) {
    for (ptrdiff_t i = 0; i < count; i += LANES) {
        wfloat nearest = wf_load(from + i);
        UNROLL for (int away = 1; away < MAX_CLEARANCE; away++) {
            wfloat before = wf_load(from + MAX(i - away * stride, -LANES));
            wfloat after = wf_load(from + MIN(i + away * stride, count));
            nearest = wf_min(nearest, wf_max(wf_min(before, after), wf((float)away)));
        }
        wf_store(to + i, nearest);
    }
    wf_store(to + count, wf(MAX_CLEARANCE));
}

void WIDE(find_clearance)(Bricks *bricks, const Transfer *transfer, float level) {
    uint64_t key = transfer ? transfer->serial : UINT64_MAX;
    if (bricks->cleared_for == key && (transfer || bricks->cleared_level == level))
        return;
    bricks->cleared_for = key;
    bricks->cleared_level = level;
    bricks->table.is_made = false;

    for (size_t i = 0; i < bricks->count + 2 * (size_t)CLEARANCE_MARGIN; i += LANES) {
        wf_store(bricks->clearance + i, wf(MAX_CLEARANCE));
        wf_store(bricks->spare + i, wf(MAX_CLEARANCE));
    }
    float *clearance = bricks->clearance + CLEARANCE_MARGIN, *marks = bricks->spare + CLEARANCE_MARGIN;
    if (transfer)
        mark_pieces(bricks, transfer, marks);
    else
        mark_values(bricks, NULL, level, nextafterf(level, INFINITY), marks);
    bound_marks(bricks, marks);

    ptrdiff_t count = (ptrdiff_t)bricks->count, row = bricks->size[0];
    spread(marks, clearance, count, 1);
    spread(clearance, marks, count, row);
    spread(marks, clearance, count, row * bricks->size[1]);
}
