/* The summary of a sample profile. */
#pragma once

#include "pgo/sample/profile.h"
#include "summary/thresholds.h"

/* Counts the functions that are in memory, for the default cutoffs. The entries live in `arena`. */
Summary sample_summarize(const SampleProfile *profile, const SummaryOptions *options, Arena *arena);

/* What a compiler uses: the summary stored in the file, or else a computed one. Call it before changing samples. */
Summary sample_summary(const SampleProfile *profile, const SummaryOptions *options, Arena *arena);

/* The thresholds that the newest LLVM takes from sample_summary. */
bool sample_thresholds(const SampleProfile *profile, const SummaryOptions *options, Arena *arena, Thresholds *out,
                       Error *err);
