/* LLVM's flags for the sample loader. */
#pragma once

#include "passes/sample/options.h"
#include "support/options.h"

/* Sets `target` to the defaults. Its `summary`, `misexpect` and `inlining.cost` have groups of their own. */
OptionGroup sample_loader_flags(SampleOptions *target);
