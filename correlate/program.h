/* A program or shared library that wrote raw profiles, or its separate debug file. One thread at a time. Errors name
 * the file. */
#pragma once

#include "object/dwarf/probes.h"
#include "pgo/binaries.h"
#include "support/map.h"

typedef struct {
    const char *path;
    const StringArray *debug_directories;
    ElfFile elf;
    Bytes build_id;
    Arena arena;

    /* Opened when first needed. */
    ElfFile separate;
    DwarfFile dwarf;
    const char *dwarf_path;
    bool is_damaged; /* and then this is what every later question gets */
    Error damage;

    /* See functions.h and calls.h. */
    ARRAY(RawFunction) functions;
    Bytes names;
    uint64_t unclaimed_counters;
    IntMap calls_at, function_names;
} Program;

/* NULL on failure. Borrows `debug_directories`. */
Program *profiled_program_open(const char *path, const StringArray *debug_directories, Error *err);
void profiled_program_close(Program *program);

/* DIRECTORY/.build-id/xx/yyyy.debug in the first directory that has it, or NULL. */
const char *debug_file_by_id(const StringArray *directories, Bytes build_id, Arena *arena);

/* Opens `dwarf`: the program's own, or that of the file which its build id or .gnu_debuglink names. `flag` is the one
 * that the message for a stripped program tells the user to give. */
bool program_open_dwarf(Program *program, const char *flag, Error *err);

/* Appends the id in hexadecimal to `arena`. */
const char *build_id_text(Bytes build_id, Arena *arena);
