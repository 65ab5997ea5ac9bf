/* The modules that a command line names. */
#pragma once

#include "support/array.h"
#include "support/error.h"

/* Whether it ends in .ll or .bc, with or without .lz4. */
bool path_names_module(Bytes name);

/* Appends to `files`. A folder stands for the modules directly in it, by name, but for those that start with a dot:
 * pgo-capture is still writing them. */
bool module_files_list(const StringArray *paths, StringArray *files, Arena *arena, Error *err);
