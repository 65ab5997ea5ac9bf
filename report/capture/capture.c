#include "report/capture/capture.h"

#include "report/capture/compiler.h"
#include "report/capture/dumps.h"
#include "report/capture/process.h"
#include "support/input.h"
#include "support/release.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const CaptureJob *job;
    CompileCommand command;
    Release release;
    char *workspace; /* a folder of this process alone, in /tmp: rustc cuts LLVM's flags at any space in a path */
    Arena arena;
    Buffer intercepted;
} Capture;

static void make_folders(const char *path, Arena *arena)
{
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        mkdir(arena_bytes(arena, bytes_between(path, end)).data, 0777);
    }
}

static bool prepare(Capture *c, Error *err)
{
    const char *folder = c->job->folder, *compiler = c->job->words[c->command.compiler_words - 1];
    make_folders(folder, &c->arena);
    uint32_t release = compiler_release(&c->command, compiler, folder);
    c->release = release_traits(release);
    if (release < OLDEST_RELEASE)
        return error_set(err, "'%s' is not a clang or rustc on LLVM %d or later", compiler, OLDEST_RELEASE);
    if (c->command.is_rustc && !c->release.dumps_to_folder)
        return error_set(err, "this rustc cannot write its IR to a folder; that needs 1.78 or later");
    c->workspace = mkdtemp((char *)arena_bytes(&c->arena, BYTES("/tmp/pgo-capture-XXXXXX")).data);
    return c->workspace || error_set(err, "cannot make a folder in /tmp: %s", strerror(errno));
}

static void add_llvm_flag(Capture *c, StringArray *words, const char *flag)
{
    if (!c->command.is_rustc)
        ARRAY_PUSH(&c->arena, words, "-mllvm");
    ARRAY_PUSH(&c->arena, words, c->command.is_rustc ? arena_printf(&c->arena, "-Cllvm-args=%s", flag).data : flag);
}

/* The flags go right after the compiler's name, where they cannot be taken for another flag's value or for a file. */
static const char *const *with_dump_flags(Capture *c, const char *const *command, size_t compiler_words,
                                          const char *passes)
{
    StringArray words = {0};
    while (words.count < compiler_words || (c->command.is_rustc && *command && **command == '+'))
        ARRAY_PUSH(&c->arena, &words, *command++);
    add_llvm_flag(c, &words, arena_printf(&c->arena, "-print-before=%s", passes).data);
    add_llvm_flag(c, &words, "-print-module-scope");
    if (c->release.dumps_to_folder)
        add_llvm_flag(c, &words, arena_printf(&c->arena, "-ir-dump-directory=%s", c->workspace).data);
    else if (c->job->on_terminal)
        ARRAY_PUSH(&c->arena, &words, "-fcolor-diagnostics");
    do
        ARRAY_PUSH(&c->arena, &words, *command);
    while (*command++);
    return words.items;
}

/* The same IR as an instrumented build's, from a second run of the compiler that stops early. */
static bool dump_without_profile(Capture *c, Error *err)
{
    StringArray words = compile_command_dry_run(&c->command, c->job->expanded, c->workspace, &c->arena);
    ARRAY_PUSH(&c->arena, &words, NULL);
    int status;
    if (!process_run(with_dump_flags(c, words.items, 1, INSTRUMENTING_PASSES), STDERR_FILENO, &c->intercepted, &status,
                     err))
        return false;
    return status == 0 ||
           error_set(err, "compiling with instrumentation failed:\n%s", buffer_c_string(&c->intercepted));
}

static int is_dump(const struct dirent *entry)
{
    return bytes_ends_with(bytes_of(entry->d_name), BYTES("-before.ll"));
}

/* Their names start with the number of the pass. */
static bool read_dump_files(Capture *c, Error *err)
{
    struct dirent **entries = NULL;
    int count = scandir(c->workspace, &entries, is_dump, versionsort);
    bool ok = true;
    for (int i = 0; i < count; i++) {
        Input input = {0};
        ok = ok && input_open(&input, arena_printf(&c->arena, "%s/%s", c->workspace, entries[i]->d_name).data, err);
        buffer_bytes(&c->intercepted, input.contents);
        input_close(&input);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

static bool keep_dumps(Capture *c, CaptureResult *result, Error *err)
{
    bool ok = result->status != 0 || ((c->command.passes || dump_without_profile(c, err)) && read_dump_files(c, err));
    BytesArray modules = {0};
    Buffer repeated = {0};
    dumps_split(buffer_view(&c->intercepted), &c->arena, &modules, c->command.passes ? &result->messages : &repeated);
    buffer_free(&repeated);
    if (!ok || result->status != 0)
        return ok;
    if (modules.count == 0 && !c->command.is_rustc)
        return error_set(err, "the compiler never reached its profile pass; a front-end profile applies to no IR");
    return dumps_keep(&c->command, &modules, c->job->folder, err);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

bool capture_run(const CaptureJob *job, CaptureResult *result, Error *err)
{
    Capture c = {job, compile_command_read(job->expanded)};
    Error why;
    bool kept = !c.command.compiles || prepare(&c, &why), dumps = c.workspace && c.command.passes;
    const char *const *words = (const char *const *)job->words;
    if (dumps)
        words = with_dump_flags(&c, words, c.command.compiler_words, c.command.passes);
    bool ran = process_run(words, STDERR_FILENO, dumps && !c.release.dumps_to_folder ? &c.intercepted : NULL,
                           &result->status, err);
    if (c.workspace) {
        kept = !ran || keep_dumps(&c, result, &why);
        nftw(c.workspace, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    }
    if (ran && !kept)
        diagnostics_printf(job->diagnostics, SEVERITY_WARNING, "pgo-capture kept no IR of %.*s: %s",
                           BYTES_ARG(c.command.name), why.message);
    buffer_free(&c.intercepted);
    arena_free(&c.arena);
    return ran;
}
