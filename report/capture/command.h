/* What a clang or rustc command line compiles and links, and how. */
#pragma once

#include "report/build/record.h"

/* What a capture is named after: a source of clang's, a crate, or the output of a link. */
typedef struct {
    Bytes source; /* as on the command line; "-" is standard input */
    Bytes name;
    uint64_t identity; /* the same when it is built again */
} CommandUnit;

typedef struct {
    StringArray words;     /* with response files expanded */
    size_t compiler_words; /* up to the compiler's name, which may follow launchers such as ccache */
    bool is_rustc, is_clang_cl;

    /* Empty unless it compiles code of the program: not for a link, a query, a configuration test or a build script. */
    ARRAY(CommandUnit) units;
    const char *passes; /* before which the profile's IR stands; NULL if the command uses no profile */
    bool shows_flags;   /* a flag that we add would show in a file or a message, or miss a cache */

    BuildRecord settings;
    Bytes profile;        /* the one that it uses; may be empty */
    bool links;           /* a program or a shared library */
    bool has_own_remarks; /* it asks for remarks, so we cannot */

    /* Of rustc. */
    uint64_t crate_hash;
    bool hashes_llvm_flags; /* into its metadata or its incremental cache */
    bool has_json_messages;
    Bytes library; /* where its rlib would be */

    /* Of clang. Each text may be empty. */
    Bytes output, target;
    Bytes record_format, record_file; /* of -fsave-optimization-record */
    CommandUnit link;
    char link_level;
    bool uses_lld, linker_prints; /* the second: to standard output */
    bool may_cache;               /* lld may take back ends from its cache */
    Bytes linker_record_file, linker_record_format;
    StringArray linker_flags; /* for LLVM */
    BytesArray inputs, libraries, library_folders;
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
