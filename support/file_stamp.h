/* Tells whether a regular file has been written to since it was opened. */
#pragma once

#include "support/error.h"

#include <sys/stat.h>

typedef struct {
    struct stat status;
    char path[]; /* "-" is standard input */
} FileStamp;

/* Release with free(). */
FileStamp *file_stamp_create(const char *path, const struct stat *status);

static inline bool file_is_same(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* For two looks at the same file. Only writing counts, not a new link or mode. */
bool file_was_written(const struct stat *before, const struct stat *now);

/* A file that was deleted or replaced by another is not stale: whoever has it open keeps its contents.
 * Safe in a signal handler. */
bool file_stamp_is_stale(const FileStamp *stamp);

#define FILE_CHANGED "the file changed while it was being read"
