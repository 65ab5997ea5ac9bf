/* Carrying to the modules of one compile, in memory. */
#pragma once

#include "carry/carry.h"
#include "passes/context.h"

/* Appends an indexed profile for just that code. It has the summary of `file`, so that all modules agree on what is
 * hot, as ThinLTO requires. Appends nothing if `file` serves as well. Free the report's arena, also after a failure. */
bool carry_fit(Bytes file, const char *name, CarryOptions options, Buffer *out, CarryReport *report, Error *err);

/* pgo-instr-use, which first carries a profile that has shapes to the module, and says so. */
bool carry_use_run(IrModule *module, const InstrOptions *options, PassContext *context, Error *err);
