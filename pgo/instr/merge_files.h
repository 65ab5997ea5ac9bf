/* Merges files. They are read and checked on several threads and added one at a time in the order given, so that
 * neither the result nor the messages depend on the number of threads, and memory does not grow with the inputs. */
#pragma once

#include "pgo/binaries.h"
#include "pgo/instr/merge.h"
#include "pgo/weighted_file.h"

typedef struct {
    MergeOptions merge;
    uint32_t threads;     /* 0 means one per core */
    bool skip_unreadable; /* leave such a file out whole, with a warning, instead of failing */
    Binaries *binaries;   /* may be NULL */
} MergeFilesOptions;

typedef struct {
    size_t merged, unreadable, empty;
} MergeTally;

/* Also fails if no file was merged. Sets `tally` in any case, and `out` on success. */
bool merge_files(const WeightedFile *files, size_t count, const MergeFilesOptions *options,
                 const Diagnostics *diagnostics, InstrProfile *out, MergeTally *tally, Error *err);
