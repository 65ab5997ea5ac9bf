/* The modules that a compiler printed with -print-before, and keeping them. */
#pragma once

#include "report/capture/command.h"
#include "support/buffer.h"
#include "support/error.h"

/* Appends the modules in what a compiler wrote to standard error to `modules`, and all else to `rest`. */
void dumps_split(Bytes text, Arena *arena, BytesArray *modules, Buffer *rest);

/* Compresses the modules into `folder`, in place of those from an earlier build of the same unit. If a module was
 * printed twice, the first one counts. */
bool dumps_keep(const CompileCommand *command, const BytesArray *modules, const char *folder, Error *err);
