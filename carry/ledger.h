/* The evidence on every new function, and what it adds up to for each old one: which of its calls and counts the new
 * code accounts for. */
#pragma once

#include "carry/evidence.h"

typedef struct {
    double inlined_calls; /* whose code is now in the caller */
    double seen_calls;    /* from callers whose new code is known */
    double kept_calls;    /* those of them that the new code still makes in the same place */
    double decisions;     /* executions of those that were found again */
    bool is_unseen;       /* the new code does not show what became of it */
    bool is_called;
} Account;

typedef struct {
    const Program *old, *new;
    Evidence *evidence; /* by index of a new function */
    Account *accounts;  /* by index of an old one */
    Arena arena, *evidence_arenas;
    uint32_t workers;
} Ledger;

/* The programs are paired. */
void ledger_open(Ledger *ledger, const Program *old, const Program *new, uint32_t threads);
void ledger_free(Ledger *ledger);

/* How much of an old function's counts lives on. */
float ledger_share_used(const Ledger *ledger, const CarryFunction *function);
