// The sort is a radix sort from the lowest digit up, on pairs of a key and an index. It is stable, and takes
// the same time however the items lie.
#include "cull/depth.h"

#include "base/parallel.h"
#include "cull/ranges.h"

#include <string.h>

#define FEWEST_MEASURED_ITEMS 16384
#define FEWEST_SORTED_ITEMS 32768 // by one task
#define MOST_INSERTED_ITEMS 48
#define FEWEST_LONG_DIGIT_ITEMS 2048 // fewer do not pay for the longer tallies

static size_t sort_tasks(size_t count) {
    return CLAMP(count / FEWEST_SORTED_ITEMS, 1, MAX_SORT_TASKS);
}

void depth_sort_layout(DepthSort *sort, Layout *layout, size_t count) {
    sort->keys = LAYOUT_ARRAY(layout, uint32_t, count);
    sort->pairs[0] = LAYOUT_ARRAY(layout, uint64_t, count);
    sort->pairs[1] = LAYOUT_ARRAY(layout, uint64_t, count);
    sort->tallies = layout_take(layout, sort_tasks(count), sizeof *sort->tallies);
}

typedef struct {
    const SeenItems *items;
    double height;
    void *results;
} MeasureJob;

static size_t find_keys(const void *context, size_t first, size_t end, uint32_t *list) {
    (void)list;
    const MeasureJob *job = context;
    DISPATCH(depth_keys)(job->items, first, end, job->results);
    return 0;
}

static size_t find_sizes(const void *context, size_t first, size_t end, uint32_t *list) {
    (void)list;
    const MeasureJob *job = context;
    DISPATCH(screen_sizes_range)(job->items, job->height, first, end, job->results);
    return 0;
}

void screen_sizes(const SeenItems *items, double height, float *sizes) {
    run_in_ranges(find_sizes, &(MeasureJob){items, height, sizes}, items->count, FEWEST_MEASURED_ITEMS, NULL);
}

// One digit's pass. Each task tallies its own run of pairs, and then moves them.
typedef struct {
    const uint64_t *from;
    uint64_t *to;
    uint32_t (*tallies)[1 << MAX_DIGIT_BITS];
    size_t count, tasks;
    unsigned shift, mask;
} DigitPass;

static void tally_digits(void *context, size_t task, int worker) {
    (void)worker;
    const DigitPass pass = *(const DigitPass *)context;
    uint32_t *tally = pass.tallies[task];
    memset(tally, 0, (pass.mask + 1) * sizeof *tally);
    for (size_t i = pass.count * task / pass.tasks, end = pass.count * (task + 1) / pass.tasks; i < end; i++)
        tally[pass.from[i] >> pass.shift & pass.mask]++;
}

static void move_pairs(void *context, size_t task, int worker) {
    (void)worker;
    const DigitPass pass = *(const DigitPass *)context;
    uint32_t *next = pass.tallies[task];
    for (size_t i = pass.count * task / pass.tasks, end = pass.count * (task + 1) / pass.tasks; i < end; i++)
        pass.to[next[pass.from[i] >> pass.shift & pass.mask]++] = pass.from[i];
}

static void sort_by_digit(DigitPass pass) {
    parallel_for(pass.tasks, parallel_threads(), tally_digits, &pass);
    for (uint32_t digit = 0, start = 0; digit <= pass.mask; digit++) {
        for (size_t task = 0; task < pass.tasks; task++) {
            uint32_t tally = pass.tallies[task][digit];
            pass.tallies[task][digit] = start;
            start += tally;
        }
    }
    parallel_for(pass.tasks, parallel_threads(), move_pairs, &pass);
}

static void insertion_sort(uint64_t *pairs, size_t count) {
    for (size_t i = 1; i < count; i++) {
        uint64_t pair = pairs[i];
        size_t place = i;
        for (; place > 0 && pairs[place - 1] >> 32 > pair >> 32; place--)
            pairs[place] = pairs[place - 1];
        pairs[place] = pair;
    }
}

// Gives the buffer in which the pairs end up. Only the low `bits` of a key may be set.
static const uint64_t *sort_pairs(const DepthSort *sort, size_t count, unsigned bits) {
    if (count <= MOST_INSERTED_ITEMS) {
        insertion_sort(sort->pairs[0], count);
        return sort->pairs[0];
    }
    size_t passes = divide_up(bits, count < FEWEST_LONG_DIGIT_ITEMS ? 8 : MAX_DIGIT_BITS);
    size_t tasks = MIN(sort_tasks(count), (size_t)parallel_threads());
    for (size_t pass = 0; pass < passes; pass++) {
        size_t digit_bits = divide_up(bits, passes);
        sort_by_digit((DigitPass){sort->pairs[pass % 2], sort->pairs[1 - pass % 2], sort->tallies, count,
                                  tasks, (unsigned)(32 + pass * digit_bits), (1u << digit_bits) - 1});
    }
    return sort->pairs[passes % 2];
}

void depth_sort(const DepthSort *sort, const SeenItems *items, uint32_t *sorted) {
    size_t count = items->count;
    run_in_ranges(find_keys, &(MeasureJob){items, 0, sort->keys}, count, FEWEST_MEASURED_ITEMS, NULL);
    uint32_t least = UINT32_MAX, greatest = 0;
    for (size_t i = 0; i < count; i++) {
        least = MIN(least, sort->keys[i]);
        greatest = MAX(greatest, sort->keys[i]);
    }
    for (size_t i = 0; i < count; i++)
        sort->pairs[0][i] = (uint64_t)(sort->keys[i] - least) << 32 | items->indices[i];
    const uint64_t *pairs = sort_pairs(sort, count, 32 - (unsigned)__builtin_clz((greatest - least) | 1));
    for (size_t i = 0; i < count; i++)
        sorted[i] = (uint32_t)pairs[i];
}
