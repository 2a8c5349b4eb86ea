// Disjoint sets of indices. Each index starts as its own leader, and the least in a set leads it.
#pragma once

#include "base/common.h"

static inline uint32_t leader_of(uint32_t *leaders, uint32_t index) {
    while (leaders[index] != index)
        index = leaders[index] = leaders[leaders[index]];
    return index;
}

static inline void join_sets(uint32_t *leaders, uint32_t a, uint32_t b) {
    a = leader_of(leaders, a), b = leader_of(leaders, b);
    leaders[MAX(a, b)] = MIN(a, b);
}
