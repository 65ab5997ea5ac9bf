/* What every program does around its own work: process set-up, --help, --version and messages. */
#pragma once

#include "support/options.h"

typedef struct {
    const char *name;  /* "pgo-profdata merge" */
    const char *usage; /* what follows the name */
    const char *summary;
    const char *examples; /* whole lines, indented by two spaces */
} Command;

typedef struct {
    int argc;
    char **argv;       /* with each @file expanded */
    StringArray typed; /* as it was given */
} CommandLine;

/* Returns the exit status. */
typedef int ToolBody(const CommandLine *line);

/* All of main: runs `body` after tool_start, with a full stack and with its files watched (support/run_files.h). */
void tool_main(int argc, char **argv, ToolBody *body) __attribute__((noreturn));

/* Expands @file arguments, and makes signals remove unfinished outputs. A launcher, whose files are the compiler's
 * business, calls only this. */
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
