/* What the public handles hold. */
#pragma once

#include "pgo/instr/indexed.h"
#include "pgo/instr/profile.h"
#include "pgo/weighted_file.h"
#include "support/input.h"
#include "support/release.h"

#include <pgokit.h>

struct PgokitContext {
    Error err;
    Diagnostics diagnostics;
    PgokitWarningHandler *handler;
    void *user_data;
    uint32_t threads;
    uint32_t release; /* 0 unless one was set */
    Arena found;      /* the results of the last lookup */
};

static inline Release context_release(const PgokitContext *context)
{
    return release_traits(context->release ? context->release : DEFAULT_RELEASE);
}

/* Whatever it was read from, an open profile is in the indexed format. */
struct PgokitProfile {
    const char *name;
    Input file;
    /* If we wrote `file`: for which release, which one suits its inputs, and what else they told. */
    uint32_t written_for, own_release;
    ProfileOrigin origin;
    WeightedFileArray inputs; /* of a merge */
    IndexedProfile index;
    Arena arena;
};

/* To and from the form that can be edited. The second frees `sum`. */
bool profile_read_whole(PgokitContext *context, const PgokitProfile *profile, InstrProfile *sum);
PgokitProfile *profile_from_sum(PgokitContext *context, InstrProfile *sum, const char *name);
