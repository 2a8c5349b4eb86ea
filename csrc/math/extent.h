// Boxes with faces along the axes.
#pragma once

#include "math/vec.h"

typedef struct {
    Vec3 min, max;
} Extent;

#define EMPTY_EXTENT ((Extent){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

// Ignores a point that holds a NaN.
static inline void extent_add(Extent *extent, Vec3 point) {
    if (isnan(point.x) || isnan(point.y) || isnan(point.z))
        return;
    extent->min =
        (Vec3){MIN(extent->min.x, point.x), MIN(extent->min.y, point.y), MIN(extent->min.z, point.z)};
    extent->max =
        (Vec3){MAX(extent->max.x, point.x), MAX(extent->max.y, point.y), MAX(extent->max.z, point.z)};
}
