/* Bringing the definitions that the thin link chose into a module. */
#pragma once

#include "lto/backend/finalize.h"

/* The modules as they are on disk, each opened when it is first imported from. Threads share them. */
typedef struct ImportSources ImportSources;

ImportSources *import_sources_create(const LinkIndex *index);
void import_sources_destroy(ImportSources *sources);

typedef struct {
    bool print;        /* a dump names each import */
    bool mark_origins; /* functions get !thinlto_src_module */
} BackendImportOptions;

bool backend_import(BackendModule *module, ImportSources *sources, BackendImportOptions options,
                    const Diagnostics *diagnostics, Error *err);
