#include "support/file_stamp.h"

#include "support/memory.h"

#include <unistd.h>

FileStamp *file_stamp_create(const char *path, const struct stat *status)
{
    size_t size = strlen(path) + 1;
    FileStamp *stamp = checked_malloc(sizeof *stamp + size);
    stamp->status = *status;
    memcpy(stamp->path, path, size);
    return stamp;
}

bool file_was_written(const struct stat *before, const struct stat *now)
{
    return before->st_size != now->st_size || before->st_mtim.tv_sec != now->st_mtim.tv_sec ||
           before->st_mtim.tv_nsec != now->st_mtim.tv_nsec;
}

bool file_stamp_is_stale(const FileStamp *stamp)
{
    struct stat now;
    return (strcmp(stamp->path, "-") == 0 ? fstat(STDIN_FILENO, &now) : stat(stamp->path, &now)) == 0 &&
           file_is_same(&stamp->status, &now) && file_was_written(&stamp->status, &now);
}
