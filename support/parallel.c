#include "support/parallel.h"

#include "support/memory.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MOST_WORKERS = 256, STACK_SIZE = 8 << 20, WATCHED_NANOSECONDS = 300 * 1000 };

typedef struct {
    ParallelTask *task;
    void *context;
    size_t count, next;
    uint32_t workers, joined; /* the caller included */
} Job;

/* Threads that help one caller at a time. A job never waits for a helper that has not come to it yet. */
typedef struct {
    pthread_mutex_t lock; /* for changing the next four, which await also reads without it */
    pthread_cond_t changed;
    Job *job;                 /* while helpers may join */
    uint32_t posted, working; /* jobs so far, and helpers at the latest */
    bool is_dismissed;
    uint32_t size;
    cpu_set_t cores; /* where the caller may run */
    pthread_t threads[MOST_WORKERS];
} Crew;

static Crew kept_crew;
static bool is_kept_crew_free;

uint32_t parallel_workers(uint32_t requested, size_t most_useful)
{
    cpu_set_t cores;
    if (requested == 0 && most_useful > 1 && sched_getaffinity(0, sizeof cores, &cores) == 0)
        requested = (uint32_t)CPU_COUNT(&cores);
    size_t workers = MIN(MIN((size_t)requested, most_useful), (size_t)MOST_WORKERS);
    return workers ? (uint32_t)workers : 1;
}

static void work(Job *job, uint32_t number)
{
    for (size_t index; (index = __atomic_fetch_add(&job->next, 1, __ATOMIC_RELAXED)) < job->count;)
        job->task(job->context, index, number);
}

/* With the lock held. */
static void announce(Crew *crew, uint32_t *counter, uint32_t value)
{
    __atomic_store_n(counter, value, __ATOMIC_RELAXED);
    pthread_cond_broadcast(&crew->changed);
}

static int64_t nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

/* With the lock held: returns once the counter is no longer `old`. Waking a core takes longer than most gaps between
 * two stages, so it first watches the counter for a while. */
static void await(Crew *crew, const uint32_t *counter, uint32_t old)
{
    pthread_mutex_unlock(&crew->lock);
    int64_t deadline = nanoseconds() + WATCHED_NANOSECONDS;
    while (__atomic_load_n(counter, __ATOMIC_RELAXED) == old && nanoseconds() < deadline)
        sched_yield();
    pthread_mutex_lock(&crew->lock);
    while (*counter == old)
        pthread_cond_wait(&crew->changed, &crew->lock);
}

static void *help(void *argument)
{
    Crew *crew = argument;
    sched_setaffinity(0, sizeof crew->cores, &crew->cores);
    memory_prepare_thread();
    pthread_mutex_lock(&crew->lock);
    for (uint32_t seen = 0; !crew->is_dismissed;) {
        if (crew->posted == seen) {
            await(crew, &crew->posted, seen);
            continue;
        }
        seen = crew->posted;
        Job *job = crew->job;
        if (!job || job->joined == job->workers)
            continue;
        uint32_t number = job->joined++;
        announce(crew, &crew->working, crew->working + 1);
        pthread_mutex_unlock(&crew->lock);
        work(job, number);
        pthread_mutex_lock(&crew->lock);
        announce(crew, &crew->working, crew->working - 1);
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

/* Linux often queues a new thread behind its busy parent, and moves it only milliseconds later; so it starts on another
 * core. If a thread cannot start, the others take its share. */
static void hire(Crew *crew, uint32_t size)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    cpu_set_t others = crew->cores;
    CPU_CLR(sched_getcpu(), &others);
    if (CPU_COUNT(&others))
        pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
    while (crew->size < size && pthread_create(&crew->threads[crew->size], &attributes, help, crew) == 0)
        crew->size++;
    pthread_attr_destroy(&attributes);
}

/* The first task is often the largest. It goes to the caller, whose memory is already mapped. */
static void run_with(Crew *crew, Job *job)
{
    job->next = 1;
    pthread_mutex_lock(&crew->lock);
    crew->job = job;
    announce(crew, &crew->posted, crew->posted + 1);
    pthread_mutex_unlock(&crew->lock);
    if (crew->size < job->workers - 1)
        hire(crew, job->workers - 1);
    job->task(job->context, 0, 0);
    work(job, 0);
    pthread_mutex_lock(&crew->lock);
    crew->job = NULL;
    while (crew->working)
        await(crew, &crew->working, crew->working);
    pthread_mutex_unlock(&crew->lock);
}

static void crew_init(Crew *crew)
{
    *crew = (Crew){PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP, PTHREAD_COND_INITIALIZER};
    sched_getaffinity(0, sizeof crew->cores, &crew->cores);
}

static void dismiss(Crew *crew)
{
    pthread_mutex_lock(&crew->lock);
    crew->is_dismissed = true;
    announce(crew, &crew->posted, crew->posted + 1);
    pthread_mutex_unlock(&crew->lock);
    for (uint32_t i = 0; i < crew->size; i++)
        pthread_join(crew->threads[i], NULL);
}

void parallel_keep_helpers(void)
{
    crew_init(&kept_crew);
    is_kept_crew_free = true;
}

void parallel_for(size_t count, uint32_t workers, ParallelTask *task, void *context)
{
    Job job = {task, context, count, 0, (uint32_t)MIN(MIN((size_t)workers, count), (size_t)MOST_WORKERS), 1};
    if (job.workers <= 1) {
        work(&job, 0);
    } else if (__atomic_exchange_n(&is_kept_crew_free, false, __ATOMIC_ACQUIRE)) {
        run_with(&kept_crew, &job);
        __atomic_store_n(&is_kept_crew_free, true, __ATOMIC_RELEASE);
    } else {
        Crew crew;
        crew_init(&crew);
        run_with(&crew, &job);
        dismiss(&crew);
    }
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
