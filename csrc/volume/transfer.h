// Transfer functions: color and extinction as piecewise linear functions of a volume's value.
#pragma once

#include "base/layout.h"

#define MAX_TRANSFER_POINTS 4096

enum { EXTINCTION = 3 }; // the channel after r, g and b

typedef struct {
    double value, channels[4];
} TransferPoint;

// The values from <= value < to, over which some light is absorbed and every channel is linear.
typedef struct {
    float from, to;
    float inverse_width; // 0 if nothing changes
    float start[4], change[4];
} TransferPiece;

// The same for any stretch between two points, laid out to be gathered.
typedef struct {
    float start[4], change[4];
    float from, inverse_width, unused[2];
} TransferSegment;

// Finds the segment of a value. Its bucket gives the first that it may be in, and a binary search the rest.
typedef struct {
    TransferSegment *segments; // ascending
    float *starts;             // each segment's `from`, and then infinities
    int32_t *buckets;          // even shares of the values from the first point to the last
    int bucket_count, first_stride;
    float low, buckets_per_value;
} TransferIndex;

typedef struct {
    size_t point_count, piece_count;
    TransferPoint *points; // ascending; two at one value make a jump
    TransferPiece *pieces; // ascending
    TransferIndex index;
    float least_span; // see TRANSFER_ABOVE
    uint64_t serial;  // no other transfer has it, and it is not 0
} Transfer;

// Needs the count of points. The caller then writes them, and calls transfer_finish.
void transfer_layout(Transfer *transfer, Layout *layout);
void transfer_finish(Transfer *transfer);

// Beyond its ends the function is constant, and at a jump it has the later point's channels.
void transfer_sample(const Transfer *transfer, double value, double channels[4]);

// The marcher averages over spans of values, and takes a single value to span from there to this.
#define TRANSFER_ABOVE(transfer, value, magnitude) ((value) + ((magnitude)*0x1p-23F + (transfer)->least_span))
