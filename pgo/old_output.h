/* A merge whose output lies in one of its input directories finds its own last result there. That result holds the runs
 * that were merged then, whether their files are still there or have been deleted, and each must count once. */
#pragma once

#include "pgo/weighted_file.h"

/* Removes either the old output or the inputs that it holds from `files`, with a note. Fails if neither gives the right
 * sum. An old output that is named as an input counts, unless a shell pattern has plainly named its inputs too. Lets
 * the merge replace it in any case. */
bool old_output_settle(WeightedFileArray *files, const char *output, const Diagnostics *diagnostics, Error *err);
