/* A whole ThinLTO run: the thin link, and then the files for a build system or the back ends. */
#pragma once

#include "lto/backend/backend.h"
#include "lto/distributed/ninja.h"
#include "lto/thin_link.h"

typedef struct {
    ThinLinkOptions link;
    BackendOptions backend; /* its `output` names all outputs; `hotness`, `optimize` and `saved_stages` are derived */
    NinjaOptions ninja;     /* used if it has a path; `program` and `level` are derived */
    bool distributed;       /* write indexes in place of running the back ends */
    DistributedFiles files;
    bool print_failures;
    bool save_temps;
    StringArray selected_temps; /* each a list of stage names and "resolution", separated by commas */
} LtoOptions;

/* Writes all of its outputs or none. */
bool lto_run(const StringArray *inputs, const LtoOptions *options, const Diagnostics *diagnostics, Error *err);
