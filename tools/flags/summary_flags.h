/* LLVM's flags for hot and cold thresholds, and for the names of functions in profiles. */
#pragma once

#include "pgo/names.h"
#include "summary/thresholds.h"
#include "support/options.h"

/* Both set `target` to the defaults. */
OptionGroup summary_flags(SummaryOptions *target);
OptionGroup name_flags(NameOptions *target);
