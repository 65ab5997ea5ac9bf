/* What every program does around its own work: process set-up, --help, --version and messages. */
#pragma once

#include "support/options.h"

typedef struct {
    const char *name;  /* "pgo-profdata merge" */
    const char *usage; /* what follows the name */
    const char *summary;
    const char *examples; /* whole lines, indented by two spaces */
} Command;

/* Call first. Expands @file arguments, and makes signals remove unfinished outputs. */
void tool_start(int *argc, char ***argv);

/* Parses the words after argv[0]. Ends the process after --help, --version or a mistake. */
void tool_parse(const Command *command, const OptionGroup *groups, size_t group_count, int argc, char **argv,
                Arena *arena, StringArray *positional);

typedef struct {
    const char *name, *summary;
    int (*run)(int argc, char **argv); /* argv[0] is the subcommand */
} Subcommand;

/* Runs the subcommand that argv[1] names and returns its exit status. */
int tool_dispatch(const Command *command, const Subcommand *subcommands, size_t count, int argc, char **argv);

/* Prints to standard error. */
extern const Diagnostics tool_diagnostics;

/* Both print "error: ..." and return the exit status 1. */
int tool_fail(const Error *err);
int tool_failf(const char *format, ...) PRINTF_LIKE(1);

/* Writes to standard output, and ends the process. */
void tool_print_and_exit(Bytes text) __attribute__((noreturn));

/* Ends the process without freeing anything, which is faster. */
void tool_exit(int status) __attribute__((noreturn));
