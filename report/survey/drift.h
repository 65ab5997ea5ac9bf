/* A line-based sample profile has no checksums, so the loader applies it to an edited function as if nothing had
 * happened. What gives the edit away is samples on lines without code, and calls that are on other lines now. */
#pragma once

#include "passes/sample/lookup.h"

/* The body must be loaded. `samples` are flattened, and may have another table of names than the lookup's. */
bool lines_have_drifted(SampleLookup *lookup, const IrFunction *function, const FunctionSamples *samples);
