#include "passes/sample/solver_pool.h"

#include "support/parallel.h"

/* Waking a thread costs more than solving a small function, so it waits until about this many blocks are queued. */
enum { WAKE_BLOCKS = 400 };

struct SolverPool {
    const SampleOptions *options;
    void (*produce)(void *context, SolverPool *pool);
    void *context;
    pthread_mutex_t lock;
    pthread_cond_t submitted, solved;
    Annotation *first, **end;
    size_t blocks_since_wake;
    bool closed;
};

/* Called, and returns, with the lock held. */
static void solve_unless_taken(SolverPool *pool, Annotation *annotation, Arena *scratch)
{
    if (annotation->taken)
        return;
    annotation->taken = true;
    pthread_mutex_unlock(&pool->lock);
    annotation_solve(annotation, pool->options, scratch);
    pthread_mutex_lock(&pool->lock);
    annotation->solved = true;
    pthread_cond_signal(&pool->solved);
}

static void work(void *context, size_t index, uint32_t worker)
{
    (void)worker;
    SolverPool *pool = context;
    if (index == 0)
        pool->produce(pool->context, pool);
    Arena scratch = {0};
    pthread_mutex_lock(&pool->lock);
    if (index == 0) {
        pool->closed = true;
        pthread_cond_broadcast(&pool->submitted);
    }
    while (pool->first || !pool->closed) {
        Annotation *annotation = pool->first;
        if (!annotation) {
            pthread_cond_wait(&pool->submitted, &pool->lock);
            continue;
        }
        if (!(pool->first = annotation->next))
            pool->end = &pool->first;
        solve_unless_taken(pool, annotation, &scratch);
    }
    pthread_mutex_unlock(&pool->lock);
    arena_free(&scratch);
}

void solver_pool_run(const SampleOptions *options, uint32_t workers, void (*produce)(void *context, SolverPool *pool),
                     void *context)
{
    SolverPool pool = {.options = options,
                       .produce = produce,
                       .context = context,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .submitted = PTHREAD_COND_INITIALIZER,
                       .solved = PTHREAD_COND_INITIALIZER};
    pool.end = &pool.first;
    parallel_for(workers, workers, work, &pool);
}

void solver_pool_submit(SolverPool *pool, Annotation *annotation)
{
    pthread_mutex_lock(&pool->lock);
    *pool->end = annotation;
    pool->end = &annotation->next;
    pool->blocks_since_wake += annotation->counts.cfg->block_count;
    if (pool->blocks_since_wake >= WAKE_BLOCKS) {
        pool->blocks_since_wake = 0;
        pthread_cond_signal(&pool->submitted);
    }
    pthread_mutex_unlock(&pool->lock);
}

void solver_pool_await(SolverPool *pool, Annotation *annotation, Arena *scratch)
{
    pthread_mutex_lock(&pool->lock);
    solve_unless_taken(pool, annotation, scratch);
    while (!annotation->solved)
        pthread_cond_wait(&pool->solved, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}
