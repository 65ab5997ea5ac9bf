/* --rekey-to: fits a profile to modules whose functions have other paths or Rust hashes in their names, or whose
 * compiler places counters on other edges. */
#pragma once

#include "pgo/instr/profile.h"
#include "support/release.h"

typedef struct {
    StringArray modules;     /* files and folders */
    const char *first_input; /* of the merge; its format hints at the release that collected it */
    uint32_t release;        /* that the result is for; 0: each module's own */
    uint32_t threads;
} RekeyOptions;

/* Says what it did in notes. Sets `reader` to the oldest release that must be able to read the result. */
bool rekey_profile(InstrProfile *profile, const RekeyOptions *options, const Diagnostics *diagnostics, Release *reader,
                   Error *err);
