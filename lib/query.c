/* What an open profile can tell. */
#include "objects.h"
#include "summary/thresholds.h"

typedef ARRAY(PgokitRecord) PublicRecords;

/* The counters are copies in `arena`, and so aligned. */
static void publish(const InstrRecordArray *records, Arena *arena, PublicRecords *out)
{
    ARRAY_EACH (record, records)
        ARRAY_PUSH(arena, out,
                   (PgokitRecord){arena_bytes(arena, record->name).data, record->hash,
                                  (const uint64_t *)record->counters, record->counter_count});
}

static bool list_all(const IndexedProfile *index, Arena *arena, PublicRecords *out, Error *err)
{
    ARRAY_RESERVE(arena, out, indexed_likely_records(index));
    InstrRecordArray batch = {0};
    for (IndexedWalk walk = indexed_walk(index); walk.names_left; batch.count = 0) {
        if (!indexed_walk_batch(&walk, arena, arena, &batch, err))
            return false;
        publish(&batch, arena, out);
    }
    return true;
}

static bool list_named(const IndexedProfile *index, const char *name, Arena *arena, PublicRecords *out, Error *err)
{
    InstrRecordArray records;
    if (!indexed_find_all(index, bytes_of(name), arena, &records, err))
        return false;
    publish(&records, arena, out);
    return true;
}

bool pgokit_profile_find(PgokitContext *context, const PgokitProfile *profile, const char *name, PgokitRecords *out)
{
    /* `name` may be one of the last results, so those go only afterwards. */
    Arena previous = context->found, *arena = &context->found;
    *arena = (Arena){0};
    PublicRecords records = {0};
    bool ok = input_check(&profile->file, &context->err) &&
              ((name ? list_named(&profile->index, name, arena, &records, &context->err)
                     : list_all(&profile->index, arena, &records, &context->err)) ||
               error_prefix(&context->err, "%s", profile->name));
    arena_free(&previous);
    *out = ok ? (PgokitRecords){records.items, records.count} : (PgokitRecords){0};
    return ok;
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
