#include "codec/origin.h"

#include <float.h>
#include <math.h>

#define SIZES_AWAY 256

static const double ZERO[3] = {0, 0, 0};

static double distance(const double a[3], const double b[3]) {
    return sqrt((a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) +
                (a[2] - b[2]) * (a[2] - b[2]));
}

PositionSpan span_of_positions(const double *positions, const uint32_t *corners, size_t count) {
    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++) {
        const double *position = positions + 3 * (corners ? corners[i] - (size_t)1 : i);
        UNROLL for (int k = 0; k < 3; k++) {
            low[k] = MIN(position[k], low[k]); // in this order, a NaN is passed over
            high[k] = MAX(position[k], high[k]);
        }
    }
    if (!(distance(low, ZERO) + distance(high, ZERO) < FLT_MAX))
        return (PositionSpan){.size = INFINITY};
    PositionSpan span = {.size = distance(low, high)};
    for (int k = 0; k < 3; k++)
        span.middle[k] = (float)((low[k] + high[k]) / 2);
    return span;
}

void choose_origin(const PositionSpan *whole, const PositionSpan *part, double origin[3]) {
    double away = distance(whole->middle, ZERO);
    bool is_near =
        away <= MAX(NEAR_DISTANCE, whole->size) && (whole->size == 0 || away <= SIZES_AWAY * whole->size);
    const double *shared = is_near ? ZERO : whole->middle;
    bool is_apart = distance(part->middle, shared) > MAX(NEAR_DISTANCE, SIZES_AWAY * part->size);
    for (int k = 0; k < 3; k++)
        origin[k] = is_apart ? part->middle[k] : shared[k];
}

void narrow_positions(const double *positions, size_t count, const double origin[3], float *to) {
    for (size_t i = 0; i < 3 * count; i += 3) {
        UNROLL for (int k = 0; k < 3; k++) {
            to[i + k] = (float)(positions[i + k] - origin[k]);
        }
    }
}
