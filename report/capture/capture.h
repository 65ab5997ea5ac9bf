/* Compiling as usual, and keeping the IR that a profile applies to. */
#pragma once

#include "support/error.h"

typedef struct {
    const char *folder; /* NULL keeps nothing */
    char *const *words; /* the compiler's command, ending with NULL */
    const Diagnostics *diagnostics;
    bool fit; /* see fit.h */
} CaptureJob;

/* `status` is the compiler's, as waitpid gives it. Fails only if the compiler cannot be started or the profile cannot
 * be fitted. Failing to keep the IR is a warning, so that the build goes on. */
bool capture_run(const CaptureJob *job, int *status, Error *err);
