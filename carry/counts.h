/* Counts for the new code, from callers down to callees. */
#pragma once

#include "carry/flow.h"
#include "carry/program.h"

typedef struct {
    bool is_kept;     /* its partner's counts hold as they are; `flow` and `selects` then mean nothing */
    bool is_measured; /* its entry count comes from old counts, not from guesses about its callers */
    uint64_t *flow;   /* NULL if it gets no counts */
    double *selects;  /* how often each is true */
    ValueSite *sites; /* as in a record; a value may repeat */
    double decisions; /* executions of its selects, branches and switches */
    double placed;    /* those that come from old counts, not from inference */
} NewCounts;

typedef struct {
    NewCounts *of_new; /* by index */
    float *share_used; /* by index of an old function: how much of its counts lives on */
    GuessLimits limits;
    Arena arena;
} CarriedCounts;

/* The programs are paired. Without `may_infer`, only unchanged
 * functions get counts. */
CarriedCounts counts_carry(const Program *old, const Program *new, bool may_infer, GuessLimits limits,
                           uint32_t threads);
