// One parallel loop over one pool of threads for the process. The pool sleeps when idle, makes do with the
// threads that it can get, and starts afresh after a fork.
#pragma once

#include "base/common.h"

#define MAX_THREADS 256

// `worker` is below the loop's `workers`, and no two running tasks share one: it indexes scratch memory.
typedef void ParallelTask(void *context, size_t index, int worker);

// Runs tasks 0 to count - 1, starting them in that order, on at most `workers` threads including the
// caller's. Pass 1 for a small job. If another thread's loop has the pool, the caller works alone.
void parallel_for(size_t count, int workers, ParallelTask *task, void *context);

// The same, but each thread stays with consecutive indices, and so off the cache lines of the others' tasks.
// Tasks start in no particular order.
void parallel_for_neighbors(uint32_t count, int workers, ParallelTask *task, void *context);

// The number of threads to plan for. It starts as the number of processors that this process may use.
int parallel_threads(void);
void parallel_set_threads(int count);

// The pool has threads only while it has users; the last release joins them, so that the code can unload.
void parallel_retain(void);
void parallel_release(void);
