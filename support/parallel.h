/* Independent tasks on several threads. Results must not depend on which worker runs which task. */
#pragma once

#include "support/error.h"

#include <pthread.h>

/* `requested`, or one per available core if that is 0, but no more than `most_useful`, and at least 1. */
uint32_t parallel_workers(uint32_t requested, size_t most_useful);

typedef void ParallelTask(void *context, size_t index, uint32_t worker);

/* Runs task 0 to count - 1, started in that order, with `worker` below `workers`. The caller is worker 0. */
void parallel_for(size_t count, uint32_t workers, ParallelTask *task, void *context);

/* From now on threads stay for the next parallel_for, which spares a run of short stages their start and end. For a
 * program that does not fork, before any other thread starts; a library leaves no threads behind. */
void parallel_keep_helpers(void);

/* Calls `function` with a stack that is large enough for every documented depth of input: on this thread if it is the
 * main one and its limit allows, and otherwise on a new one. */
void call_with_full_stack(void *(*function)(void *context), void *context);

/* Keeps the error of the earliest task that failed, so that the message does not depend on timing. */
typedef struct {
    size_t index;
    Error *err;
    pthread_mutex_t lock;
} FirstError;

static inline FirstError first_error_into(Error *err)
{
    FirstError first = {SIZE_MAX, err, PTHREAD_MUTEX_INITIALIZER};
    return first;
}

void first_error_record(FirstError *first, size_t index, const Error *err);

/* If so, task `index` need not run. */
static inline bool first_error_precedes(const FirstError *first, size_t index)
{
    return __atomic_load_n(&first->index, __ATOMIC_RELAXED) < index;
}

static inline bool first_error_happened(const FirstError *first)
{
    return first_error_precedes(first, SIZE_MAX);
}
