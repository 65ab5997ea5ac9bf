#include "support/tasks.h"

#include "support/memory.h"
#include "support/parallel.h"

typedef struct {
    Arena scratch;
    Error err;
} TaskWorker;

typedef struct {
    FallibleTask *task;
    void *context;
    TaskWorker *workers;
    FirstError failure;
    const Diagnostics *watcher;
    const char *activity;
    size_t count;
} TaskJob;

static void run_task(void *context, size_t index, uint32_t number)
{
    TaskJob *job = context;
    TaskWorker *worker = &job->workers[number];
    if (first_error_precedes(&job->failure, index))
        return;
    if (number == 0)
        diagnostics_progress(job->watcher, job->activity, index, job->count);
    arena_reset(&worker->scratch);
    if (!job->task(job->context, index, number, &worker->scratch, &worker->err))
        first_error_record(&job->failure, index, &worker->err);
}

bool tasks_run_watched(size_t count, uint32_t workers, FallibleTask *task, void *context, const Diagnostics *watcher,
                       const char *activity, Error *err)
{
    TaskJob job = {task,     context, checked_calloc(workers, sizeof(TaskWorker)), first_error_into(err), watcher,
                   activity, count};
    parallel_for(count, workers, run_task, &job);
    diagnostics_progress(watcher, activity, count, count);
    for (uint32_t i = 0; i < workers; i++)
        arena_free(&job.workers[i].scratch);
    free(job.workers);
    return !first_error_happened(&job.failure);
}
