/* LLVM's flags for memprof-use. Each stores into `target`, which holds the defaults already. */
#pragma once

#include "passes/memprof/use.h"
#include "support/options.h"

/* Those that decide which contexts match and which are cold. */
OptionGroup memprof_match_flags(MemprofOptions *target);
OptionGroup memprof_hint_flags(MemprofOptions *target);
