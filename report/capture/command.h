/* What a clang or rustc command line compiles, and with which kind of profile. */
#pragma once

#include "support/array.h"

/* What a capture is named after: a source of clang's, or a crate. */
typedef struct {
    Bytes source; /* as on the command line; "-" is standard input */
    Bytes name;
    uint64_t identity; /* the same when it is built again */
} CommandUnit;

typedef struct {
    StringArray words;     /* with response files expanded */
    size_t compiler_words; /* 2 behind ccache or sccache, else 1 */
    bool is_rustc, is_clang_cl;

    /* Empty unless it compiles code of the program: not for a link, a query, a configuration test or a build script. */
    ARRAY(CommandUnit) units;
    const char *passes; /* before which the profile's IR stands; NULL if the command uses no profile */
    bool shows_flags;   /* a flag that we add would show in a file or a message, or miss a cache */

    uint64_t crate_hash;
} CompileCommand;

#define INSTRUMENTING_PASSES "pgo-instr-gen,ctx-instr-gen"
#define PROFILE_USE_PASS "pgo-instr-use"
#define SAMPLE_LOADER_PASS "sample-profile"

/* `words` ends with NULL. A pipe that the command reads, such as standard input, becomes a file with its contents, so
 * that the compiler can run twice. */
CompileCommand compile_command_read(char *const *words, Arena *arena);

static inline const char *compile_command_compiler(const CompileCommand *command)
{
    return command->words.items[command->compiler_words - 1];
}
