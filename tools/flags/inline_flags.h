/* LLVM's flags for remarks, call promotion and inlining. Each function sets `target` to the defaults. */
#pragma once

#include "passes/icall/icall.h"
#include "passes/inline/inliner.h"
#include "passes/remarks.h"
#include "support/options.h"

OptionGroup remark_flags(RemarkOptions *target);
OptionGroup icall_flags(IcallOptions *target);
OptionGroup inline_cost_flags(InlineCostOptions *target);
/* Not those of the cost model: add inline_cost_flags(&target->cost) too. */
OptionGroup inliner_flags(InlinerOptions *target);
