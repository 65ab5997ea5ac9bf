#include "report/capture/capture.h"
#include "tools/common/tool.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const Option options[] = {
    {"dir", NULL, OPTION_STRING, offsetof(CaptureJob, folder), "where to keep the IR; $PGO_CAPTURE_DIR by default"},
    {0},
};

static const Command command = {
    "pgo-capture", "--dir DIR COMPILER [ARGUMENTS]",
    "Runs clang or rustc as usual, and keeps the IR that a profile applies to, for pgo-report.",
    "  make CC=\"pgo-capture --dir $PWD/ir clang\" CFLAGS='-O2 -g -fprofile-use=p.profdata'\n"
    "  cmake -B build -DCMAKE_C_COMPILER_LAUNCHER=\"pgo-capture;--dir;$PWD/ir\"\n"
    "  PGO_CAPTURE_DIR=$PWD/ir RUSTC_WRAPPER=pgo-capture RUSTFLAGS=-Cprofile-use=$PWD/p.profdata cargo build "
    "--release\n"};

/* What follows the compiler's name is the compiler's. */
static int compiler_position(int argc, char **argv)
{
    int at = 1;
    while (at < argc && argv[at][0] == '-')
        at += bytes_ends_with(bytes_of(argv[at]), BYTES("-dir")) && !strchr(argv[at], '=') ? 2 : 1;
    return MIN(at, argc);
}

int main(int argc, char **argv)
{
    int first = compiler_position(argc, argv);
    CaptureJob job = {getenv("PGO_CAPTURE_DIR"), argv + first, NULL, isatty(STDERR_FILENO), &tool_diagnostics};
    tool_start(&argc, &argv);
    job.expanded = argv + first;
    Arena arena = {0};
    tool_parse(&command, &(OptionGroup){"Options", options, &job}, 1, first, argv, &arena, &(StringArray){0});
    if (!job.words[0] || !job.expanded[0])
        tool_exit(tool_failf("no compiler given; --help shows examples"));
    if (!job.folder || !job.folder[0])
        tool_exit(tool_failf("no folder given; use --dir or set PGO_CAPTURE_DIR"));

    /* The compiler gets Ctrl-C too. This process waits for it and tidies up first. */
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    CaptureResult result = {0};
    Error err;
    bool ran = capture_run(&job, &result, &err);
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (!ran)
        tool_exit(tool_fail(&err));
    fputs(buffer_c_string(&result.messages), stderr);
    if (WIFSIGNALED(result.status)) {
        fflush(stderr);
        signal(WTERMSIG(result.status), SIG_DFL);
        raise(WTERMSIG(result.status));
    }
    tool_exit(WEXITSTATUS(result.status));
}
