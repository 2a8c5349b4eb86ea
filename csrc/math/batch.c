// Shares a batch among the threads.
#include "math/batch.h"

#include "base/parallel.h"

#define MAX_TASKS 64

typedef struct {
    const TransformBatch *batch;
    size_t starts[MAX_TASKS + 1];
} BatchJob;

// Fewer are done before another thread has woken.
static size_t fewest_task_items(BatchKind kind) {
    return kind == BATCH_ADD_SCALED ? 131072 : kind >= BATCH_SKIN_POINTS ? 4096 : 8192;
}

// Moves each task's start back to an item before which no later item has its parent.
static void keep_trees_whole(BatchJob *job, size_t tasks) {
    const BatchInput *parents = &job->batch->inputs[1];
    size_t item = job->batch->count;
    uint32_t earliest = UINT32_MAX; // of the parents of the items from `item` on, counted from 0
    for (size_t task = tasks - 1; task > 0; task--) {
        while (item > job->starts[task] || earliest < item) {
            uint32_t parent = ((const uint32_t *)parents->items)[--item * parents->stride] - 1;
            earliest = MIN(earliest, parent);
        }
        job->starts[task] = item;
    }
}

static void run_task(void *context, size_t task, int worker) {
    (void)worker;
    const BatchJob *job = context;
    DISPATCH(batch_run_range)(job->batch, job->starts[task], job->starts[task + 1]);
}

void batch_run(const TransformBatch *batch) {
    size_t tasks = MIN(batch->count / fewest_task_items(batch->kind), MAX_TASKS);
    if (tasks < 2 || parallel_threads() == 1) {
        DISPATCH(batch_run_range)(batch, 0, batch->count);
        return;
    }
    BatchJob job = {.batch = batch};
    for (size_t task = 0; task < tasks; task++)
        job.starts[task] = batch->count / tasks / MAX_LANES * MAX_LANES * task;
    job.starts[tasks] = batch->count;
    if (batch->kind == BATCH_FLATTEN)
        keep_trees_whole(&job, tasks);
    parallel_for(tasks, parallel_threads(), run_task, &job);
}
