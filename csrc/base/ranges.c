#include "base/ranges.h"

#include "base/cpu.h"
#include "base/parallel.h"

#include <string.h>

#define MAX_RANGES 64

// Each range lists its items at the start of its own part of `list`.
typedef struct {
    RangeKernel *kernel;
    const void *job;
    uint32_t *list;
    size_t count, range_items, counts[MAX_RANGES];
} RangeLoop;

static void run_range(void *context, size_t range, int worker) {
    (void)worker;
    RangeLoop *loop = context;
    size_t first = range * loop->range_items, end = MIN(first + loop->range_items, loop->count);
    loop->counts[range] = loop->kernel(loop->job, first, end, loop->list ? loop->list + first : NULL);
}

size_t run_in_ranges(RangeKernel *kernel, const void *job, size_t count, size_t fewest, uint32_t *list) {
    if (count < 2 * fewest || parallel_threads() == 1)
        return kernel(job, 0, count, list);
    size_t ranges = MIN(count / fewest, MAX_RANGES);
    RangeLoop loop = {kernel, job, list, count, round_up(divide_up(count, ranges), MAX_LANES), {0}};
    parallel_for(ranges, parallel_threads(), run_range, &loop);
    size_t total = loop.counts[0];
    for (size_t range = 1; range < ranges; range++) {
        if (list)
            memmove(list + total, list + range * loop.range_items, loop.counts[range] * sizeof *list);
        total += loop.counts[range];
    }
    return total;
}
