/* Items that are prepared on several threads and then committed one at a time, in order. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    /* An item owns its slot from the start of `prepare` to the end of `commit`. */
    void (*prepare)(void *context, size_t index, size_t slot);
    /* After one returns false, no more items are committed, though some may still be prepared. */
    bool (*commit)(void *context, size_t index, size_t slot);
    void *context;
} OrderedWork;

/* How many items can be under way at once. */
static inline size_t ordered_slot_count(uint32_t workers)
{
    return workers > 1 ? 2 * (size_t)workers : 1;
}

/* False if a commit stopped the work. */
bool ordered_run(size_t count, uint32_t workers, const OrderedWork *work);
