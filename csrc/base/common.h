// Small things that every part uses.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)

// For a function whose constant arguments must fold away, or whose vectors must stay in registers.
#define INLINE static inline __attribute__((always_inline))

// Keeps the usual path free of jumps, which are much of the cost of a short call.
#define LIKELY(condition) __builtin_expect(!!(condition), 1)

// Goes before a loop with a small constant count, so that arrays indexed by it stay in registers.
// Given a number, Clang would unroll before inlining has made the count a constant, and never again.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed" // in the few copies whose count stays unknown
#define UNROLL _Pragma("clang loop unroll(full)")
#else
#define UNROLL _Pragma("GCC unroll 16")
#endif

static inline size_t divide_up(size_t value, size_t divisor) {
    return (value + divisor - 1) / divisor;
}

static inline size_t round_up(size_t value, size_t multiple) {
    return divide_up(value, multiple) * multiple;
}
