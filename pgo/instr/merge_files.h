/* Merges files. They are read and checked on several threads and added one at a time in the order given, so that
 * neither the result nor the messages depend on the number of threads, and memory does not grow with the inputs. */
#pragma once

#include "pgo/binaries.h"
#include "pgo/instr/merge.h"
#include "pgo/weighted_file.h"

/* Brings the sum of the inputs of one placement to the placement that the result is to have. */
typedef bool RekeyGroup(void *context, InstrProfile *group, Error *err);

typedef struct {
    MergeOptions merge;
    uint32_t threads;     /* 0 means one per core */
    bool skip_unreadable; /* leave such a file out whole, with a warning, instead of failing */
    bool drop_shapes;
    Binaries *binaries; /* may be NULL */
    /* With a `rekey`, the inputs of each placement, those that tell none, and those with the shapes of each version of
     * the code are merged apart. It gets each of those sums in turn, in the order of their first inputs, and then they
     * are added up. */
    RekeyGroup *rekey;
    void *rekey_context;
} MergeFilesOptions;

typedef struct {
    size_t merged, unreadable, empty;
} MergeTally;

/* Also fails if no file was merged. Sets `tally` in any case, and `out`, which borrows the paths, on success. */
bool merge_files(const WeightedFile *files, size_t count, const MergeFilesOptions *options,
                 const Diagnostics *diagnostics, InstrProfile *out, MergeTally *tally, Error *err);
