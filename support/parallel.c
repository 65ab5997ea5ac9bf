#include "support/parallel.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MOST_WORKERS = 256, STACK_SIZE = 8 << 20 };

typedef struct {
    ParallelTask *task;
    void *context;
    size_t count, next;
    cpu_set_t cores; /* where the caller may run */
} Job;

typedef struct {
    Job *job;
    uint32_t number;
    pthread_t thread;
} Worker;

uint32_t parallel_workers(uint32_t requested, size_t most_useful)
{
    cpu_set_t cores;
    if (requested == 0 && most_useful > 1 && sched_getaffinity(0, sizeof cores, &cores) == 0)
        requested = (uint32_t)CPU_COUNT(&cores);
    size_t workers = MIN(MIN((size_t)requested, most_useful), (size_t)MOST_WORKERS);
    return workers ? (uint32_t)workers : 1;
}

static void *work(void *argument)
{
    const Worker *worker = argument;
    Job *job = worker->job;
    for (size_t index; (index = __atomic_fetch_add(&job->next, 1, __ATOMIC_RELAXED)) < job->count;)
        job->task(job->context, index, worker->number);
    return NULL;
}

static void *start_worker(void *argument)
{
    const Worker *worker = argument;
    sched_setaffinity(0, sizeof(cpu_set_t), &worker->job->cores);
    return work(argument);
}

/* Linux often queues a new thread behind its busy parent, and moves it only milliseconds later. */
static void start_on_other_cores(Job *job, pthread_attr_t *attributes)
{
    sched_getaffinity(0, sizeof job->cores, &job->cores);
    cpu_set_t others = job->cores;
    CPU_CLR(sched_getcpu(), &others);
    if (CPU_COUNT(&others))
        pthread_attr_setaffinity_np(attributes, sizeof others, &others);
}

void parallel_for(size_t count, uint32_t workers, ParallelTask *task, void *context)
{
    Job job = {task, context, count, 0};
    Worker crew[MOST_WORKERS];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    if (workers > 1 && count > 1)
        start_on_other_cores(&job, &attributes);
    uint32_t started = 1;
    /* If a thread cannot start, the others take its share. */
    for (; started < workers && started < count && started < MOST_WORKERS; started++) {
        crew[started] = (Worker){.job = &job, .number = started};
        if (pthread_create(&crew[started].thread, &attributes, start_worker, &crew[started]) != 0)
            break;
    }
    pthread_attr_destroy(&attributes);
    crew[0] = (Worker){.job = &job};
    work(&crew[0]);
    for (uint32_t i = 1; i < started; i++)
        pthread_join(crew[i].thread, NULL);
}

void call_with_full_stack(void *(*function)(void *context), void *context)
{
    struct rlimit limit;
    bool has_enough = gettid() == getpid() && getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur >= STACK_SIZE;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_t thread;
    if (!has_enough && pthread_create(&thread, &attributes, function, context) == 0)
        pthread_join(thread, NULL);
    else
        function(context);
    pthread_attr_destroy(&attributes);
}

void first_error_record(FirstError *first, size_t index, const Error *err)
{
    pthread_mutex_lock(&first->lock);
    if (index < first->index) {
        __atomic_store_n(&first->index, index, __ATOMIC_RELAXED);
        *first->err = *err;
    }
    pthread_mutex_unlock(&first->lock);
}
