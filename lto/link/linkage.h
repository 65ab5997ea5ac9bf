/* The final linkage and visibility of every definition. */
#pragma once

#include "lto/link/index.h"

/* Promotes exported locals, internalizes what nothing else uses if `internalize` allows it, and leaves one copy of each
 * symbol to be emitted. */
void linkage_settle(LinkIndex *index, bool internalize);

/* The name of a promoted local outside its module. */
Bytes linkage_promoted_name(const ModuleSummary *module, Bytes name, Arena *arena);
