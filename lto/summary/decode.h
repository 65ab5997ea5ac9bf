/* The summary that a compiler left in a bitcode file. */
#pragma once

#include "ir/bitcode/outline.h"
#include "lto/summary/summary.h"

/* Fills all but the path, the hash, the symbols and the comdats. The results live in `arena` and borrow nothing. The
 * outline must have a BLOCK_SUMMARY. The error does not name the file. */
bool summary_decode(ModuleSummary *module, const BitcodeOutline *outline, Arena *arena, Arena *scratch, Error *err);
