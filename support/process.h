/* Running another program, without a shell, so that to whoever started this one the two behave as one process:
 * signals that end, stop or continue this process reach the program, and it dies if this process is killed outright.
 * One program at a time, while no other thread runs. */
#pragma once

#include "support/buffer.h"
#include "support/error.h"

typedef struct {
    const char *const *words;  /* ends with NULL; the first is looked for on the PATH */
    Buffer *output, *messages; /* collect standard output and standard error; NULL leaves them to the program */

    /* It stands for this process, so what it makes of a signal is final. Otherwise the signal ends this one too. */
    bool has_last_word;

    /* Optional. Called when more has been collected, or when `event` can be read. Returning false kills the program. */
    bool (*keep_going)(void *context);
    void *context;
    int event; /* a descriptor, or 0 for none */
} Process;

/* `status` is as waitpid gives it. Fails only if the program cannot start; `status` is then what a shell would give. */
bool process_run(const Process *process, int *status, Error *err);

/* From here on a signal that would end this process waits: for the next process_run, whose program it ends at
 * once, or for process_end_as. That leaves time to remove temporary files. */
void process_defer_signals(void);
bool process_signal_waits(void);

/* Ends this process with the program's exit code or signal, unless a deferred signal ends it first. */
void process_end_as(int status) __attribute__((noreturn));
