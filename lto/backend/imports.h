/* Bringing the definitions that the thin link chose into a module. */
#pragma once

#include "lto/backend/finalize.h"
#include "lto/backend/sources.h"

typedef struct {
    bool print;        /* a dump names each import */
    bool mark_origins; /* functions get !thinlto_src_module */
} BackendImportOptions;

bool backend_import(BackendModule *module, ImportSources *sources, BackendImportOptions options,
                    const Diagnostics *diagnostics, Error *err);
