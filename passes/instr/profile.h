/* An indexed profile that is ready to be applied to IR. Any thread may look things up in it. */
#pragma once

#include "passes/instr/function.h"
#include "pgo/instr/indexed.h"
#include "pgo/remap/remapper.h"
#include "support/input.h"

typedef struct {
    const char *path;
    Input input;
    Arena arena;
    IndexedProfile indexed;
    NameRemapper *remapper; /* NULL without a remapping file */
} AppliedProfile;

/* Whether counters of this kind can be applied to IR. */
bool applied_profile_check_kind(uint64_t variant, Error *err);

/* Reads the files that `options` name, and refuses a kind of profile that cannot be applied. `release` is that of the
 * IR. Close it even after a failure. */
bool applied_profile_open(AppliedProfile *profile, const InstrOptions *options, const Release *release, Error *err);
void applied_profile_close(AppliedProfile *profile);

/* `options->plan`, with the variants that the profile was collected with. */
PlanOptions applied_profile_plan_options(const AppliedProfile *profile, const InstrOptions *options);

typedef struct {
    LookupResult result;
    Lookup lookup;
    bool has_old_hash; /* on a mismatch: some record has the function's hash from before LLVM 12 */
} RecordMatch;

/* A record with the old hash is taken if it has one counter, since that can be placed in only one way. `err` is filled
 * for LOOKUP_DAMAGED. */
RecordMatch applied_profile_match(const AppliedProfile *profile, InstrFunction *function, Error *err);
