#include "lto/output_set.h"

#include "support/input.h"
#include "support/parallel.h"
#include "support/tasks.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

/* Replacing a file mostly waits for the disk to let go of the old one, so more threads than cores help. */
enum { MOST_COMMITTERS = 16, FILES_PER_COMMITTER = 3, FILES_PER_TOUCHER = 100 };

OutputSet output_set_empty(void)
{
    return (OutputSet){.lock = PTHREAD_MUTEX_INITIALIZER};
}

bool output_set_add(OutputSet *set, Output *output, Error *err)
{
    output_set_rebuildable(output);
    bool ok = output_finish(output, err);
    pthread_mutex_lock(&set->lock);
    ARRAY_PUSH(&set->arena, &set->finished, output);
    pthread_mutex_unlock(&set->lock);
    return ok;
}

static bool file_holds(const char *path, Bytes contents)
{
    struct stat status;
    Input input;
    if (stat(path, &status) != 0 || (size_t)status.st_size != contents.size || !input_peek(&input, path))
        return false;
    bool same = bytes_equal(input.contents, contents);
    input_close(&input);
    return same;
}

bool output_set_write(OutputSet *set, const char *path, Bytes contents, Error *err)
{
    bool is_unchanged = file_holds(path, contents);
    pthread_mutex_lock(&set->lock);
    ARRAY_PUSH(&set->arena, &set->paths, arena_bytes(&set->arena, bytes_of(path)));
    if (is_unchanged && !set->keep_time_stamps)
        ARRAY_PUSH(&set->arena, &set->unchanged, ARRAY_LAST(&set->paths).data);
    pthread_mutex_unlock(&set->lock);
    if (is_unchanged)
        return true;
    Output *output = output_open(path, err);
    if (!output)
        return false;
    output_write(output, contents);
    return output_set_add(set, output, err);
}

static bool commit_one(void *context, size_t index, uint32_t worker, Arena *scratch, Error *err)
{
    (void)worker;
    (void)scratch;
    Output **slot = &((OutputSet *)context)->finished.items[index], *output = *slot;
    *slot = NULL;
    return output_commit(output, err);
}

static bool touch_one(void *context, size_t index, uint32_t worker, Arena *scratch, Error *err)
{
    (void)worker;
    (void)scratch;
    const char *path = ((const OutputSet *)context)->unchanged.items[index];
    return utimensat(AT_FDCWD, path, NULL, 0) == 0 || error_set(err, "%s: cannot write: %s", path, strerror(errno));
}

bool output_set_commit(OutputSet *set, Error *err)
{
    size_t touched = set->unchanged.count, replaced = set->finished.count;
    bool ok =
        tasks_run(touched, parallel_workers(0, touched / FILES_PER_TOUCHER), touch_one, set, err) &&
        tasks_run(replaced, parallel_workers(MOST_COMMITTERS, replaced / FILES_PER_COMMITTER), commit_one, set, err);
    output_set_discard(set);
    return ok;
}

void output_set_discard(OutputSet *set)
{
    ARRAY_EACH (output, &set->finished)
        output_discard(*output);
    arena_free(&set->arena);
    *set = output_set_empty();
}
