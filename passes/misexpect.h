/* Finds the places where __builtin_expect promised more than a profile bears out. */
#pragma once

#include "analysis/weights.h"
#include "passes/remarks.h"

typedef struct {
    bool warn;
    uint32_t tolerance; /* in percent */
} MisexpectOptions;

/* Call before `inst` is given `weights`. `pass` is that of the name "misexpect". */
void misexpect_check(const MisexpectOptions *options, const Diagnostics *diagnostics, Remarks *remarks,
                     const RemarkPass *pass, const IrInst *inst, BranchWeights weights, Arena *scratch);
