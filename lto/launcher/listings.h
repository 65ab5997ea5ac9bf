/* The linker's lists of its inputs. The native link would name our files in them, where the user expects theirs. */
#pragma once

#include "lto/linker/files.h"

/* Prints what lld's --trace does. */
bool listing_trace(const LinkerFiles *files, Error *err);

/* Adds the files to the rule that the native link wrote for --dependency-file. */
bool listing_complete_dependencies(const LinkerFiles *files, const char *path, Error *err);
