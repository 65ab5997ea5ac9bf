/* A module's symbols as the linker sees them, for inputs that come without a symbol table. */
#pragma once

#include "ir/module.h"
#include "lto/summary/summary.h"

/* Fills the symbols and comdats of a summary whose values are named. They live in `arena` and borrow nothing. */
void symbols_from_ir(ModuleSummary *module, IrModule *ir, Arena *arena, Arena *scratch);

/* The linker defines __start_NAME and __stop_NAME for a section whose name is an identifier. */
bool section_is_iterable(Bytes name);
