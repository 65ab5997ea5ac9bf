/* The new functions that the old training could not have reached. Their counts are zero for a reason, and not by a
 * guess, however much they have changed. */
#pragma once

#include "carry/counts.h"
#include "ir/module.h"

/* These two mark, by id, the globals that may be called though no shape says so: those whose address is in an
 * initialiser or a loaded body, and the callees of a body that gets no shape. Threads may share `exposed`. */
void expose_from_globals(const IrModule *module, bool *exposed, Arena *scratch);
void expose_from_body(const IrFunction *function, bool has_shape, bool *exposed, Arena *scratch);

/* By index in `new`. Without `is_whole`, other code may call any function that is not local. */
bool *idle_functions(const Program *new, const CarriedCounts *counts, bool is_whole, Arena *arena);
