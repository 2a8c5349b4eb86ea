// The least and the greatest of a vector's lanes, none of which is NaN.
#pragma once

#include "base/wide.h"

// In every lane.
INLINE wfloat wf_least(wfloat value) {
    UNROLL for (int step = LANES / 2; step > 0; step /= 2) {
        value = wf_min(value, (wfloat)wi_permute((wint)value, wi_lanes() ^ step));
    }
    return value;
}

INLINE wfloat wf_greatest(wfloat value) {
    return -wf_least(-value);
}
