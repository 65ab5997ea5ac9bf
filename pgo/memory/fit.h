/* Chooses the form in which a release gets a memory profile. */
#pragma once

#include "pgo/instr/write.h"

/* Sets the version of the profile's memory_sum, which it makes if the profile was read and not merged. Drops, with a
 * warning, what the output cannot hold; fails if that is all of the profile. */
bool memory_fit(InstrProfile *profile, const WriteOptions *options, const Diagnostics *diagnostics, Error *err);
