#include "tools/common/progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static const double first_delay = 0.5, update_interval = 0.1;

/* A process has one terminal, and so one such line. */
static struct {
    double next_time; /* of the next update, in seconds; 0 before the first call */
    bool enabled, visible;
} line;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

void progress_update(const char *activity, size_t done, size_t total)
{
    if (line.next_time == 0) {
        line.next_time = now() + first_delay;
        line.enabled = isatty(STDERR_FILENO);
    }
    if (done == total)
        progress_clear();
    if (done == total || !line.enabled || now() < line.next_time)
        return;
    line.next_time = now() + update_interval;
    line.visible = true;
    fprintf(stderr, "\r%s: %zu of %zu\033[K", activity, done, total);
    fflush(stderr);
}

void progress_clear(void)
{
    if (!line.visible)
        return;
    line.visible = false;
    fputs("\r\033[K", stderr);
    fflush(stderr);
}
