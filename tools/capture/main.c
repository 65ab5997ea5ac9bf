#include "report/capture/capture.h"
#include "support/process.h"
#include "tools/common/tool.h"

#include <stdlib.h>

static const Option options[] = {
    {"dir", NULL, OPTION_STRING, offsetof(CaptureJob, folder), "where to keep the IR; $PGO_CAPTURE_DIR by default"},
    {"fit", NULL, OPTION_FLAG, offsetof(CaptureJob, fit),
     "carry the command's profile to the code that it compiles; also if $PGO_CAPTURE_FIT is 1"},
    {0},
};

static const Command command = {
    "pgo-capture", "[--dir DIR] [--fit] COMPILER [ARGUMENTS]",
    "Runs clang or rustc as usual, and keeps the IR that a profile applies to, or carries the profile to it.",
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
    int own_count = compiler_position(argc, argv);
    CaptureJob job = {getenv("PGO_CAPTURE_DIR"), argv + own_count, &tool_diagnostics};
    const char *fit = getenv("PGO_CAPTURE_FIT");
    if (fit && *fit && !bytes_in_list(bytes_of(fit), "0 1"))
        return tool_failf("PGO_CAPTURE_FIT is '%s'; it may be 0 or 1", fit);
    job.fit = fit && *fit == '1';
    Arena arena = {0};
    char **own = ARENA_COPY(&arena, char *, argv, own_count + 1);
    own[own_count] = NULL;
    tool_start(&own_count, &own);
    tool_parse(&command, &(OptionGroup){"Options", options, &job}, 1, own_count, own, &arena, &(StringArray){0});
    if (!job.words[0])
        tool_exit(tool_failf("no compiler given; --help shows examples"));
    job.folder = job.folder && job.folder[0] ? job.folder : NULL;
    if (!job.folder && !job.fit)
        tool_exit(tool_failf("no folder given; use --dir or set PGO_CAPTURE_DIR, or use --fit"));
    int status;
    Error err;
    if (!capture_run(&job, &status, &err))
        tool_fail(&err);
    process_end_as(status);
}
