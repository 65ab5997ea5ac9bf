#include "support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { READ_SIZE = 64 * 1024, GRACE_MILLISECONDS = 50, STATUS_NOT_FOUND = 127, STATUS_CANNOT_RUN = 126 };

/* What the parent waits on. The first two are the reading ends of pipes, or -1. */
enum { WATCH_OUTPUT, WATCH_MESSAGES, WATCH_EVENT, WATCH_SIGNALS, WATCH_COUNT };

typedef struct {
    const Process *process;
    pid_t child;
    struct pollfd watched[WATCH_COUNT];
    sigset_t mask_before, waiting; /* blocked, and pending, before the run */
    int passed_on;                 /* the last signal that would have ended this process, or 0 */
    sighandler_t on_child_before;
} Run;

static const int ending_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU};

static sigset_t with_ending_signals(sigset_t set, int (*change)(sigset_t *, int))
{
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
        change(&set, ending_signals[i]);
    return set;
}

static sigset_t set_of(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

void process_defer_signals(void)
{
    sigset_t deferred = with_ending_signals(set_of(SIGTERM), sigaddset);
    pthread_sigmask(SIG_BLOCK, &deferred, NULL);
}

bool process_signal_waits(void)
{
    sigset_t waiting;
    sigpending(&waiting);
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
        if (sigismember(&waiting, ending_signals[i]))
            return true;
    return false;
}

/* Tells the parent through `report` if it fails. */
static void become_program(const Run *run, pid_t parent, const int writing_ends[2], int report)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(STATUS_CANNOT_RUN);
    for (int i = 0; i < 2; i++)
        if (writing_ends[i] >= 0)
            dup2(writing_ends[i], STDOUT_FILENO + i);
    /* A signal that comes before exec must not run the parent's handler here. */
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++) {
        if (signal(ending_signals[i], SIG_DFL) == SIG_IGN)
            signal(ending_signals[i], SIG_IGN);
        if (sigismember(&run->waiting, ending_signals[i]))
            raise(ending_signals[i]);
    }
    signal(SIGXFSZ, SIG_DFL); /* our programs ignore it */
    signal(SIGCHLD, run->on_child_before);
    sigset_t mask = with_ending_signals(run->mask_before, sigdelset);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    execvp(run->process->words[0], (char *const *)run->process->words);
    int failure = errno;
    _exit(write(report, &failure, sizeof failure) < 0 || failure == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

static void close_if_open(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

/* Returns an errno. */
static int start(Run *run)
{
    const Buffer *collected[2] = {run->process->output, run->process->messages};
    int writing_ends[2] = {-1, -1}, report[2] = {-1, -1}, failure = 0;
    for (int i = 0; i < 2; i++) {
        int ends[2] = {-1, -1};
        if (collected[i] && pipe2(ends, O_CLOEXEC) != 0)
            failure = errno;
        run->watched[i].fd = ends[0];
        writing_ends[i] = ends[1];
    }
    pid_t parent = getpid();
    if (!failure && (pipe2(report, O_CLOEXEC) != 0 || (run->child = fork()) < 0))
        failure = errno;
    if (!failure && run->child == 0)
        become_program(run, parent, writing_ends, report[1]);
    close_if_open(&writing_ends[0]);
    close_if_open(&writing_ends[1]);
    close_if_open(&report[1]);
    if (!failure && read(report[0], &failure, sizeof failure) < 0)
        failure = errno;
    close_if_open(&report[0]);
    return failure;
}

/* Lets a blocked signal take its effect on this process. */
static void suffer(int number)
{
    sigset_t own = set_of(number), before;
    raise(number);
    pthread_sigmask(SIG_UNBLOCK, &own, &before);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void pass_on_signal(Run *run)
{
    struct signalfd_siginfo info;
    if (read(run->watched[WATCH_SIGNALS].fd, &info, sizeof info) != sizeof info || info.ssi_signo == SIGCHLD)
        return;
    int number = (int)info.ssi_signo;
    if (number == SIGTSTP) {
        kill(run->child, SIGTSTP);
        suffer(SIGTSTP);
        kill(run->child, SIGCONT);
        return;
    }
    /* If the whole process group was signalled, a second signal would cut the program's own tidying short. */
    sigset_t child_ended = set_of(SIGCHLD);
    sigtimedwait(&child_ended, NULL, &(struct timespec){0, GRACE_MILLISECONDS * 1000000L});
    kill(run->child, number);
    run->passed_on = number;
}

/* Returns whether anything came. */
static bool collect(Run *run)
{
    Buffer *collected[2] = {run->process->output, run->process->messages};
    bool any = false;
    for (int i = 0; i < 2; i++) {
        if (run->watched[i].fd < 0 || !run->watched[i].revents)
            continue;
        ssize_t got = read(run->watched[i].fd, buffer_reserve(collected[i], READ_SIZE), READ_SIZE);
        if (got <= 0)
            close_if_open(&run->watched[i].fd);
        else
            collected[i]->size += (size_t)got;
        any |= got > 0;
    }
    return any;
}

static void attend(Run *run, int *status)
{
    const Process *process = run->process;
    while (waitpid(run->child, status, WNOHANG) == 0) {
        if (poll(run->watched, WATCH_COUNT, -1) < 0)
            continue;
        bool has_news = collect(run) || run->watched[WATCH_EVENT].revents;
        if (has_news && process->keep_going && !process->keep_going(process->context))
            kill(run->child, SIGKILL);
        if (run->watched[WATCH_SIGNALS].revents)
            pass_on_signal(run);
    }
    /* Only what is there already: a daemon that the program started may hold the pipes open. */
    while (poll(run->watched, WATCH_EVENT, 0) > 0)
        collect(run);
}

bool process_run(const Process *process, int *status, Error *err)
{
    Run run = {process, .on_child_before = signal(SIGCHLD, SIG_DFL)};
    sigset_t heard = with_ending_signals(set_of(SIGCHLD), sigaddset);
    sigaddset(&heard, SIGTSTP);
    pthread_sigmask(SIG_BLOCK, &heard, &run.mask_before);
    sigpending(&run.waiting);
    for (int i = 0; i < WATCH_COUNT; i++)
        run.watched[i] = (struct pollfd){i == WATCH_EVENT && process->event ? process->event : -1, POLLIN};
    run.watched[WATCH_SIGNALS].fd = signalfd(-1, &heard, SFD_CLOEXEC);
    int failure = run.watched[WATCH_SIGNALS].fd < 0 ? errno : start(&run);
    *status = W_EXITCODE(STATUS_CANNOT_RUN, 0);
    if (run.child > 0)
        attend(&run, status);
    close_if_open(&run.watched[WATCH_OUTPUT].fd);
    close_if_open(&run.watched[WATCH_MESSAGES].fd);
    close_if_open(&run.watched[WATCH_SIGNALS].fd);
    signal(SIGCHLD, run.on_child_before);
    if (run.passed_on && !process->has_last_word)
        raise(run.passed_on);
    pthread_sigmask(SIG_SETMASK, &run.mask_before, NULL);
    return !failure || error_set(err, "cannot run '%s': %s", process->words[0], strerror(failure));
}

void process_end_as(int status)
{
    fflush(NULL);
    /* A core file of this process would replace the program's. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (WIFSIGNALED(status)) {
        signal(WTERMSIG(status), SIG_DFL);
        suffer(WTERMSIG(status));
    }
    sigset_t deferred = with_ending_signals(set_of(SIGTERM), sigaddset);
    pthread_sigmask(SIG_UNBLOCK, &deferred, NULL);
    _exit(WEXITSTATUS(status));
}
