/* Where the linker finds a library, an input of a script, or a script. */
#pragma once

#include "lto/linker/arguments.h"

typedef struct {
    const char *path;
    const char *searched_name; /* what was looked for in the search paths, or NULL */
} FoundFile;

/* `script` is the path of the script that names the input, or NULL for the command line. */
bool search_file(const LinkerArguments *arguments, const LinkerInput *input, const char *script, Arena *arena,
                 FoundFile *found, Error *err);

/* A version script or dynamic list: `name` itself unless only the search paths have it. */
const char *search_script(const LinkerArguments *arguments, const char *name, Arena *arena);
