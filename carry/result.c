#include "carry/result.h"

#include "carry/flow.h"
#include "carry/idle.h"
#include "pgo/instr/merge.h"

#include <stdlib.h>

/* A profile is of another program if it loses most of its counts, and knows less than this share of the code's
 * functions. */
#define RELATED_FUNCTIONS 0.25
/* With less of it placed, a function is not called cold; with less of its counts used, an old one is not inlined. */
#define MOSTLY 0.5
#define NEARLY_ALL 0.9

typedef struct {
    InstrProfile *profile;
    const Versions *versions;
    const CarriedCounts *counts;
    CarryReport *report;
    InstrRecordArray records;
    ARRAY(StoredShape) shapes;
    bool has_vtable_sites;
    CarryFate *old_fates;
    size_t related_functions;
    const bool *is_idle; /* by index of a new function; NULL without shapes */
} Result;

static bool count_the_same_arcs(const CounterMap *a, const CounterMap *b)
{
    return bytes_equal(bytes_make(a->counted.items, a->counted.count * sizeof(uint32_t)),
                       bytes_make(b->counted.items, b->counted.count * sizeof(uint32_t)));
}

static uint64_t *counters_of_flow(const Shape *shape, const uint64_t *flow, Arena *arena)
{
    uint64_t *counters = ARENA_ARRAY(arena, uint64_t, shape_counter_count(shape));
    for (size_t i = 0; i < shape->counters.counted.count; i++)
        counters[i] = MIN(flow[shape->counters.counted.items[i]], LARGEST_COUNT);
    return counters;
}

static void lay_out_sites(const Result *result, const CarryFunction *function, InstrRecord *record)
{
    memcpy(record->site_count, function->shape->site_count, sizeof record->site_count);
    record->site_count[VALUE_VTABLE] *= result->has_vtable_sites;
    record->sites = ARENA_ZEROED(&result->profile->arena, ValueSite, record_total_sites(record));
}

static void take_sites(const Result *result, const CarryFunction *function, InstrRecord *record)
{
    const ValueSite *sites = result->counts->of_new[function->index].sites;
    lay_out_sites(result, function, record);
    for (size_t i = 0; i < record_total_sites(record); i++)
        record->sites[i] = (ValueSite){ARENA_COPY(&result->profile->arena, ValueCount, sites[i].values, sites[i].count),
                                       sites[i].count, sites[i].count};
}

static CarryFate keep_record(const Result *result, const CarryFunction *function, InstrRecord *record)
{
    const CarryFunction *was = function->partner;
    *record = record_copy(was->record, &result->profile->arena);
    bool has_moved = was->flow && !count_the_same_arcs(&was->shape->counters, &function->shape->counters);
    if (has_moved) {
        record->counters = counters_of_flow(function->shape, was->flow, &result->profile->arena);
        memcpy(record->counters + function->shape->counters.counted.count,
               was->record->counters + was->shape->counters.counted.count, was->shape->select_count * sizeof(uint64_t));
        record->uniformity = NULL;
    }
    if (function->shape && was->flow &&
        memcmp(was->shape->site_count, function->shape->site_count, sizeof record->site_count) != 0)
        take_sites(result, function, record);
    return has_moved || was->hash != function->hash || !functions_have_one_name(was, function) ? CARRY_MOVED
                                                                                               : CARRY_EXACT;
}

static void make_record(const Result *result, const CarryFunction *function, InstrRecord *record)
{
    const NewCounts *counts = &result->counts->of_new[function->index];
    const Shape *shape = function->shape;
    *record = (InstrRecord){.counters = counters_of_flow(shape, counts->flow, &result->profile->arena)};
    ARRAY_EACH (step, &shape->steps)
        if (step->kind == STEP_SELECT)
            record->counters[shape->counters.counted.count + step->index] =
                MIN((uint64_t)MIN(counts->selects[step->index] + 0.5, 0x1p63),
                    flow_through(shape, counts->flow, step->block));
    take_sites(result, function, record);
}

static float share_placed(const NewCounts *counts)
{
    return counts->is_kept || counts->decisions == 0 ? 1 : (float)MIN(counts->placed / counts->decisions, 1);
}

/* The compiler would call it cold, which is too much to say on a guess. */
static bool is_cold_by_guess(const Result *result, const CarryFunction *function)
{
    const NewCounts *counts = &result->counts->of_new[function->index];
    for (uint32_t block = 0; block < function->shape->flow.node_count; block++)
        if (flow_through(function->shape, counts->flow, block) >= result->counts->limits.least_warm)
            return false;
    return !counts->is_measured || share_placed(counts) < MOSTLY;
}

/* CARRY_LOST if it gets none. */
static CarryFate record_for(const Result *result, const CarryFunction *function, InstrRecord *record)
{
    const NewCounts *counts = &result->counts->of_new[function->index];
    const CarryFunction *was = function->partner;
    if (counts->is_kept)
        return keep_record(result, function, record);
    if (counts->flow && !is_cold_by_guess(result, function)) {
        make_record(result, function, record);
        return was && was->weight ? CARRY_FITTED : CARRY_INFERRED;
    }
    /* That it never ran, or is known only from samples or coverage. */
    if (was && !was->flow && functions_have_one_hash(was, function) && (was->weight || !function->is_lookalike))
        return keep_record(result, function, record);
    return CARRY_LOST;
}

/* Any two programs may share the code of headers, and a `main` that only calls. */
static bool tells_of_program(const CarryFunction *function)
{
    return !function->is_from_header && (function->counter_count > 1 || !bytes_equal(function->name, BYTES("main")));
}

static void add_zeros(Result *result, const CarryFunction *function)
{
    Arena *arena = &result->profile->arena;
    InstrRecord record = {arena_bytes(arena, function->name), hash_md5(function->name), function->hash,
                          ARENA_ZEROED(arena, uint64_t, function->counter_count),
                          .counter_count = function->counter_count};
    lay_out_sites(result, function, &record);
    ARRAY_PUSH(NULL, &result->records, record);
    result->report->has_changed = true;
}

static void add_function(Result *result, const CarryFunction *function)
{
    InstrRecord record;
    CarryFate fate = record_for(result, function, &record);
    const CarryFunction *was = function->partner;
    result->report->has_changed |=
        fate == CARRY_LOST ? was && functions_have_one_name(was, function) : fate != CARRY_EXACT;
    if (fate == CARRY_LOST && result->is_idle && result->is_idle[function->index])
        add_zeros(result, function);
    if (fate == CARRY_LOST)
        return;
    Arena *arena = &result->profile->arena;
    if (!was || !bytes_equal(was->name, function->name) || !record.name.size) {
        record.name = arena_bytes(arena, function->name);
        record.name_hash = hash_md5(record.name);
    }
    record.hash = function->hash;
    record.counter_count = function->counter_count;
    ARRAY_PUSH(NULL, &result->records, record);
    if (was && fate != CARRY_INFERRED)
        result->old_fates[was->index] = MIN(result->old_fates[was->index], fate);
    float share = fate <= CARRY_MOVED ? 1 : share_placed(&result->counts->of_new[function->index]);
    float found = !was || fate <= CARRY_MOVED ? share : MIN(share, result->counts->share_used[was->index]);
    result->related_functions +=
        was && tells_of_program(function) && found >= (function->is_lookalike ? NEARLY_ALL : MOSTLY);
    CarryOutcome outcome = {.hash = record.hash, .weight = record_weight(&record), .fate = fate, .share = share};
    if (!outcome.weight)
        return;
    outcome.name = arena_bytes(&result->report->arena, record.name);
    outcome.other_name = was ? arena_bytes(&result->report->arena, was->name) : BYTES("");
    ARRAY_PUSH(&result->report->arena, &result->report->new, outcome);
    if (function->shape)
        ARRAY_PUSH(NULL, &result->shapes,
                   (StoredShape){record.name_hash, record.hash, arena_bytes(arena, function->encoded)});
}

static void report_old_function(const Result *result, const CarryFunction *was)
{
    CarryReport *report = result->report;
    CarryFate *fate = &result->old_fates[was->index];
    float share = *fate <= CARRY_MOVED ? 1 : result->counts->share_used[was->index];
    if (*fate == CARRY_LOST && share >= MOSTLY && !was->partner)
        *fate = CARRY_INLINED;
    if (!was->weight)
        return;
    ARRAY_PUSH(&report->arena, &report->old,
               (CarryOutcome){arena_bytes(&report->arena, was->name), was->hash,
                              was->partner ? arena_bytes(&report->arena, was->partner->name) : BYTES(""), was->weight,
                              *fate, share});
    (*fate == CARRY_EXACT ? &report->exact : &report->carried)[0] += (double)was->weight * share;
    report->lost += (double)was->weight * (1 - share);
}

/* What has found no place stays, since it may belong to modules that were not given; but not where it would be misread
 * or draw a warning from the compiler. */
static void keep_leftovers(Result *result, const Diagnostics *diagnostics)
{
    const Versions *versions = result->versions;
    bool is_misread = !(result->profile->variant & VARIANT_BYTE_COVERAGE) &&
                      versions->placement != release_counter_placement(&versions->code.modules->release);
    IntMap new_names = {0};
    ARRAY_EACH (function, &versions->code.program.functions)
        int_set_add(NULL, &new_names, hash_bytes(function->name));
    size_t dropped = 0;
    ARRAY_EACH (was, &versions->old.functions) {
        bool is_taken = int_map_find(&new_names, hash_bytes(was->name));
        if (result->old_fates[was->index] != CARRY_LOST ||
            (is_taken && (result->report->had_shapes || !was->partner || was->hash == was->partner->hash)))
            continue;
        if (is_misread && was->weight && was->counter_count > 1) {
            dropped++;
            continue;
        }
        ARRAY_PUSH(NULL, &result->records, *was->record);
        if (was->encoded.size)
            ARRAY_PUSH(NULL, &result->shapes, (StoredShape){was->record->name_hash, was->hash, was->encoded});
    }
    free(new_names.entries);
    if (dropped)
        diagnostics_printf(diagnostics, SEVERITY_WARNING,
                           "left out %zu function%s whose counters are placed for %s and could not be moved", dropped,
                           dropped == 1 ? "" : "s", counter_placement_name(versions->placement));
}

/* Call targets, traces and the records of a second, context-sensitive round follow the new names. */
static void follow_renames(Result *result)
{
    IntMap new_hashes = {0}, new_names = {0};
    ARRAY_EACH (was, &result->versions->old.functions) {
        if (!was->partner || bytes_equal(was->name, was->partner->name))
            continue;
        int_map_put(NULL, &new_hashes, was->record->name_hash, NULL)->number = hash_md5(was->partner->name);
        int_map_put(NULL, &new_names, was->record->name_hash, NULL)->pointer = was->partner;
    }
    InstrProfile *profile = result->profile;
    ARRAY_EACH (record, &profile->records) {
        if (!record_is_context_sensitive(record))
            continue;
        const MapValue *now = int_map_find(&new_names, record->name_hash);
        if (now) {
            record->name = arena_bytes(&profile->arena, ((const CarryFunction *)now->pointer)->name);
            record->name_hash = hash_md5(record->name);
        }
        ARRAY_PUSH(NULL, &result->records, *record);
    }
    free(profile->records.items);
    profile->records = result->records;
    instr_profile_redirect(profile, &new_hashes);
    free(new_hashes.entries);
    free(new_names.entries);
}

/* One file may be all new, all rewritten or never run. It still defines or calls a function that the profile names. */
static bool shares_a_name(const Versions *versions)
{
    ARRAY_EACH (function, &versions->code.program.functions) {
        if (function->partner && functions_have_one_name(function->partner, function) && !function->is_from_header &&
            !bytes_equal(function->name, BYTES("main")))
            return true;
        for (size_t i = 0; function->shape && i < function->shape->callees.count; i++)
            if (!function->callees[i] && program_has_global(&versions->old, function->shape->callees.items[i]))
                return true;
    }
    return false;
}

static bool is_unrelated(const Result *result)
{
    const CarryReport *report = result->report;
    size_t functions = 0;
    ARRAY_EACH (function, &result->versions->code.program.functions)
        functions += tells_of_program(function);
    return report->exact + report->carried < report->lost &&
           (double)result->related_functions < RELATED_FUNCTIONS * (double)functions;
}

/* Not so for one compile's code, or for a few modules of many. */
static bool is_whole_program(const Versions *versions, const CarryOptions *options)
{
    size_t ran = 0, found = 0;
    ARRAY_EACH (was, &versions->old.functions) {
        ran += was->weight > 0;
        found += was->weight && was->partner;
    }
    return !options->drop_others && (double)found >= MOSTLY * (double)ran;
}

void result_store(InstrProfile *profile, const Versions *versions, const CarriedCounts *counts,
                  const CarryOptions *options, const Diagnostics *diagnostics, CarryReport *report)
{
    Result result = {profile, versions, counts, report,
                     .old_fates = ARENA_ARRAY(&report->arena, CarryFate, versions->old.functions.count)};
    ARRAY_EACH (was, &versions->old.functions) {
        result.has_vtable_sites |= was->record->site_count[VALUE_VTABLE] > 0;
        result.old_fates[was->index] = CARRY_LOST;
    }
    if (report->had_shapes && !(profile->variant & VARIANT_BYTE_COVERAGE))
        result.is_idle =
            idle_functions(&versions->code.program, counts, is_whole_program(versions, options), &report->arena);
    ARRAY_EACH (function, &versions->code.program.functions)
        add_function(&result, function);
    ARRAY_EACH (was, &versions->old.functions)
        report_old_function(&result, was);
    report->is_unrelated = is_unrelated(&result) && !(options->drop_others && shares_a_name(versions));
    if (report->is_unrelated) {
        free(result.records.items);
        free(result.shapes.items);
        return;
    }
    if (!options->drop_others)
        keep_leftovers(&result, diagnostics);
    follow_renames(&result);
    free(profile->shapes.items);
    profile->shapes.items = result.shapes.items;
    profile->shapes.capacity = result.shapes.capacity;
    profile->shapes.count = options->drop_shapes ? 0 : result.shapes.count;
    instr_profile_coalesce(profile, "after carrying", diagnostics);
}
