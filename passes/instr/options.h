/* The flags of pgo-instr-gen and pgo-instr-use. */
#pragma once

#include "passes/misexpect.h"
#include "pgo/instr/record.h"
#include "pgo/names.h"
#include "summary/thresholds.h"

/* What decides a function's profile name, hash and counters. Gen and use must agree on all of it. */
typedef struct {
    NameOptions names;
    uint32_t critical_edge_limit; /* functions with more are left alone */
    bool context_sensitive;
    bool entry_first, loop_entries;
    bool entry_coverage, block_coverage;
    bool count_selects, profile_memcmp;
    bool old_hash;
} PlanOptions;

typedef enum { VIEW_NONE, VIEW_TEXT } ViewKind;

/* What the passes show of their work. */
typedef struct {
    const char *traced_hashes; /* of functions whose names contain this */
    bool print_probs, print_freqs;
    const char *probs_function, *freqs_function;
    ViewKind view_counts, view_raw_counts;
    const char *viewed_function;
    bool verify_freqs, verify_hot_freqs;
    uint32_t verify_percent, verify_cutoff;
    bool remark_probabilities;
} InspectOptions;

typedef struct {
    bool missing_function;
    bool no_mismatch, no_comdat_mismatch;
} WarningOptions;

typedef enum { CORRELATE_NONE, CORRELATE_DEBUG_INFO, CORRELATE_BINARY } Correlation;

typedef struct {
    PlanOptions plan;
    bool has_entry_first, has_loop_entries; /* else use follows the profile */
    bool rename_comdats, no_value_profiles, profile_vtables;
    uint32_t least_instructions;
    InspectOptions inspect;

    /* Gen only. */
    bool profile_sizes, temporal;
    Correlation correlation;
    bool correlate_debug_info; /* the older flag for CORRELATE_DEBUG_INFO */
    bool cold_only, unknown_is_cold;
    uint64_t cold_entry_limit;

    /* Use only. */
    const char *profile_path, *remapping_path;
    Bytes profile_contents; /* if set, stands in for the file, and the path only names it */
    SummaryOptions summary;
    WarningOptions warn;
    MisexpectOptions misexpect;
    bool fix_entry_count;
    bool carry; /* for carry_use_run */
    uint32_t value_limit[VALUE_KIND_COUNT];
} InstrOptions;

InstrOptions instr_default_options(void);

static inline Correlation instr_correlation(const InstrOptions *options)
{
    return options->correlate_debug_info ? CORRELATE_DEBUG_INFO : options->correlation;
}

/* Always false. */
bool instr_fail_too_old(const Release *release, const char *flag, Error *err);
