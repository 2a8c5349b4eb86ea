// The arithmetic of absorbing light.
#pragma once

#include "base/wide.h"

// A ray that lets less light through than this is opaque.
#define LEAST_TRANSMITTANCE (1.0F / 1024)

// No light that a float can tell from none gets through this optical depth.
#define MOST_DEPTH 24

INLINE wmask is_translucent(wfloat alpha) {
    return wf_lt(alpha, wf(1 - LEAST_TRANSMITTANCE));
}

// The rest of an opaque ray is taken to look like its start, so that no background shows through.
INLINE void finish_opaque(wfloat color[4], wmask lanes) {
    wfloat alpha = color[3];
    lanes &= mask_not(is_translucent(alpha));
    UNROLL for (int c = 0; c < 4; c++) {
        color[c] = wf_select(lanes, color[c] / alpha, color[c]);
    }
}

// (exp(x) - 1) / x, for the small x of a thin step.
INLINE wfloat growth(wfloat x) {
    return wf_fma(x, wf_fma(x, wf_fma(x, wf(1.0F / 24), wf(1.0F / 6)), wf(0.5F)), wf(1));
}

// Of any optical depth, by squaring three times. The opacity is this over one more than this.
INLINE wfloat exp_minus_one(wfloat depth) {
    wfloat eighth = wf_min(depth, wf(MOST_DEPTH)) * 0.125F, grown = eighth * growth(eighth);
    UNROLL for (int i = 0; i < 3; i++) {
        grown *= grown + 2;
    }
    return grown;
}
