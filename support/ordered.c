#include "support/ordered.h"

#include "support/memory.h"
#include "support/parallel.h"

#include <pthread.h>

typedef struct {
    const OrderedWork *work;
    size_t slot_count;
    pthread_mutex_t lock; /* guards what follows */
    pthread_cond_t slot_freed;
    bool *ready;
    size_t committed;
    bool committing, stopped;
} Queue;

static bool wait_for_slot(Queue *queue, size_t index)
{
    pthread_mutex_lock(&queue->lock);
    while (!queue->stopped && index >= queue->committed + queue->slot_count)
        pthread_cond_wait(&queue->slot_freed, &queue->lock);
    bool stopped = queue->stopped;
    pthread_mutex_unlock(&queue->lock);
    return !stopped;
}

/* Called with the lock held, which it lets go of during each commit. */
static void commit_ready_items(Queue *queue)
{
    queue->committing = true;
    for (size_t slot; !queue->stopped && queue->ready[slot = queue->committed % queue->slot_count];) {
        size_t index = queue->committed;
        pthread_mutex_unlock(&queue->lock);
        bool go_on = queue->work->commit(queue->work->context, index, slot);
        pthread_mutex_lock(&queue->lock);
        queue->ready[slot] = false;
        queue->committed++;
        queue->stopped = !go_on;
        pthread_cond_broadcast(&queue->slot_freed);
    }
    queue->committing = false;
}

static void run_item(void *context, size_t index, uint32_t worker)
{
    (void)worker;
    Queue *queue = context;
    if (!wait_for_slot(queue, index))
        return;
    size_t slot = index % queue->slot_count;
    queue->work->prepare(queue->work->context, index, slot);
    pthread_mutex_lock(&queue->lock);
    queue->ready[slot] = true;
    if (!queue->committing)
        commit_ready_items(queue);
    pthread_mutex_unlock(&queue->lock);
}

bool ordered_run(size_t count, uint32_t workers, const OrderedWork *work)
{
    Queue queue = {work, ordered_slot_count(workers), PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
    queue.ready = checked_calloc(queue.slot_count, sizeof *queue.ready);
    parallel_for(count, workers, run_item, &queue);
    free(queue.ready);
    return !queue.stopped;
}
