#include "tools/common/progress.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

static const double first_delay = 0.5, update_interval = 0.1;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

Progress progress_start(const char *activity)
{
    return (Progress){activity, now() + first_delay, isatty(STDERR_FILENO)};
}

void progress_update(void *progress, size_t done, size_t total)
{
    Progress *p = progress;
    if (done == total)
        progress_clear(p);
    if (done == total || !p->enabled || now() < p->next_time)
        return;
    p->next_time = now() + update_interval;
    p->visible = true;
    fprintf(stderr, "\r%s: %zu of %zu\033[K", p->activity, done, total);
    fflush(stderr);
}

void progress_clear(Progress *progress)
{
    if (!progress->visible)
        return;
    progress->visible = false;
    fputs("\r\033[K", stderr);
    fflush(stderr);
}
