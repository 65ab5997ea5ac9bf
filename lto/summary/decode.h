/* The summary that a compiler left in a bitcode file. */
#pragma once

#include "ir/bitcode/outline.h"
#include "lto/summary/summary.h"

/* Among a summary's `index_flags`. The second is not LLVM's, and never reaches a file. */
#define SUMMARY_HOT_COLD_NEW UINT64_C(0x100)
#define SUMMARY_HAS_MEMORY_CONTEXTS (UINT64_C(1) << 63)

/* Fills all but the path, the hash, the symbols and the comdats. The results live in `arena` and borrow nothing. The
 * outline must have a BLOCK_SUMMARY. The error does not name the file. */
bool summary_decode(ModuleSummary *module, const BitcodeOutline *outline, Arena *arena, Arena *scratch, Error *err);
