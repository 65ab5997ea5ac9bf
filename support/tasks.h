/* Parallel tasks that can fail, each with scratch memory. */
#pragma once

#include "support/arena.h"
#include "support/error.h"

/* `scratch` is empty at the start of each task. */
typedef bool FallibleTask(void *context, size_t index, uint32_t worker, Arena *scratch, Error *err);

/* The error is that of the earliest task that fails; later ones may not run. */
bool tasks_run_watched(size_t count, uint32_t workers, FallibleTask *task, void *context, const Diagnostics *watcher,
                       const char *activity, Error *err);

static inline bool tasks_run(size_t count, uint32_t workers, FallibleTask *task, void *context, Error *err)
{
    return tasks_run_watched(count, workers, task, context, NULL, NULL, err);
}
