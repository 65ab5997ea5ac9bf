/* The table of symbols that LLVM adds to a bitcode file for linkers. */
#pragma once

#include "ir/bitcode/outline.h"
#include "lto/summary/summary.h"

/* False if the file has no table, or one in a layout that we do not know. */
bool symbol_table_is_readable(const BitcodeOutline *outline);

/* A file of -fthin-link-bitcode states its release and its target only here. */
void symbol_table_complete_outline(BitcodeOutline *outline);

/* Fills the symbols of a module whose values are named. They live in `arena` and borrow nothing. */
bool symbol_table_read(ModuleSummary *module, const BitcodeOutline *outline, Arena *arena, Arena *scratch, Error *err);
