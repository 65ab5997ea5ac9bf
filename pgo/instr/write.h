/* Writes an instrumentation profile for one LLVM release. */
#pragma once

#include "pgo/instr/profile.h"
#include "support/output.h"
#include "support/release.h"

typedef struct {
    bool as_text; /* otherwise indexed */
    Release release;
    uint32_t threads;        /* 0 means one per core */
    bool has_memory_version; /* otherwise the release and the contents choose it */
    uint32_t memory_version;
} WriteOptions;

/* No two records may have the same name and hash. First puts the profile into the shape that the format and the
 * release need, with a warning for whatever that drops. Fails, before writing anything, if the release would misread
 * the counters or the format cannot hold a name. */
bool instr_profile_write(InstrProfile *profile, const WriteOptions *options, const Diagnostics *diagnostics,
                         Output *output, Error *err);

/* The same to a file, which is replaced in one step. */
bool instr_profile_save(InstrProfile *profile, const WriteOptions *options, const Diagnostics *diagnostics,
                        const char *path, Error *err);
