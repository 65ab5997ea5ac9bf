/* Progress of long work: one line on standard error if that is a terminal, and nothing otherwise. */
#pragma once

#include "support/bytes.h"

typedef struct {
    const char *activity;
    double next_time; /* of the next update, in seconds */
    bool enabled, visible;
} Progress;

/* Work that ends within half a second shows nothing. */
Progress progress_start(const char *activity);

/* Shows "activity: done of total". `progress` is a Progress *, untyped so that this can be a library's callback.
 * One thread at a time. The line is erased once `done` is `total`. */
void progress_update(void *progress, size_t done, size_t total);

/* Erases the line. Call it at the end, and before printing anything else. */
void progress_clear(Progress *progress);
