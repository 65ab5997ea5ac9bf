/* What a clang or rustc command line compiles, and with which kind of profile. */
#pragma once

#include "support/array.h"

typedef struct {
    bool is_rustc;
    size_t compiler_words; /* 2 behind ccache or sccache, else 1 */
    bool compiles;         /* code of the program; not a link, a query, a configuration test or a build script */
    const char *passes;    /* before which the profile's IR stands; NULL if the command uses no profile */
    Bytes name;            /* of the crate or the first source */
    uint64_t identity;     /* the same when this unit is built again */
    bool is_incremental;   /* only the modules that changed are compiled */
    uint64_t crate_hash;
} CompileCommand;

/* The passes to give a command that uses no profile, once it is made to instrument. */
#define INSTRUMENTING_PASSES "pgo-instr-gen,ctx-instr-gen"

/* `words` has its response files expanded, and ends with NULL. */
CompileCommand compile_command_read(char *const *words);

/* The same compilation with instrumentation, writing nothing but into `folder`. */
StringArray compile_command_dry_run(const CompileCommand *command, char *const *words, const char *folder,
                                    Arena *arena);
