/* The part of the index that one module's back end needs, as `clang -fthinlto-index=` reads it. */
#pragma once

#include "lto/link/index.h"
#include "support/buffer.h"

/* What is the same in all the index files of a link. */
typedef struct {
    uint64_t flags, block_count;
} IndexTotals;

IndexTotals index_totals(const LinkIndex *index);

/* The modules that one imports from, sorted by path. */
U32Array index_import_sources(const LinkModule *module, Arena *arena);

void index_file_write(const LinkIndex *index, IndexTotals totals, uint32_t number, Buffer *out, Arena *scratch);

/* For a module that the link does not use. With this index, its back end writes an empty object. */
void index_file_write_unused(const Release *release, Buffer *out);
