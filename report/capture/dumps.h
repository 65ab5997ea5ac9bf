/* The modules that a compiler printed with -print-before, and keeping them. */
#pragma once

#include "report/capture/command.h"
#include "support/error.h"

/* What -print-after writes first. */
#define DUMP_AFTER "*** IR Dump After "

/* The module in a file of -ir-dump-directory. */
Bytes dump_in_file(Bytes file);
/* The first module in what a compiler wrote to standard error; empty if there is none. */
Bytes dump_among_messages(Bytes text);

typedef struct {
    const CommandUnit *unit;
    const char *name; /* of its file, without the ending */
} KeptModule;

typedef struct {
    KeptModule *items;
    size_t count, capacity;
    const char *crate; /* what the names of a crate's modules start with; NULL for clang */
} KeptModules;

/* Compresses the modules into `folder`, in place of those from an earlier build of the same unit. If a module was
 * printed twice, the first one counts. */
bool dumps_keep(const CompileCommand *command, const BytesArray *modules, const char *folder, KeptModules *kept,
                Arena *arena, Error *err);

/* What the names of a unit's files start with. */
Bytes capture_prefix(const CommandUnit *unit, Arena *arena);
void capture_remove_files(const char *folder, Bytes prefix);
