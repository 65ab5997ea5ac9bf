/* The summary of a module that comes without one. */
#pragma once

#include "ir/module.h"
#include "lto/summary/summary.h"
#include "summary/thresholds.h"

/* Fills all but the path, the hash, the symbols and the comdats. Every global has a name. The results live in `arena`
 * and borrow nothing. */
bool summary_compute(ModuleSummary *module, IrModule *ir, const SummaryOptions *options, Arena *arena, Arena *scratch,
                     Error *err);
