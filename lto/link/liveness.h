/* What the program can reach, and how it uses its variables. */
#pragma once

#include "lto/link/index.h"

/* Marks every copy of what the preserved symbols and the modules' own roots reach. As in LLVM, a link that preserves
 * nothing is left alone. */
bool liveness_compute(LinkIndex *index, Error *err);

/* Leaves VARIABLE_READ_ONLY and VARIABLE_WRITE_ONLY only where they hold for the whole program, and dso_local only
 * where all copies have it. */
void liveness_propagate_accesses(LinkIndex *index);
