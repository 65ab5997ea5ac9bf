/* Recording a link that clang's driver runs. lld lists its members and gives its decisions; of another linker we keep
 * the objects and archives that the command names. */
#pragma once

#include "report/capture/compilation.h"

/* Returns whether the linker will list the files that it takes on standard output. */
bool link_add_flags(Compilation *compilation, StringArray *flags);

/* Whether a line of that output is such a file. */
bool link_is_trace(Bytes line, Arena *arena);

/* Stands for the fingerprint of an object that only existed while one command compiled and linked. */
static inline uint64_t link_temporary_object(const CommandUnit *unit)
{
    return unit->identity | 1;
}

/* `trace` is NULL if there is none. `folder` is that of the records. */
bool link_keep(Compilation *compilation, const Buffer *trace, const char *folder, Error *err);
