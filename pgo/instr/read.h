/* Reads a whole instrumentation profile, in any format, and checks all of it. */
#pragma once

#include "pgo/binaries.h"
#include "pgo/instr/profile.h"

/* Lets a merge skip the costliest part of a binary file, its names, when it has met the same program before. */
typedef struct {
    bool (*contains)(void *context, uint64_t program);
    void *context;
    U64Array met; /* on the heap: the programs whose names the reader had to decode */
} KnownPrograms;

/* What becomes of a function in a raw file with a counter above 2^56, as a race or a wrapped decrement leaves it. */
typedef enum {
    HUGE_COUNTERS_KEPT,    /* with a warning */
    HUGE_COUNTERS_DROPPED, /* the function is left out, with a warning */
    HUGE_COUNTERS_REFUSED, /* the file is unreadable */
} HugeCounters;

/* A zeroed one reads everything on all cores. */
typedef struct {
    uint32_t threads;
    HugeCounters huge_counters;
    bool trust_name_hashes; /* those stored in an indexed file; enough for a listing */
    bool skip_shapes;
    bool counters_rarely_change; /* so an indexed file keeps them; a write copies a whole page */
    const Diagnostics *diagnostics;
    KnownPrograms *known; /* the raw records of a known program have name hashes but empty names */
    Binaries *binaries;   /* for correlated and raw memory profiles; may be NULL */
} ReadOptions;

/* The profile borrows the name. Errors name the file. After a failure the profile is empty. An empty file has
 * INSTR_FORMAT_EMPTY and no records. */
bool instr_profile_load(InstrProfile *profile, const char *path, const ReadOptions *options, Error *err);

/* The same for a file that is open. The profile takes `input` over, even on failure. */
bool instr_profile_read(InstrProfile *profile, Input input, const char *name, const ReadOptions *options, Error *err);
