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

/* Compresses the modules into `folder`, in place of those from an earlier build of the same unit. If a module was
 * printed twice, the first one counts. */
bool dumps_keep(const CompileCommand *command, const BytesArray *modules, const char *folder, Error *err);
