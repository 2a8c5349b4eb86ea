// Rectangles of whole pixels, or of any other cells.
#pragma once

#include "base/common.h"

// From the first corner up to, but not including, the second.
typedef struct {
    int x0, y0, x1, y1;
} Rect;

static inline Rect rect_overlap(Rect a, Rect b) {
    return (Rect){MAX(a.x0, b.x0), MAX(a.y0, b.y0), MIN(a.x1, b.x1), MIN(a.y1, b.y1)};
}

// The smallest rectangle around both, neither of which may be empty unless it is NO_RECT.
static inline Rect rect_around(Rect a, Rect b) {
    return (Rect){MIN(a.x0, b.x0), MIN(a.y0, b.y0), MAX(a.x1, b.x1), MAX(a.y1, b.y1)};
}

#define NO_RECT ((Rect){INT32_MAX, INT32_MAX, 0, 0})

static inline bool rect_is_empty(Rect rect) {
    return rect.x0 >= rect.x1 || rect.y0 >= rect.y1;
}

static inline size_t rect_area(Rect rect) {
    return (size_t)(rect.x1 - rect.x0) * (size_t)(rect.y1 - rect.y0);
}

typedef struct {
    int x, y;
} Cell;

// Counts row by row.
static inline Cell rect_cell(Rect rect, size_t index) {
    return (Cell){rect.x0 + (int)index % (rect.x1 - rect.x0), rect.y0 + (int)index / (rect.x1 - rect.x0)};
}

static inline bool rect_holds(Rect outer, Rect inner) {
    return outer.x0 <= inner.x0 && outer.y0 <= inner.y0 && inner.x1 <= outer.x1 && inner.y1 <= outer.y1;
}
