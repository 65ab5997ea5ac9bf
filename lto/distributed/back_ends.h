/* The clang commands that compile a link's modules, for Ninja or a distributor to run. */
#pragma once

#include "lto/link/index.h"
#include "lto/output_set.h"

/* Its command is the common one, followed by `arguments`. */
typedef struct {
    const LinkModule *module;
    StringArray arguments;
    StringArray inputs;  /* the module, its index, and then the modules that it imports from */
    StringArray outputs; /* the object first */
    const char *result;  /* what that command writes: the object, or bitcode */
    StringArray finish;  /* if there are any, a second run with these turns the first one's bitcode into the object */
    const char *remarks; /* one of them, or NULL */
} BackEndJob;

typedef struct {
    StringArray command, inputs; /* common to all jobs */
    BackEndJob *jobs;            /* by module */
    size_t count;
} BackEnds;

/* lld's code generation, as far as `arguments` say, for the compiler in `back_ends->command`. */
void back_ends_follow_linker(BackEnds *back_ends, const LinkIndex *index, const LinkerArguments *arguments,
                             Arena *arena);

/* Writes the indexes to the work folder, and makes the jobs, once the modules are staged. `flags` may be NULL.
 * Fails on a module whose file lacks the summary or the code: clang needs both. */
bool back_ends_plan(BackEnds *back_ends, const LinkIndex *index, const char *folder, const LtoFlags *flags,
                    Arena *arena, OutputSet *outputs, Error *err);

/* Once the jobs have run, puts their remarks where lld would write them. */
bool back_ends_copy_remarks(const BackEnds *back_ends, const LtoFlags *flags, Arena *arena, Error *err);

/* The file that a distributor gets, in LLVM's format. */
void back_ends_write_json(const BackEnds *back_ends, const char *linker_output, Buffer *out);
