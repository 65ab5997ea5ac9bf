/* The flags of instrprof and pgo-memop-opt. Each function also sets the defaults. */
#pragma once

#include "passes/lower/lower.h"
#include "passes/memop/memop.h"
#include "support/options.h"

OptionGroup lower_flags(LowerOptions *target);
OptionGroup memop_flags(MemopOptions *target);
