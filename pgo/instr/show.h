/* What `show` prints for an instrumentation profile, in LLVM's words. */
#pragma once

#include "pgo/instr/profile.h"
#include "summary/summary.h"
#include "support/output.h"
#include "support/release.h"

typedef struct {
    /* Which functions. */
    bool all_functions, context_sensitive;
    const char *name_part; /* may be NULL */
    uint64_t value_cutoff; /* a function's largest count must reach this */

    /* What of each. */
    bool counts, values[VALUE_KIND_COUNT];

    /* Each of these replaces the usual listing. */
    bool as_text_profile, only_covered, only_below_cutoff;

    /* What follows the functions. */
    bool detailed_summary, binary_ids, version, traces;
    U32Array cutoffs; /* empty means the default ones */
    uint32_t hottest;

    Release release;
    uint32_t threads;
} ShowOptions;

void instr_show(const InstrProfile *profile, const ShowOptions *options, Output *output);

/* Lists every function in full, unless `options` select some by name, by count or for having run. */
void instr_show_json(const InstrProfile *profile, const ShowOptions *options, Output *output);

/* The parts of it that other listings share. */

bool show_selects_name(const ShowOptions *options, Bytes name);

/* Computed from the records, not taken from the file. */
Summary show_summary(const InstrProfile *profile, const ShowOptions *options, Arena *arena);

typedef struct {
    const InstrRecord *record;
    uint64_t largest_count;
} HotFunction;
typedef ARRAY(HotFunction) HotFunctionArray;

/* The `options->hottest` functions with the largest counts, in descending order. */
HotFunctionArray show_hottest(const InstrProfile *profile, const ShowOptions *options, Arena *arena);
