/* Independent tasks on several threads. Results must not depend on which worker runs which task. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* `requested`, or one per available core if that is 0, but no more than `most_useful`, and at least 1. */
uint32_t parallel_workers(uint32_t requested, size_t most_useful);

typedef void ParallelTask(void *context, size_t index, uint32_t worker);

/* Runs task 0 to count - 1, started in that order, with `worker` below `workers`. The caller is worker 0. */
void parallel_for(size_t count, uint32_t workers, ParallelTask *task, void *context);
