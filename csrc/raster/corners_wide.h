// Fills Corners from a mesh and a vertex function.
#pragma once

#include "base/wide.h"
#include "raster/corners.h"

// Fetches at least `slots`, for `count` primitives and on to the end of that vector. A triangle of a mesh
// with no normals gets its own. The last corner of a line or a point stands in for those that it lacks.
void WIDE(corners_fetch)(const Style *style, const uint32_t *primitives, int count, Slots slots,
                         Corners *out);

// Sets each triangle's normals from its positions.
void WIDE(corners_set_face_normals)(Corners *corners, int count);

// Writes the slots that the program gives. `out` may be `in`.
void WIDE(corners_run)(const Program *program, const Bindings *bindings, const Corners *in, int count,
                       Row *rows, Corners *out);

// Sets one corner of `size` slots from a mesh's attribute.
INLINE void fetch_attribute(const float *values, int size, const uint32_t *vertices, int count,
                            int first_slot, int corner, Corners *out) {
    for (int at = 0; at < count; at += LANES) {
        wfloat components[4];
        wf_gather4(values, vertices + at, (size_t)size, components);
        UNROLL for (int k = 0; k < size; k++) {
            wf_store(out->rows[first_slot + k][corner].values + at, components[k]);
        }
    }
}
