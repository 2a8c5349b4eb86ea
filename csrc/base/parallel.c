#define _POSIX_C_SOURCE 200809L // for clock_gettime and signal masks
#include "base/parallel.h"

#include "base/processors.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

// Waking a thread takes about this long, so waiting that long awake for a frame's next phase is never a loss.
#define SPIN_NANOSECONDS 60000
#define STACK_BYTES (4 << 20) // the host's thread-local variables come out of this too

typedef struct {
    ParallelTask *task;
    void *context;
    size_t count;
    int workers, joined;
    fenv_t environment; // the host may have changed rounding, and every thread must round alike
    _Alignas(64) atomic_size_t next;
} Loop;

static struct {
    pthread_mutex_t owner; // held for a whole loop, and to start or stop threads
    pthread_t threads[MAX_THREADS];
    int started, users;

    pthread_mutex_t lock; // guards what follows; the atomics may be read without it
    pthread_cond_t work, done;
    Loop *loop; // NULL unless helpers may still join
    bool stopping;
    atomic_uint generation, helping;
} pool = {.owner = PTHREAD_MUTEX_INITIALIZER,
          .lock = PTHREAD_MUTEX_INITIALIZER,
          .work = PTHREAD_COND_INITIALIZER,
          .done = PTHREAD_COND_INITIALIZER};

static atomic_int planned_threads;

static int64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

// Returns, with the lock held, once `counter` equals `value`, or once it differs if `equal` is false.
static void await(atomic_uint *counter, unsigned value, bool equal, pthread_cond_t *signal) {
    int64_t deadline = nanoseconds() + SPIN_NANOSECONDS;
    while ((*counter == value) != equal && nanoseconds() < deadline)
        sched_yield();
    pthread_mutex_lock(&pool.lock);
    while ((*counter == value) != equal)
        pthread_cond_wait(signal, &pool.lock);
}

static void run_tasks(Loop *loop, int worker) {
    for (size_t index = loop->next++; index < loop->count; index = loop->next++)
        loop->task(loop->context, index, worker);
}

static void *help(void *unused) {
    for (unsigned seen = 0;;) {
        await(&pool.generation, seen, false, &pool.work);
        seen = pool.generation;
        if (pool.stopping)
            break;
        Loop *loop = pool.loop;
        if (loop && loop->joined < loop->workers) {
            int worker = loop->joined++;
            pool.helping++;
            pthread_mutex_unlock(&pool.lock);
            fesetenv(&loop->environment);
            run_tasks(loop, worker);
            pthread_mutex_lock(&pool.lock);
            if (--pool.helping == 0)
                pthread_cond_signal(&pool.done);
        }
        pthread_mutex_unlock(&pool.lock);
    }
    pthread_mutex_unlock(&pool.lock);
    return unused;
}

static void start_threads(int count) {
    pthread_attr_t attributes;
    if (pool.started >= count || pthread_attr_init(&attributes) != 0)
        return;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
#ifndef _WIN32
    // The host's signal handlers expect the host's threads.
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
#endif
    while (pool.started < count && pthread_create(&pool.threads[pool.started], &attributes, help, NULL) == 0)
        pool.started++;
#ifndef _WIN32
    pthread_sigmask(SIG_SETMASK, &before, NULL);
#endif
    pthread_attr_destroy(&attributes);
}

static void announce(Loop *loop, bool stopping) {
    pthread_mutex_lock(&pool.lock);
    pool.loop = loop;
    pool.stopping = stopping;
    pool.generation += loop || stopping;
    pthread_mutex_unlock(&pool.lock);
    if (loop || stopping)
        pthread_cond_broadcast(&pool.work);
}

void parallel_for(size_t count, int workers, ParallelTask *task, void *context) {
    if (workers < 2 || count < 2 || pthread_mutex_trylock(&pool.owner) != 0) {
        for (size_t index = 0; index < count; index++)
            task(context, index, 0);
        return;
    }
    Loop loop = {task, context, count, (int)MIN((size_t)workers, count), .joined = 1};
    fegetenv(&loop.environment);
    if (pool.users > 0)
        start_threads(loop.workers - 1);
    announce(&loop, false);
    run_tasks(&loop, 0);
    announce(NULL, false);
    await(&pool.helping, 0, true, &pool.done);
    pthread_mutex_unlock(&pool.lock);
    pthread_mutex_unlock(&pool.owner);
}

// The indices that a worker has yet to run: the first in the low half of a word, and the end in the high
// half.
typedef struct {
    _Alignas(64) _Atomic uint64_t bounds;
} IndexRun;

typedef struct {
    ParallelTask *task;
    void *context;
    size_t run_count;
    IndexRun runs[MAX_THREADS];
} RunLoop;

static uint64_t run_bounds(uint64_t first, uint64_t end) {
    return end << 32 | first;
}

// Moves the later half of what is left of another run to an empty one. Returns false if all are empty.
static bool steal_run(RunLoop *loop, size_t own) {
    for (size_t k = 1; k < loop->run_count; k++) {
        IndexRun *other = &loop->runs[(own + k) % loop->run_count];
        for (uint64_t bounds = other->bounds; (uint32_t)bounds < bounds >> 32;) {
            uint64_t first = (uint32_t)bounds, end = bounds >> 32, middle = (first + end) / 2;
            if (atomic_compare_exchange_weak(&other->bounds, &bounds, run_bounds(first, middle))) {
                loop->runs[own].bounds = run_bounds(middle, end);
                return true;
            }
        }
    }
    return false;
}

static void finish_runs(void *context, size_t own, int worker) {
    RunLoop *loop = context;
    _Atomic uint64_t *left = &loop->runs[own].bounds;
    do {
        for (uint64_t bounds = (*left)++; (uint32_t)bounds < bounds >> 32; bounds = (*left)++)
            loop->task(loop->context, (uint32_t)bounds, worker);
    } while (steal_run(loop, own));
}

void parallel_for_neighbors(uint32_t count, int workers, ParallelTask *task, void *context) {
    RunLoop loop; // too large to zero for each small pass
    loop.task = task, loop.context = context;
    loop.run_count = MIN(count, (uint32_t)workers);
    for (uint64_t k = 0; k < loop.run_count; k++)
        atomic_init(&loop.runs[k].bounds,
                    run_bounds(count * k / loop.run_count, count * (k + 1) / loop.run_count));
    parallel_for(loop.run_count, workers, finish_runs, &loop);
}

int parallel_threads(void) {
    if (planned_threads == 0)
        parallel_set_threads(processor_count());
    return planned_threads;
}

void parallel_set_threads(int count) {
    planned_threads = CLAMP(count, 1, MAX_THREADS);
}

#ifndef _WIN32
// A child has none of the parent's threads, and its locks may be held by them.
static void forget_threads(void) {
    pthread_mutex_init(&pool.owner, NULL);
    pthread_mutex_init(&pool.lock, NULL);
    pthread_cond_init(&pool.work, NULL);
    pthread_cond_init(&pool.done, NULL);
    pool.started = 0;
    pool.loop = NULL;
    pool.stopping = false;
    pool.helping = 0;
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(NULL, NULL, forget_threads);
}
#endif

void parallel_retain(void) {
    pthread_mutex_lock(&pool.owner);
    pool.users++;
    pthread_mutex_unlock(&pool.owner);
}

void parallel_release(void) {
    pthread_mutex_lock(&pool.owner);
    if (--pool.users == 0) {
        announce(NULL, true);
        while (pool.started > 0)
            pthread_join(pool.threads[--pool.started], NULL);
        announce(NULL, false);
    }
    pthread_mutex_unlock(&pool.owner);
}
