/* LLVM's flags for pgo-instr-gen and pgo-instr-use. Each stores into `target`, which holds the defaults already. */
#pragma once

#include "passes/instr/options.h"
#include "support/options.h"

/* Those that decide names, hashes and counters. */
OptionGroup instr_plan_flags(InstrOptions *target);
OptionGroup instr_gen_flags(InstrOptions *target);
OptionGroup instr_use_flags(InstrOptions *target);
OptionGroup instr_inspect_flags(InspectOptions *target);
OptionGroup misexpect_flags(MisexpectOptions *target);
