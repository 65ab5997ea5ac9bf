/* What an open profile can tell. */
#include "objects.h"
#include "summary/thresholds.h"

bool pgokit_profile_find(PgokitContext *context, const PgokitProfile *profile, const char *name, PgokitRecords *out)
{
    /* `name` may be one of the last results, so those go only afterwards. */
    Arena previous = context->found, *arena = &context->found;
    *arena = (Arena){0};
    InstrRecordArray records;
    bool ok = input_check(&profile->file, &context->err) &&
              ((name ? indexed_find_all(&profile->index, bytes_of(name), arena, &records, &context->err)
                     : indexed_all_records(&profile->index, arena, &records, &context->err)) ||
               error_prefix(&context->err, "%s", profile->name));
    arena_free(&previous);
    *out = (PgokitRecords){0};
    if (!ok)
        return false;
    /* Both of those copy the counters, so they are aligned. */
    PgokitRecord *items = ARENA_ARRAY(arena, PgokitRecord, records.count);
    for (size_t i = 0; i < records.count; i++) {
        const InstrRecord *record = &records.items[i];
        items[i] = (PgokitRecord){arena_bytes(arena, record->name).data, record->hash,
                                  (const uint64_t *)record->counters, record->counter_count};
    }
    *out = (PgokitRecords){items, records.count};
    return true;
}

bool pgokit_profile_thresholds(PgokitContext *context, const PgokitProfile *profile, uint32_t hot_cutoff,
                               uint32_t cold_cutoff, PgokitThresholds *out)
{
    SummaryOptions options = summary_default_options();
    options.hot_cutoff = hot_cutoff;
    options.cold_cutoff = cold_cutoff;
    Release release = context_release(context);
    Thresholds thresholds;
    bool ok = thresholds_compute(&profile->index.summary, &options, &release, &thresholds, &context->err);
    *out = (PgokitThresholds){thresholds.hot, thresholds.cold};
    return ok || error_prefix(&context->err, "%s", profile->name);
}
