/* Progress of long work: one line on standard error if that is a terminal, and nothing otherwise. */
#pragma once

#include <stddef.h>

/* Shows "activity: done of total" from half a second after the first call, and erases it once `done` is `total`. */
void progress_update(const char *activity, size_t done, size_t total);

/* Erases the line, so that something else can be printed. */
void progress_clear(void);
