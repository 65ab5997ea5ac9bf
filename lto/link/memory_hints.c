#include "lto/link/memory_hints.h"

#include "lto/summary/decode.h"

void memory_hints_settle(LinkIndex *index, bool supports_hot_cold_new, const Diagnostics *diagnostics)
{
    const ModuleSummary *example = NULL;
    for (uint32_t i = 0; i < index->module_count; i++) {
        ModuleSummary *summary = &index->modules[i].summary;
        summary->index_flags |= supports_hot_cold_new ? SUMMARY_HOT_COLD_NEW : 0;
        if (!example && (summary->index_flags & SUMMARY_HAS_MEMORY_CONTEXTS))
            example = summary;
    }
    if (example)
        diagnostics_printf(diagnostics, SEVERITY_WARNING,
                           "%s: this link does not clone the contexts of a memory profile; %s", example->path.data,
                           supports_hot_cold_new ? "allocations get a hint only where all their callers agree"
                                                 : "without -supports-hot-cold-new, back ends drop all its hints");
}
