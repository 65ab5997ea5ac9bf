/* The module flags `ProfileSummary` and `CSProfileSummary`. */
#pragma once

#include "ir/module.h"
#include "summary/summary.h"

/* Replaces the flag that fits the summary's kind. */
void summary_flag_set(IrModule *module, const Summary *summary);

/* False if the flag is absent or malformed. The entries live in `arena`. */
bool summary_flag_get(const IrModule *module, bool context_sensitive, Arena *arena, Summary *out);
