/* The files from which a build system runs the back ends. */
#pragma once

#include "lto/link/index.h"
#include "lto/output_set.h"

#define INDEX_SUFFIX ".thinlto.bc"
#define IMPORTS_SUFFIX ".imports"

typedef struct {
    bool indexes, imports;
} DistributedFiles;

/* Module N's files are `stems[N]` with their suffixes. */
bool distributed_files_write(const LinkIndex *index, const char *const *stems, DistributedFiles wanted,
                             OutputSet *outputs, Error *err);

/* What lld's --thinlto-index-only writes. Each string may be NULL. */
typedef struct {
    DistributedFiles files;
    const char *prefix_replace; /* "OLD;NEW" for the outputs, or "OLD;NEW;OBJECTS" with another for the object list */
    const char *suffix_replace; /* "OLD;NEW" for the inputs, which stand for the files with the new suffix */
    const char *object_list;
    bool covers_unused; /* lazy modules that are not linked get files too, since the build system expects them */
} IndexLayout;

/* Each module's files lie beside it, but for the replacements. Changes the modules' paths by the suffixes. */
bool distributed_files_write_beside(LinkIndex *index, const IndexLayout *layout, OutputSet *outputs, Error *err);
