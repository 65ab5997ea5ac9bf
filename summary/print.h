/* A summary in the words of llvm-profdata. */
#pragma once

#include "summary/summary.h"
#include "support/buffer.h"
#include "support/release.h"

/* From "Total functions" to "Total count". */
void summary_print_totals(const Summary *summary, const Release *release, Buffer *out);

/* "Detailed summary:" and a line for each cutoff. */
void summary_print_details(const Summary *summary, const Release *release, Buffer *out);
