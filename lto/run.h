/* A whole ThinLTO run: the thin link, and then the files for a build system or the back ends. */
#pragma once

#include "lto/backend/backend.h"
#include "lto/distributed/files.h"
#include "lto/thin_link.h"

typedef struct {
    const char *path;     /* NULL for no Ninja file */
    const char *compiler; /* NULL: the clang of the modules' release */
    StringArray compile_arguments, link_arguments;
    StringArray command; /* the words that ran this link, with its @files unexpanded */
} NinjaOptions;

typedef struct {
    ThinLinkOptions link;
    BackendOptions backend; /* its `output` names all outputs; `hotness`, `optimize` and `saved_stages` are derived */
    NinjaOptions ninja;
    bool distributed; /* write indexes in place of running the back ends */
    IndexLayout layout;
    bool whole_program;
    bool print_failures;
    bool save_temps;
    StringArray selected_temps; /* each a list of stage names and "resolution", separated by commas */
} LtoOptions;

/* Writes all of its outputs or none. */
bool lto_run(const StringArray *inputs, const LtoOptions *options, const Diagnostics *diagnostics, Error *err);
