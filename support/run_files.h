/* The regular files that one run of a program reads and writes. input.c and output.c report them here, so that no
 * command has to remember two rules:
 *  - an output is neither an input nor another output, unless the command updates that file in place;
 *  - no output is committed if an input has changed meanwhile.
 * A library has no such thing as a run, so nothing is recorded, and every check passes, until run_files_watch. */
#pragma once

#include "support/file_stamp.h"

/* Before any other thread starts. */
void run_files_watch(void);

/* If `output` is the same file as `input`, lets it replace that and returns true. */
bool run_files_allow_update(const char *output, const char *input);

/* Also fails if `path` was opened before and held something else then. */
bool run_files_add_input(const char *path, const struct stat *status, bool is_mapped, Error *err);

/* `existing` is the file that is there now, or NULL. `destination` is the path that it will be renamed to, or NULL if
 * `existing` is written in place. */
bool run_files_add_output(const char *name, const char *destination, const struct stat *existing, Error *err);

/* The file is gone, and a new one may get its inode. */
void run_files_forget(const struct stat *replaced);

/* Says that something has been made from the inputs, so that the next run_files_check looks at them again. */
void run_files_note_result(void);

/* Fails if a mapped input has changed. */
bool run_files_check(Error *err);

/* The name of such an input, or NULL. Always looks, and is safe in a signal handler. */
const char *run_files_changed_input(void);
