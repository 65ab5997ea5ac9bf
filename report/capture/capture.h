/* Compiling as usual, and keeping the IR that a profile applies to. */
#pragma once

#include "support/buffer.h"
#include "support/error.h"

typedef struct {
    const char *folder;
    char *const *words;    /* the compiler's command, as given */
    char *const *expanded; /* the same with its response files expanded */
    bool on_terminal;      /* standard error is one */
    const Diagnostics *diagnostics;
} CaptureJob;

typedef struct {
    int status;      /* the compiler's, as waitpid gives it */
    Buffer messages; /* its standard error, where that had to be intercepted */
} CaptureResult;

/* Fails only if the compiler cannot be started. Failing to keep the IR is a warning, so that the build goes on. */
bool capture_run(const CaptureJob *job, CaptureResult *result, Error *err);
