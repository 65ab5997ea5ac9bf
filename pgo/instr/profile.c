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
    ARRAY_EACH (record, &profile->records)
        if (record_is_context_sensitive(record) == context_sensitive && !record_has_pseudo_count(record))
            summary_add_counters(&builder, record->counters, record->counter_count);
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
        int_map_put(arena, &symbols->by_hash, hash_md5(*name), NULL)->pointer = name;
}

SymbolTable instr_profile_symbols(const InstrProfile *profile, Arena *arena)
{
    SymbolTable symbols = {0};
    int_map_reserve(arena, &symbols.by_hash, profile->records.count);
    ARRAY_EACH (record, &profile->records) {
        int_map_prefetch(&symbols.by_hash, record_ahead(&profile->records, record)->name_hash);
        int_map_put(arena, &symbols.by_hash, record->name_hash, NULL)->pointer = &record->name;
    }
    add_symbols(&symbols, &profile->target_names, arena);
    add_symbols(&symbols, &profile->vtable_names, arena);
    return symbols;
}

Bytes symbol_table_find(const SymbolTable *symbols, uint64_t name_hash)
{
    const MapValue *found = int_map_find(&symbols->by_hash, name_hash);
    return found ? *(const Bytes *)found->pointer : BYTES("");
}

static void keep_listed(InstrProfile *profile, const IntMap *name_hashes)
{
    size_t kept = 0;
    ARRAY_EACH (record, &profile->records)
        if (int_map_find(name_hashes, record->name_hash))
            profile->records.items[kept++] = *record;
    profile->records.count = kept;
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
    IntMap executed = {0};
    ARRAY_EACH (record, &profile->records)
        if (record_has_counts(record) || has_test_vectors(record))
            int_set_add(NULL, &executed, record->name_hash);
    keep_listed(profile, &executed);
    free(executed.entries);
}

size_t instr_profile_keep_names(InstrProfile *profile, NameTest *keep, const void *context, size_t *total)
{
    IntMap tested = {0}, kept = {0};
    size_t removed = 0;
    *total = 0;
    int_map_reserve(NULL, &tested, profile->records.count);
    ARRAY_EACH (record, &profile->records) {
        if (!int_set_add(NULL, &tested, record->name_hash))
            continue;
        ++*total;
        if (keep(context, record->name))
            int_set_add(NULL, &kept, record->name_hash);
        else
            removed++;
    }
    keep_listed(profile, &kept);
    free(tested.entries);
    free(kept.entries);
    return removed;
}
