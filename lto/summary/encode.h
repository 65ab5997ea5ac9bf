/* Making a module that is written as bitcode a ThinLTO object: it gets its summary and a symbol table. */
#pragma once

#include "ir/module.h"
#include "summary/thresholds.h"

/* Comes after the passes, which must have retired no body, and before ir_write. Names the globals that have no name.
 * Only with a hash can a link import from the module. */
bool summary_add_to_bitcode(IrModule *ir, const SummaryOptions *options, bool with_hash, Error *err);
