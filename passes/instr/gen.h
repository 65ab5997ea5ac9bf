/* pgo-instr-gen: adds calls of the llvm.instrprof intrinsics, which a compiler lowers to counters. */
#pragma once

#include "passes/context.h"
#include "passes/instr/options.h"

bool instr_gen_run(IrModule *module, const InstrOptions *options, const PassContext *context, Error *err);
