#include "report/capture/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { READ_SIZE = 64 * 1024 };

static int spawn(const char *const *words, int fd, int pipe_end, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none, ignored_here;
    sigemptyset(&none);
    sigemptyset(&ignored_here);
    sigaddset(&ignored_here, SIGXFSZ);
    posix_spawn_file_actions_init(&actions);
    if (pipe_end >= 0)
        posix_spawn_file_actions_adddup2(&actions, pipe_end, fd);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &ignored_here);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    int failure = posix_spawnp(child, words[0], &actions, &attributes, (char *const *)words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

bool process_run(const char *const *words, int fd, Buffer *collected, int *status, Error *err)
{
    int ends[2] = {-1, -1};
    pid_t child = 0;
    int failure = collected && pipe2(ends, O_CLOEXEC) != 0 ? errno : spawn(words, fd, ends[1], &child);
    if (ends[0] >= 0) {
        close(ends[1]);
        for (ssize_t got; (got = read(ends[0], buffer_reserve(collected, READ_SIZE), READ_SIZE)) > 0;)
            collected->size += (size_t)got;
        close(ends[0]);
    }
    if (!failure && waitpid(child, status, 0) < 0)
        failure = errno;
    return !failure || error_set(err, "cannot run '%s': %s", words[0], strerror(failure));
}
