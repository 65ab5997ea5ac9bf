/* Profiles of an older version of the code: finding where its locations and renamed functions are now. */
#pragma once

#include "passes/hotness.h"
#include "passes/sample/binding.h"

/* Fails if the checksums of most hot functions have changed. */
bool stale_check_age(const SampleBinding *binding, const Hotness *hotness, Error *err);

/* Does what `options.stale` asks for, and leaves the results in the binding. May load every body. It changes the module
 * only to persist its statistics, and to mark mismatched functions before the thin link. */
bool stale_match(SampleBinding *binding, const Diagnostics *diagnostics, Error *err);
