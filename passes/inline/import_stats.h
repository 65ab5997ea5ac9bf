/* How much of what ThinLTO imported was inlined, and how much of that ended up in the module's own functions. */
#pragma once

#include "ir/module.h"

typedef struct ImportStats ImportStats;

/* Before anything is inlined. */
ImportStats *import_stats_create(const IrModule *module);
void import_stats_destroy(ImportStats *stats);

void import_stats_record(ImportStats *stats, const IrFunction *caller, const IrFunction *callee);

/* In LLVM's text. Call once. */
void import_stats_show(ImportStats *stats, bool verbose, const Diagnostics *diagnostics);
