/* One command of the user's compiler, and the ways to run it. */
#pragma once

#include "report/capture/command.h"
#include "support/process.h"
#include "support/release.h"

typedef struct {
    char *const *words; /* as given, ending with NULL */
    CompileCommand command;
    Release release;
    bool targets_linux;    /* unless the command names a target */
    const char *workspace; /* a temporary folder of this process alone, once it is prepared */
    int64_t input_start;   /* where standard input stood */
    Arena arena;
} Compilation;

void compilation_open(Compilation *compilation, char *const *words);
/* Removes the workspace. */
void compilation_close(Compilation *compilation);

/* Finds the compiler's release, which `folder` remembers unless it is NULL, and makes the workspace. Fails if we cannot
 * get IR from this compiler. */
bool compilation_prepare(Compilation *compilation, const char *folder, Error *err);

/* process_run, with standard input at its start again if the command compiles that. */
bool compilation_run(const Compilation *compilation, const Process *process, int *status, Error *err);

/* The words as given, with `flags` right after the compiler's name, where they cannot be taken for another flag's value
 * or for a file. Ends with NULL. */
const char *const *compilation_words_with(Compilation *compilation, const StringArray *flags);

void compilation_add_llvm_flag(Compilation *compilation, StringArray *flags, const char *flag);

/* Appends the flags that print the IR before `passes`: into the workspace, or else to standard error. */
void compilation_add_dump_flags(Compilation *compilation, const char *passes, StringArray *flags);

/* Moves the files of the workspace whose names end in `ending` to `texts`, in the order of the numbers in the names. */
bool compilation_take_files(Compilation *compilation, const char *ending, BytesArray *texts, Error *err);

/* The cheapest for the compiler to write. */
static inline const char *compilation_remark_format(const Compilation *compilation)
{
    return compilation->release.remark_bitstream_stands_alone ? "bitstream" : "yaml";
}

#define DUMP_ENDING "-before.ll"
