/* Turns the counts of the new code into the profile's records. */
#pragma once

#include "carry/carry.h"
#include "carry/counts.h"
#include "carry/versions.h"

/* Fills the report. Replaces the records and shapes, and then `versions` must not be used, unless the report says that
 * the profile is unrelated. */
void result_store(InstrProfile *profile, const Versions *versions, const CarriedCounts *counts,
                  const CarryOptions *options, const Diagnostics *diagnostics, CarryReport *report);
