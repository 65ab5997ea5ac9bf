#include "pgo/instr/profile.h"

#include "pgo/memory/sum.h"
#include "support/memory.h"

#include <stdio.h>

void instr_profile_free(InstrProfile *profile)
{
    ARRAY_EACH (block, &profile->blocks)
        free(*block);
    free(profile->blocks.items);
    free(profile->records.items);
    free(profile->binary_ids.items);
    free(profile->vtable_names.items);
    free(profile->target_names.items);
    free(profile->shapes.items);
    free(profile->traces.items);
    memory_sum_free(profile->memory_sum);
    arena_free(&profile->arena);
    input_close(&profile->input);
    *profile = (InstrProfile){0};
}

Summary instr_profile_summary(const InstrProfile *profile, bool context_sensitive, Arena *arena)
{
    if (profile->summaries)
        return profile->summaries[context_sensitive];
    SummaryBuilder builder = {0};
    ARRAY_EACH (record, &profile->records) {
        record_prefetch_counters(record_ahead(&profile->records, record));
        if (record_is_context_sensitive(record) == context_sensitive && !record_has_pseudo_count(record))
            summary_add_counters(&builder, record->counters, record->counter_count);
    }
    return summary_finish(&builder, SUMMARY_INSTR, default_cutoffs, DEFAULT_CUTOFF_COUNT, arena);
}

LayoutName layout_name(uint64_t variant)
{
    LayoutName name;
    snprintf(name.text, sizeof name.text, "%s %s%s%s%s", variant & VARIANT_IR ? "IR" : "front-end",
             variant & VARIANT_BYTE_COVERAGE ? "byte coverage" : "counters",
             variant & VARIANT_ENTRY_ONLY ? ", function entries only" : "",
             variant & VARIANT_ENTRY_FIRST ? ", entry first" : "",
             variant & VARIANT_LOOP_ENTRIES ? ", loop entries" : "");
    return name;
}

static void add_symbols(SymbolTable *symbols, const BytesArray *names, Arena *arena)
{
    ARRAY_EACH (name, names)
        int_map_put(arena, &symbols->others, hash_md5(*name), NULL)->pointer = name;
}

SymbolTable instr_profile_symbols(const InstrProfile *profile, Arena *arena)
{
    SymbolTable symbols = {profile->records.items, record_index_create(profile->records.count, true, arena)};
    record_index_add_all(&symbols.functions, &profile->records, NULL);
    add_symbols(&symbols, &profile->target_names, arena);
    add_symbols(&symbols, &profile->vtable_names, arena);
    return symbols;
}

Bytes symbol_table_find(const SymbolTable *symbols, uint64_t name_hash)
{
    uint32_t position = record_index_find(&symbols->functions, symbols->records, name_hash, 0);
    if (position != RECORD_ABSENT)
        return symbols->records[position].name;
    const MapValue *found = int_map_find(&symbols->others, name_hash);
    return found ? *(const Bytes *)found->pointer : BYTES("");
}

/* Keeps or removes the records of one name together. */
typedef struct {
    Arena arena;
    uint32_t *firsts; /* of each record, the first of its name */
    bool *is_kept;    /* set for that one */
} NameSelection;

static NameSelection selection_start(const InstrRecordArray *records)
{
    NameSelection selection = {0};
    RecordIndex index = record_index_create(records->count, true, &selection.arena);
    selection.firsts = ARENA_ARRAY(&selection.arena, uint32_t, records->count);
    selection.is_kept = ARENA_ZEROED(&selection.arena, bool, records->count);
    record_index_add_all(&index, records, selection.firsts);
    return selection;
}

static void selection_apply(NameSelection *selection, InstrRecordArray *records)
{
    size_t kept = 0;
    for (size_t i = 0; i < records->count; i++)
        if (selection->is_kept[selection->firsts[i]])
            records->items[kept++] = records->items[i];
    records->count = kept;
    arena_free(&selection->arena);
}

static bool has_test_vectors(const InstrRecord *record)
{
    for (uint32_t i = 0; i < record->bitmap_size; i++)
        if (record->bitmap[i])
            return true;
    return false;
}

void instr_profile_drop_unexecuted(InstrProfile *profile)
{
    NameSelection selection = selection_start(&profile->records);
    for (size_t i = 0; i < profile->records.count; i++) {
        const InstrRecord *record = &profile->records.items[i];
        selection.is_kept[selection.firsts[i]] |= record_has_counts(record) || has_test_vectors(record);
    }
    selection_apply(&selection, &profile->records);
}

size_t instr_profile_keep_names(InstrProfile *profile, NameTest *keep, const void *context, size_t *total)
{
    NameSelection selection = selection_start(&profile->records);
    size_t removed = 0;
    *total = 0;
    for (size_t i = 0; i < profile->records.count; i++) {
        if (selection.firsts[i] != i)
            continue;
        ++*total;
        selection.is_kept[i] = keep(context, profile->records.items[i].name);
        removed += !selection.is_kept[i];
    }
    selection_apply(&selection, &profile->records);
    return removed;
}
