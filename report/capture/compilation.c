#include "report/capture/compilation.h"

#include "report/capture/compiler.h"
#include "support/folders.h"
#include "support/input.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

void compilation_open(Compilation *c, char *const *words)
{
    *c = (Compilation){words};
    c->command = compile_command_read(words, &c->arena);
    c->input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

void compilation_close(Compilation *c)
{
    if (c->workspace)
        nftw(c->workspace, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    arena_free(&c->arena);
}

bool compilation_prepare(Compilation *c, const char *folder, Error *err)
{
    if (folder)
        folders_make(folder);
    uint32_t release = compiler_release(&c->command, folder, &c->targets_linux);
    c->release = release_traits(release);
    if (release < OLDEST_RELEASE)
        return error_set(err, "'%s' is not a clang or rustc on LLVM %d or later", compile_command_compiler(&c->command),
                         OLDEST_RELEASE);
    if (c->command.is_rustc && !c->release.dumps_to_folder)
        return error_set(err, "this rustc cannot write its IR to a folder; that needs 1.78 or later");
    /* rustc cuts LLVM's flags at any space, and clang the linker's at any comma. */
    const char *parent = getenv("TMPDIR");
    if (!parent || parent[0] != '/' || strpbrk(parent, ", \t\n"))
        parent = "/tmp";
    c->workspace = mkdtemp((char *)arena_printf(&c->arena, "%s/pgo-capture-XXXXXX", parent).data);
    return c->workspace || error_set(err, "cannot make a folder in %s: %s", parent, strerror(errno));
}

bool compilation_run(const Compilation *c, const Process *process, int *status, Error *err)
{
    ARRAY_EACH (unit, &c->command.units)
        if (bytes_equal(unit->source, BYTES("-")))
            lseek(STDIN_FILENO, c->input_start, SEEK_SET);
    return process_run(process, status, err);
}

const char *const *compilation_words_with(Compilation *c, const StringArray *flags)
{
    StringArray words = {0};
    char *const *given = c->words;
    while (words.count < c->command.compiler_words || (c->command.is_rustc && *given && **given == '+'))
        ARRAY_PUSH(&c->arena, &words, *given++);
    ARRAY_EACH (flag, flags)
        ARRAY_PUSH(&c->arena, &words, *flag);
    do
        ARRAY_PUSH(&c->arena, &words, *given);
    while (*given++);
    return words.items;
}

void compilation_add_llvm_flag(Compilation *c, StringArray *flags, const char *flag)
{
    if (!c->command.is_rustc)
        ARRAY_PUSH(&c->arena, flags, "-mllvm");
    ARRAY_PUSH(&c->arena, flags, c->command.is_rustc ? arena_printf(&c->arena, "-Cllvm-args=%s", flag).data : flag);
}

void compilation_add_dump_flags(Compilation *c, const char *passes, StringArray *flags)
{
    compilation_add_llvm_flag(c, flags, arena_printf(&c->arena, "-print-before=%s", passes).data);
    compilation_add_llvm_flag(c, flags, "-print-module-scope");
    if (c->release.dumps_to_folder)
        compilation_add_llvm_flag(c, flags, arena_printf(&c->arena, "-ir-dump-directory=%s", c->workspace).data);
}

bool compilation_take_files(Compilation *c, const char *ending, BytesArray *texts, Error *err)
{
    struct dirent **entries = NULL;
    int count = scandir(c->workspace, &entries, NULL, versionsort);
    bool ok = true;
    for (int i = 0; i < count; i++) {
        if (ok && bytes_ends_with(bytes_of(entries[i]->d_name), bytes_of(ending))) {
            const char *path = arena_printf(&c->arena, "%s/%s", c->workspace, entries[i]->d_name).data;
            Input input = {0};
            ok = input_open(&input, path, err);
            ARRAY_PUSH(&c->arena, texts, arena_bytes(&c->arena, input.contents));
            input_close(&input);
            unlink(path);
        }
        free(entries[i]);
    }
    free(entries);
    return ok;
}
