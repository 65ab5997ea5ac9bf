/* The modules as they are on disk, for back ends to import from. Threads share them. Each is opened when it is first
 * needed, and stays open while a back end may still want it and memory allows. */
#pragma once

#include "ir/module.h"
#include "lto/link/index.h"

typedef struct ImportSources ImportSources;

ImportSources *import_sources_create(const LinkIndex *index);
void import_sources_destroy(ImportSources *sources);

/* Opens the module that holds these definitions, loads their bodies, and puts their globals in `globals`. Give the
 * result back with import_sources_release. NULL on failure. */
const IrModule *import_sources_acquire(ImportSources *sources, const Definition *const *definitions, size_t count,
                                       IrGlobal **globals, Error *err);
void import_sources_release(ImportSources *sources, uint32_t source);

/* Says that a module will import nothing more. */
void import_sources_dismiss(ImportSources *sources, const LinkModule *importer);
