/* A Ninja file that runs the back ends whose inputs have changed. */
#pragma once

#include "lto/distributed/native_link.h"

/* The rest of a build: the final link, and the thin link again when an input changes. */
typedef struct {
    const LinkIndex *index;
    const char *program; /* what the final link writes */
    NativeInputs inputs;
    StringArray link_arguments;
    StringArray command; /* the words that ran this thin link, with its @files unexpanded */
    bool links_by_default;
} NinjaProgram;

/* Fails if something else wrote the file. */
bool ninja_may_replace(const char *path, Error *err);

/* Adds the file to `outputs`, whose other files it takes to be the thin link's. With `program`, each object is also
 * copied to MODULE.native; without, Ninja keeps its log beside the file. Ninja must run in this working folder.
 * Fails on paths that Ninja cannot spell or tell apart. */
bool ninja_save(const char *path, const BackEnds *back_ends, const NinjaProgram *program, OutputSet *outputs,
                Error *err);
