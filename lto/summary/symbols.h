/* A module's symbols as the linker sees them, for inputs that come without a symbol table. */
#pragma once

#include "ir/module.h"
#include "lto/summary/summary.h"

/* Fills the symbols of a summary whose values are named. They live in `arena` and borrow nothing. */
void symbols_from_ir(ModuleSummary *module, IrModule *ir, Arena *arena, Arena *scratch);

/* Appends a symbol that is in `section`, which may be empty. */
void symbols_add(ModuleSummary *module, LinkSymbol symbol, Bytes section, Arena *arena);
