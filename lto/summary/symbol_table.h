/* The table of symbols that LLVM adds to a bitcode file for linkers. */
#pragma once

#include "ir/bitcode/outline.h"
#include "ir/module.h"
#include "lto/summary/summary.h"

/* False if the file has no table, or one in a layout that we do not know. */
bool symbol_table_is_readable(const BitcodeOutline *outline);

/* A file of -fthin-link-bitcode states its release and its target only here. */
void symbol_table_complete_outline(BitcodeOutline *outline);

/* Fills the symbols of a module whose values are named. They live in `arena` and borrow nothing. */
bool symbol_table_read(ModuleSummary *module, const BitcodeOutline *outline, Arena *arena, Arena *scratch, Error *err);

/* The table for the symbols of `module`, which were found in `ir`. By value, `globals` has each global and `names` the
 * offset of its name in `strings`, which other text is appended to. The table names no LLVM release as its producer, so
 * LLVM's tools make their own. */
void symbol_table_write(const ModuleSummary *module, const IrModule *ir, IrGlobal *const *globals,
                        const uint32_t *names, Buffer *table, Buffer *strings);
