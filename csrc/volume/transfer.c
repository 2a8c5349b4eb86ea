#include "volume/transfer.h"

#include "volume/grid.h"

#include <stdatomic.h>

// Opaque over any distance that matters, yet its square is a float.
#define MAX_CHANNEL 1e15

#define BUCKETS_PER_POINT 8

// Marching takes time for each piece, so a longer list, such as a color map, loses the points that a
// straight line passes within these tolerances.
#define MOST_EXACT_POINTS 16
#define COLOR_TOLERANCE 0.002
#define EXTINCTION_TOLERANCE 0.005 // relative

void transfer_layout(Transfer *transfer, Layout *layout) {
    transfer->points = LAYOUT_ARRAY(layout, TransferPoint, transfer->point_count);
    transfer->pieces = LAYOUT_ARRAY(layout, TransferPiece, transfer->point_count + 1);
    TransferIndex *index = &transfer->index;
    index->bucket_count = BUCKETS_PER_POINT * (int)transfer->point_count;
    index->segments = LAYOUT_ARRAY(layout, TransferSegment, transfer->point_count + 1);
    index->starts = LAYOUT_ARRAY(layout, float, 2 * (transfer->point_count + 1));
    index->buckets = LAYOUT_ARRAY(layout, int32_t, (size_t)index->bucket_count);
}

static TransferSegment segment_between(const TransferPoint *a, const TransferPoint *b) {
    TransferSegment segment = {.from = (float)a->value};
    if (a != b)
        segment.inverse_width = 1 / MAX((float)b->value - segment.from, 1e-37F);
    for (int c = 0; c < 4; c++) {
        segment.start[c] = (float)MIN(a->channels[c], MAX_CHANNEL);
        segment.change[c] = (float)MIN(b->channels[c], MAX_CHANNEL) - segment.start[c];
    }
    return segment;
}

static void build_index(TransferIndex *index, const TransferPoint *first, const TransferPoint *last) {
    int count = 1;
    index->segments[0] = segment_between(first, first);
    for (const TransferPoint *point = first; point <= last; point++) {
        if (point == last || (float)point[1].value > (float)point->value)
            index->segments[count++] = segment_between(point, MIN(point + 1, last));
    }
    for (int i = 0; i < 2 * count; i++)
        index->starts[i] = i < count ? index->segments[i].from : INFINITY;

    index->low = (float)first->value;
    index->buckets_per_value = (float)(index->bucket_count / MAX(last->value - first->value, 1e-30));
    index->first_stride = 0;
    for (int bucket = 0, next = 1; bucket < index->bucket_count; bucket++) {
        index->buckets[bucket] = next - 1;
        // In floats, as the marcher does it.
        while (next < count && (int)MIN((index->starts[next] - index->low) * index->buckets_per_value,
                                        (float)(index->bucket_count - 1)) == bucket)
            next++;
        while (next - 1 - index->buckets[bucket] >= MAX(2 * index->first_stride, 1))
            index->first_stride = MAX(2 * index->first_stride, 1);
    }
}

static void add_piece(Transfer *transfer, float from, float to, const double start[4], const double end[4]) {
    // Voxels that sit exactly at the foot of a ramp must stay clear, however steep it is.
    if (start[EXTINCTION] == 0)
        from = TRANSFER_ABOVE(transfer, from, fabsf(from));
    if (from >= to || (start[EXTINCTION] == 0 && end[EXTINCTION] == 0))
        return;
    TransferPiece *piece = &transfer->pieces[transfer->piece_count++];
    *piece = (TransferPiece){.from = from, .to = to};
    for (int c = 0; c < 4; c++) {
        piece->start[c] = (float)MIN(start[c], MAX_CHANNEL);
        piece->change[c] = (float)MIN(end[c], MAX_CHANNEL) - piece->start[c];
        if (piece->change[c] != 0)
            piece->inverse_width = 1 / MAX(to - from, 1e-37F);
    }
}

// The farthest point that a line from `start` can reach, passing close to every point on its way.
static const TransferPoint *end_of_line(const TransferPoint *start, const TransferPoint *last) {
    double least[4] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY},
           most[4] = {INFINITY, INFINITY, INFINITY, INFINITY};
    for (const TransferPoint *point = start + 1;; point++) {
        if (point == last || point[1].value == point->value || point->value == start->value)
            return point;
        for (int c = 0; c < 4; c++) {
            double rise = point->channels[c] - start->channels[c], run = point->value - start->value;
            double tolerance = c == EXTINCTION ? EXTINCTION_TOLERANCE * point->channels[c] : COLOR_TOLERANCE;
            least[c] = MAX(least[c], (rise - tolerance) / run);
            most[c] = MIN(most[c], (rise + tolerance) / run);
            double slope = (point[1].channels[c] - start->channels[c]) / (point[1].value - start->value);
            if (slope < least[c] || slope > most[c])
                return point;
        }
    }
}

void transfer_finish(Transfer *transfer) {
    static atomic_uint_fast64_t last_serial;
    transfer->serial = atomic_fetch_add(&last_serial, 1) + 1;

    const TransferPoint *first = transfer->points, *last = first + transfer->point_count - 1;
    double narrowest = 1;
    for (const TransferPoint *point = first; point < last; point++) {
        if (point[1].value > point->value)
            narrowest = MIN(narrowest, point[1].value - point->value);
    }
    transfer->least_span = (float)MAX(narrowest * 1e-7, 1e-37);

    build_index(&transfer->index, first, last);
    transfer->piece_count = 0;
    add_piece(transfer, -2 * MAX_VOLUME_VALUE, (float)first->value, first->channels, first->channels);
    for (const TransferPoint *start = first, *end; start < last; start = end) {
        end = transfer->point_count > MOST_EXACT_POINTS ? end_of_line(start, last) : start + 1;
        add_piece(transfer, (float)start->value, (float)end->value, start->channels, end->channels);
    }
    add_piece(transfer, (float)last->value, 2 * MAX_VOLUME_VALUE, last->channels, last->channels);
}

void transfer_sample(const Transfer *transfer, double value, double channels[4]) {
    size_t above = 0; // the first point that is above the value
    for (size_t end = transfer->point_count; above < end;) {
        size_t middle = (above + end) / 2;
        if (transfer->points[middle].value > value)
            end = middle;
        else
            above = middle + 1;
    }
    const TransferPoint *a = &transfer->points[above > 0 ? above - 1 : 0];
    const TransferPoint *b = &transfer->points[MIN(above, transfer->point_count - 1)];
    double fraction = a == b ? 0 : (value - a->value) / (b->value - a->value);
    for (int c = 0; c < 4; c++)
        channels[c] = a->channels[c] + fraction * (b->channels[c] - a->channels[c]);
}
