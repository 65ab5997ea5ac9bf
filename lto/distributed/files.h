/* The files from which a build system runs the back ends. Each lies beside its module. */
#pragma once

#include "lto/link/index.h"
#include "lto/output_set.h"

#define INDEX_SUFFIX ".thinlto.bc"
#define IMPORTS_SUFFIX ".imports"

typedef struct {
    bool indexes, imports;
} DistributedFiles;

bool distributed_files_write(const LinkIndex *index, DistributedFiles wanted, OutputSet *outputs, Error *err);

/* The first module that clang cannot compile with an index, because its file holds no summary; or NULL. */
const ModuleSummary *distributed_unfit_module(const LinkIndex *index);
