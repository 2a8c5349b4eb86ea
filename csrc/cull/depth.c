// The sort is a radix sort, on pairs of a key and an index. It is stable, and its time does not depend on how
// the items lie. A long list is first split by its highest digit, so that each part is then sorted in the
// cache.
#include "cull/depth.h"

#include "base/parallel.h"
#include "base/ranges.h"

#include <string.h>

#define FEWEST_MEASURED_ITEMS 16384
#define FEWEST_SORTED_ITEMS 131072 // by one task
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

// Pairs, and as much spare room. Only the low `bits` of their keys differ.
typedef struct {
    uint64_t *pairs, *spare;
    size_t count;
    unsigned bits;
} SortPart;

// From the lowest digit up. Writes the indices to `sorted`.
static void sort_part(SortPart part, uint32_t (*tally)[1 << MAX_DIGIT_BITS], uint32_t *sorted) {
    size_t passes = divide_up(part.bits, part.count < FEWEST_LONG_DIGIT_ITEMS ? 8 : MAX_DIGIT_BITS);
    if (part.count <= MOST_INSERTED_ITEMS) {
        insertion_sort(part.pairs, part.count);
        passes = 0;
    }
    for (size_t pass = 0; pass < passes; pass++) {
        size_t digit_bits = divide_up(part.bits, passes);
        sort_by_digit((DigitPass){part.pairs, part.spare, tally, part.count, 1,
                                  (unsigned)(32 + pass * digit_bits), (1u << digit_bits) - 1});
        part = (SortPart){part.spare, part.pairs, part.count, part.bits};
    }
    for (size_t i = 0; i < part.count; i++)
        sorted[i] = (uint32_t)part.pairs[i];
}

typedef struct {
    const DepthSort *sort;
    uint32_t *sorted;
    unsigned bits; // that are left
    uint32_t starts[(1 << MAX_DIGIT_BITS) + 1];
} SplitList;

static void sort_split_part(void *context, size_t digit, int worker) {
    const SplitList *list = context;
    size_t start = list->starts[digit], count = list->starts[digit + 1] - start;
    sort_part((SortPart){list->sort->pairs[1] + start, list->sort->pairs[0] + start, count, list->bits},
              list->sort->tallies + worker, list->sorted + start);
}

static void sort_long_list(const DepthSort *sort, size_t count, unsigned bits, uint32_t *sorted) {
    SplitList list = {sort, sorted, bits - MIN(bits, MAX_DIGIT_BITS), {0}};
    size_t tasks = MIN(sort_tasks(count), (size_t)parallel_threads()), digits = 1 << MAX_DIGIT_BITS;
    sort_by_digit((DigitPass){sort->pairs[0], sort->pairs[1], sort->tallies, count, tasks, 32 + list.bits,
                              (unsigned)digits - 1});
    memcpy(list.starts + 1, sort->tallies[tasks - 1],
           sizeof *sort->tallies); // the last task has reached each part's end
    parallel_for(digits, (int)tasks, sort_split_part, &list);
}

void depth_sort(const DepthSort *sort, const SeenItems *items, uint32_t *sorted) {
    size_t count = items->count;
    run_in_ranges(find_keys, &(MeasureJob){items, 0, sort->keys}, count, FEWEST_MEASURED_ITEMS, NULL);
    unsigned bits = DISPATCH(depth_pair_keys)(sort->keys, items->indices, count, sort->pairs[0]);
    if (sort_tasks(count) > 1)
        sort_long_list(sort, count, bits, sorted);
    else
        sort_part((SortPart){sort->pairs[0], sort->pairs[1], count, bits}, sort->tallies, sorted);
}
