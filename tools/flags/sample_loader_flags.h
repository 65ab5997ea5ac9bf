/* LLVM's flags for the sample loader. */
#pragma once

#include "passes/sample/options.h"
#include "support/options.h"

/* Sets `target` to the defaults. Add summary_flags(&target->summary) and inline_cost_flags(&target->inlining.cost) too.
 */
OptionGroup sample_loader_flags(SampleOptions *target);
