/* A command line of ld.lld, as far as it decides which symbols prevail and how bitcode is compiled. */
#pragma once

#include "support/array.h"
#include "support/error.h"

/* A file or -l, with the flags that are in force at its place. */
typedef struct {
    const char *name;
    bool is_library; /* `name` is what follows -l */
    bool is_static, whole_archive, as_needed;
    bool is_lazy;    /* between --start-lib and --end-lib */
    bool may_be_ir;  /* text in it is IR, not a script, and bitcode needs no summary */
    bool is_outside; /* only its symbols count: someone else compiles it and hands it to the linker */
} LinkerInput;

/* The flags for link-time optimisation. A string is NULL if its flag is absent. */
typedef struct {
    const char *level, *code_level, *jobs, *cpu;
    StringArray llvm_flags; /* of -mllvm */
    const char *sample_profile, *cs_profile, *dwo_folder;
    const char *remarks_file, *remarks_passes, *remarks_format, *remarks_threshold;
    bool cs_generate, remarks_with_hotness;
    bool save_temps, save_resolution;
    bool index_only, emit_imports;
    const char *object_list, *prefix_replace, *suffix_replace, *empty_object;
    const char *distributor, *remote_compiler;
    StringArray distributor_arguments, remote_arguments, remote_first_arguments;
    const char *unsupported; /* a flag that our back ends cannot follow */
} LtoFlags;

/* What the link can know about the users of its symbols. */
typedef enum {
    USERS_ARE_INPUTS,  /* the inputs and flags are those of the whole link */
    USERS_ARE_UNKNOWN, /* so every symbol stays visible */
    USERS_ARE_NAMED,   /* the user vouches that a program is used only through `main` and the exported symbols */
} SymbolUsers;

typedef struct {
    ARRAY(LinkerInput) inputs;
    SymbolUsers users;
    const char *output, *entry, *init, *fini, *sysroot, *dependency_file;
    StringArray search_paths;
    StringArray undefined, undefined_globs, wraps, definitions; /* -u, --undefined-glob, --wrap, --defsym */
    StringArray version_scripts, dynamic_lists, exported_globs, excluded_archives;
    bool is_shared, is_pie, export_dynamic, allows_duplicates, allows_undefined_versions, traces;
    StringArray native_flags; /* the words that the native link gets as they are */
    LtoFlags lto;
} LinkerArguments;

/* Adds to `arguments`, which borrows the words. Fails on a flag whose effect on the link we do not model. */
bool linker_arguments_parse(LinkerArguments *arguments, const StringArray *words, Arena *arena, Error *err);
