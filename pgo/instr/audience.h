/* Chooses the release that a profile is written for. */
#pragma once

#include "pgo/instr/write.h"

/* The oldest release that could have made the inputs, so that all of those read the result; but a newer one where that
 * is needed to hold the counts, or for clang to find the functions. DEFAULT_RELEASE if the inputs tell nothing. */
uint32_t instr_profile_own_release(const InstrProfile *profile, bool as_text);

/* Sets options->release to `requested`, or to the profile's own if that is 0. Unless `ignore_placement` is set, fails
 * if that release would take the counters for those of other edges. */
bool instr_choose_audience(const InstrProfile *profile, uint32_t requested, bool ignore_placement,
                           WriteOptions *options, const Diagnostics *diagnostics, Error *err);
