/* What is hot and what is cold, by a module's profile summary. */
#pragma once

#include "ir/module.h"
#include "summary/thresholds.h"

/* A zeroed one stands for "no profile". Ask about plain counts with count_is_hot(&hotness->thresholds, count). */
typedef struct {
    Summary summary; /* valid if `thresholds.known`; its entries live as long as the module */
    Thresholds thresholds;
} Hotness;

/* Reads the module flag CSProfileSummary, or else ProfileSummary. As in LLVM, a malformed one counts as none. Fails if
 * a cutoff in `options` lies beyond the summary. */
bool hotness_read(IrModule *module, const SummaryOptions *options, Hotness *out, Error *err);

static inline bool hotness_is_sampled(const Hotness *hotness)
{
    return hotness->thresholds.known && hotness->summary.kind == SUMMARY_SAMPLE;
}

static inline bool hotness_is_instrumented(const Hotness *hotness)
{
    return hotness->thresholds.known && hotness->summary.kind == SUMMARY_INSTR;
}

typedef struct {
    bool known;
    uint64_t value;
} ProfileCount;

/* With a sample profile, the total of the call's own weights; otherwise `block_count`. */
ProfileCount hotness_call_count(const Hotness *hotness, const IrInst *call, ProfileCount block_count);
bool hotness_call_is_hot(const Hotness *hotness, const IrInst *call, ProfileCount block_count);
/* With a sample profile, a call without a count in a function with one is cold. */
bool hotness_call_is_cold(const Hotness *hotness, const IrInst *call, ProfileCount block_count);

bool hotness_entry_is_hot(const Hotness *hotness, const IrFunction *function);
/* The `cold` attribute is enough, even without a profile. */
bool hotness_entry_is_cold(const Hotness *hotness, const IrFunction *function);
