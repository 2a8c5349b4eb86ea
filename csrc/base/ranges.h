// Shares a loop over items among the threads.
#pragma once

#include "base/common.h"

// Works on items `first` to `end` - 1, and gives a count. If it lists items, it does so from the start of
// `list`.
typedef size_t RangeKernel(const void *job, size_t first, size_t end, uint32_t *list);

// Runs the kernel on ranges of whole vectors, of at least `fewest` items, and adds up their counts. `list` is
// NULL or has room for `count`, and ends up with the ranges' lists in order.
size_t run_in_ranges(RangeKernel *kernel, const void *job, size_t count, size_t fewest, uint32_t *list);
