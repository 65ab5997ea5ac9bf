#include "pgo/instr/merge.h"

#include "pgo/instr/list_order.h"
#include "pgo/instr/record_index.h"
#include "pgo/instr/shapes.h"
#include "pgo/memory/sum.h"
#include "support/memory.h"
#include "support/saturate.h"

#include <inttypes.h>

/* An input being added. */
typedef struct {
    const char *name;
    uint64_t weight;
} Source;

struct Merger {
    MergeOptions options;
    const Diagnostics *diagnostics;
    InstrProfile sum;
    IntMap reported; /* Conflict bits, by position in the sum */
    RecordIndex positions;
    BytesMap binary_ids, vtable_names;
    IntMap shapes;
    const char *layout_example;
    bool dropped_traces, cut_traces;
    Arena scratch;
};

MergeOptions merge_default_options(void)
{
    return (MergeOptions){.max_traces = 100, .max_trace_length = 10000};
}

Merger *merger_create(const MergeOptions *options, const Diagnostics *diagnostics)
{
    Merger *merger = checked_calloc(1, sizeof *merger);
    merger->options = *options;
    merger->diagnostics = diagnostics;
    return merger;
}

static const char *conflict_text(Conflict conflict)
{
    switch (conflict) {
    case CONFLICT_COUNTERS:
        return "function basic block count change detected (counter mismatch); the earlier record is kept";
    case CONFLICT_PSEUDO:
        return "real counts and a supplemented hot or warm mark cannot be added (counter mismatch); the earlier "
               "record is kept";
    case CONFLICT_BITMAP:
        return "function bitmap size change detected (bitmap size mismatch); the earlier bitmap and values are kept";
    case CONFLICT_SITES:
        return "function value site count change detected (counter mismatch); the earlier values are kept";
    case CONFLICT_OVERFLOW:
        break;
    }
    return "counter overflow; the count stops at its largest value";
}

static void report_conflicts(Merger *merger, size_t position, const Source *source, unsigned conflicts)
{
    uint64_t *reported = &int_map_put(&merger->scratch, &merger->reported, position, NULL)->number;
    for (unsigned fresh = conflicts & ~*reported; fresh; fresh &= fresh - 1)
        diagnostics_printf(merger->diagnostics, SEVERITY_WARNING, "%s: %.*s: %s", source->name,
                           BYTES_ARG(merger->sum.records.items[position].name), conflict_text(fresh & -fresh));
    *reported |= conflicts;
}

static bool is_same_function(const InstrRecord *a, const InstrRecord *b)
{
    return a->name_hash == b->name_hash && a->hash == b->hash;
}

static unsigned append_record(Merger *merger, const InstrRecord *record, uint64_t weight, bool owned)
{
    InstrRecordArray *sums = &merger->sum.records;
    ARRAY_RESERVE(NULL, sums, sums->count + 1);
    InstrRecord *sum = &sums->items[sums->count++];
    if (sum != record)
        *sum = owned ? *record : record_copy(record, &merger->sum.arena);
    return weight == 1 ? 0 : record_scale(sum, weight);
}

static void reserve_positions(Merger *merger, size_t total)
{
    if (merger->positions.slots && total <= record_index_capacity(&merger->positions))
        return;
    free(merger->positions.slots);
    merger->positions = record_index_create(total, false, NULL);
    record_index_add_all(&merger->positions, &merger->sum.records, NULL);
}

/* If `owned`, the records' data belong to the sum already. They may then even be in the sum's own array. */
static void add_records(Merger *merger, InstrRecord *records, size_t count, const Source *source, bool owned)
{
    InstrRecordArray *sums = &merger->sum.records;
    reserve_positions(merger, count);
    /* Runs of one program list their functions in the same order, which saves the search. */
    for (size_t i = 0, at = 0; i < count; i++, at++) {
        InstrRecord *record = &records[i];
        if (at >= sums->count || !is_same_function(&sums->items[at], record)) {
            reserve_positions(merger, sums->count + 1);
            record_index_prefetch(&merger->positions, &records[MIN(i + RECORD_LOOKAHEAD, count - 1)]);
            at = record_index_add(&merger->positions, sums->items, record, sums->count);
        }
        unsigned conflicts = at < sums->count ? record_add(&sums->items[at], record, source->weight, &merger->sum.arena)
                                              : append_record(merger, record, source->weight, owned);
        if (conflicts)
            report_conflicts(merger, at, source, conflicts);
    }
}

static void add_distinct(Merger *merger, const Bytes *items, size_t count, BytesMap *seen, BytesArray *list)
{
    for (size_t i = 0; i < count; i++) {
        if (bytes_map_find(seen, items[i]))
            continue;
        ARRAY_PUSH(NULL, list, arena_bytes(&merger->sum.arena, items[i]));
        bytes_map_put(&merger->scratch, seen, ARRAY_LAST(list), NULL);
    }
}

/* Keeps the first traces, so that merging in parts gives the same ones. */
static void add_traces(Merger *merger, const InstrProfile *profile, uint64_t weight)
{
    InstrProfile *sum = &merger->sum;
    bool any = false;
    ARRAY_EACH (trace, &profile->traces) {
        size_t length = MIN(trace->length, merger->options.max_trace_length);
        if (length == 0)
            continue;
        any = true;
        if (sum->traces.count >= merger->options.max_traces) {
            merger->dropped_traces = true;
            continue;
        }
        merger->cut_traces |= length < trace->length;
        ARRAY_PUSH(NULL, &sum->traces,
                   (Trace){profile->format == INSTR_FORMAT_RAW ? weight : trace->weight,
                           ARENA_COPY(&sum->arena, uint64_t, trace->functions, length), length});
    }
    if (any)
        sum->traces_seen = saturating_add(sum->traces_seen, profile->traces_seen);
}

static bool adopt_variant(Merger *merger, const InstrProfile *profile, const char *name, Error *err)
{
    InstrProfile *sum = &merger->sum;
    /* A profile without records has no counters to misread. */
    if (!merger->layout_example) {
        sum->variant = profile->records.count ? sum->variant & ~VARIANT_LAYOUT : sum->variant;
        sum->variant |= profile->variant;
        merger->layout_example = profile->records.count ? name : NULL;
        return true;
    }
    if (profile->records.count && ((sum->variant ^ profile->variant) & VARIANT_LAYOUT))
        return error_set(err, "cannot merge profiles whose counter layouts differ: %s has %s; %s has %s",
                         merger->layout_example, layout_name(sum->variant).text, name,
                         layout_name(profile->variant).text);
    sum->variant |= profile->variant & ~VARIANT_LAYOUT;
    return true;
}

static bool adopt_origin(Merger *merger, const InstrProfile *profile, Error *err)
{
    ProfileOrigin *origin = &merger->sum.origin;
    bool was_mixed = origin_mixes_placements(origin);
    origin_add(origin, &profile->origin);
    if (was_mixed || !origin_mixes_placements(origin))
        return true;
    Error mixture;
    error_set(&mixture, "%s has counters from %s and %s from %s, which count different edges",
              origin->placed[PLACED_UNTIL_17], counter_placement_name(PLACED_UNTIL_17), origin->placed[PLACED_SINCE_18],
              counter_placement_name(PLACED_SINCE_18));
    if (merger->options.ignore_placement) {
        diagnostics_printf(merger->diagnostics, SEVERITY_WARNING, "%s; their sums are unreliable", mixture.message);
        return true;
    }
    return error_set(
        err, "%s; %s--rekey-to=IR adds them up rightly, and --ignore-placement as they are", mixture.message,
        origin_mixes_placements(&profile->origin) ? "once %m in LLVM_PROFILE_FILE gives each library its own file, "
                                                  : "");
}

static void add_vtable_names(Merger *merger, BytesArray *names)
{
    order_as_string_set(names);
    add_distinct(merger, names->items, names->count, &merger->vtable_names, &merger->sum.vtable_names);
}

/* Takes over the records and their storage instead of copying them: with one large input, that is most of the work. */
static void adopt_records(Merger *merger, InstrProfile *profile, const Source *source)
{
    InstrProfile *sum = &merger->sum, empty = *sum;
    sum->records = profile->records;
    sum->arena = profile->arena;
    sum->blocks = profile->blocks;
    sum->input = profile->input;
    profile->records = empty.records;
    profile->arena = empty.arena;
    profile->blocks = empty.blocks;
    profile->input = empty.input;
    size_t count = sum->records.count;
    sum->records.count = 0;
    add_records(merger, sum->records.items, count, source, true);
}

static void add_shapes(Merger *merger, const InstrProfile *profile)
{
    ARRAY_EACH (shape, &profile->shapes)
        if (int_set_add(&merger->scratch, &merger->shapes, shape_key(shape)))
            ARRAY_PUSH(NULL, &merger->sum.shapes,
                       (StoredShape){shape->name_hash, shape->hash, arena_bytes(&merger->sum.arena, shape->encoded)});
}

void merger_take_memory(Merger *merger, InstrProfile *profile, uint64_t weight)
{
    const MemoryProfile *memory = profile->memory;
    if (!memory)
        return;
    profile->memory = NULL;
    if (!merger->sum.memory_sum)
        merger->sum.memory_sum = memory_sum_create(merger->options.keep_all_memory_stats ? STATS_ALL : STATS_OF_HEAT);
    memory_sum_add(merger->sum.memory_sum, memory, weight);
}

bool merger_add(Merger *merger, InstrProfile *profile, const char *name, uint64_t weight, Error *err)
{
    bool ok = adopt_origin(merger, profile, err) && adopt_variant(merger, profile, name, err);
    if (ok) {
        merger_take_memory(merger, profile, weight);
        InstrProfile *sum = &merger->sum;
        Source source = {name, weight};
        if (!sum->arena.chunk && sum->records.count == 0 && profile->records.count > 0)
            adopt_records(merger, profile, &source);
        else
            add_records(merger, profile->records.items, profile->records.count, &source, false);
        add_distinct(merger, profile->binary_ids.items, profile->binary_ids.count, &merger->binary_ids,
                     &sum->binary_ids);
        if (merger->options.keep_vtable_names)
            add_vtable_names(merger, &profile->vtable_names);
        add_traces(merger, profile, weight);
        add_shapes(merger, profile);
        ok = input_check(&profile->input, err);
    }
    instr_profile_free(profile);
    return ok;
}

InstrProfile merger_finish(Merger *merger)
{
    if (merger->dropped_traces)
        diagnostics_printf(merger->diagnostics, SEVERITY_NOTE,
                           "kept the first %" PRIu64 " temporal traces; see --temporal-profile-trace-reservoir-size",
                           merger->options.max_traces);
    if (merger->cut_traces)
        diagnostics_printf(merger->diagnostics, SEVERITY_NOTE,
                           "cut temporal traces to %" PRIu64 " functions; see --temporal-profile-max-trace-length",
                           merger->options.max_trace_length);
    InstrProfile sum = merger->sum;
    free(merger->positions.slots);
    arena_free(&merger->scratch);
    free(merger);
    return sum;
}

void instr_profile_coalesce(InstrProfile *profile, const char *name, const Diagnostics *diagnostics)
{
    Merger *merger = merger_create(&(MergeOptions){0}, diagnostics);
    merger->sum = *profile;
    merger->sum.records.count = 0;
    add_records(merger, profile->records.items, profile->records.count, &(Source){name, 1}, true);
    *profile = merger_finish(merger);
}
