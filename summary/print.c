#include "summary/print.h"

#include <inttypes.h>

void summary_print_totals(const Summary *summary, const Release *release, Buffer *out)
{
    buffer_printf(out, "Total functions: %u\nMaximum function count: %" PRIu64 "\n", summary->num_functions,
                  summary->max_function_count);
    if (release->show_prints_totals)
        buffer_printf(out, "Maximum internal block count: %" PRIu64 "\n", summary->max_internal_count);
    else
        buffer_printf(out, "Maximum block count: %" PRIu64 "\n", summary->max_count);
    buffer_printf(out, "Total number of blocks: %u\nTotal count: %" PRIu64 "\n", summary->num_counts,
                  summary->total_count);
}

void summary_print_details(const Summary *summary, const Release *release, Buffer *out)
{
    BUFFER_LITERAL(out, "Detailed summary:\n");
    for (size_t i = 0; i < summary->entry_count; i++) {
        const SummaryEntry *entry = &summary->entries[i];
        /* Single precision, as in LLVM: it shows in the last digit. */
        float share = summary->num_counts ? 100.F * (float)entry->num_counts / (float)summary->num_counts : 0;
        float percentile = 100.F * (float)entry->cutoff / CUTOFF_SCALE;
        buffer_printf(out, "%" PRIu64 " blocks ", entry->num_counts);
        if (release->summary_prints_shares)
            buffer_printf(out, "(%.2f%%) ", share);
        buffer_printf(out, "with count >= %" PRIu64 " account for %0.6g%s of the total counts.\n", entry->min_count,
                      percentile, release->summary_prints_shares ? "%" : " percentage");
    }
}
