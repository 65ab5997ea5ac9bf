/* The modules that a command line names. */
#pragma once

#include "support/array.h"
#include "support/error.h"

/* In a capture folder. */
#define CAPTURED_MODULE_ENDING ".ll.lz4"
#define BUILD_FOLDER ".build"
#define SOURCE_ENDING ".source"

/* Whether it ends in .ll or .bc, with or without .lz4. */
bool path_names_module(Bytes name);

/* Appends to `files`. A folder stands for the modules directly in it, by name, but for those that start with a dot:
 * pgo-capture is still writing them. */
bool module_files_list(const StringArray *paths, StringArray *files, Arena *arena, Error *err);

/* Warns of the captures in these folders whose source is gone, as their functions would pass for today's. They are not
 * left out, because builds also delete the sources that they generate. */
void module_files_check_sources(const StringArray *paths, const Diagnostics *diagnostics);
