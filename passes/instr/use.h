/* pgo-instr-use: annotates a module with the counts of an instrumentation profile. */
#pragma once

#include "passes/context.h"
#include "passes/instr/options.h"

bool instr_use_run(IrModule *module, const InstrOptions *options, PassContext *context, Error *err);
