#include "pgo/instr/merge.h"

#include "support/memory.h"
#include "support/saturate.h"

static bool redirect(uint64_t *name_hash, const IntMap *new_hashes)
{
    const MapValue *found = int_map_find(new_hashes, *name_hash);
    if (found)
        *name_hash = found->number;
    return found != NULL;
}

/* Two targets may have become one. */
static void join_equal_targets(ValueSite *site)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < site->count; i++) {
        ValueCount value = site->values[i];
        uint32_t at = value.value ? 0 : kept;
        while (at < kept && site->values[at].value != value.value)
            at++;
        if (at == kept)
            site->values[kept++] = value;
        else
            site->values[at].count = saturating_add(site->values[at].count, value.count);
    }
    site->count = kept;
}

static void redirect_sites(const InstrRecord *record, ValueKind kind, const IntMap *new_hashes)
{
    ValueSite *sites = record_sites(record, kind);
    for (uint32_t i = 0; i < record->site_count[kind]; i++) {
        bool changed = false;
        for (uint32_t v = 0; v < sites[i].count; v++)
            changed |= redirect(&sites[i].values[v].value, new_hashes);
        if (changed)
            join_equal_targets(&sites[i]);
    }
}

void instr_profile_redirect(InstrProfile *profile, const IntMap *new_hashes)
{
    ARRAY_EACH (record, &profile->records) {
        redirect_sites(record, VALUE_CALL_TARGET, new_hashes);
        redirect_sites(record, VALUE_VTABLE, new_hashes);
    }
    ARRAY_EACH (trace, &profile->traces)
        for (size_t i = 0; i < trace->length; i++)
            redirect(&trace->functions[i], new_hashes);
}

typedef struct {
    RenameSymbol *rename;
    const void *context;
    Arena *arena;
    IntMap new_hashes;
} Renaming;

/* Returns the hash of the name as it is afterwards. */
static uint64_t rename_one(Renaming *renaming, Bytes *name, uint64_t old_hash)
{
    Bytes new_name = renaming->rename(renaming->context, *name, renaming->arena);
    if (bytes_equal(new_name, *name))
        return old_hash;
    *name = arena_bytes(renaming->arena, new_name);
    return int_map_put(NULL, &renaming->new_hashes, old_hash, NULL)->number = hash_md5(new_name);
}

void instr_profile_rename(InstrProfile *profile, RenameSymbol *rename, const void *context,
                          const Diagnostics *diagnostics)
{
    Renaming renaming = {rename, context, &profile->arena};
    ARRAY_EACH (record, &profile->records)
        record->name_hash = rename_one(&renaming, &record->name, record->name_hash);
    ARRAY_EACH (name, &profile->vtable_names)
        rename_one(&renaming, name, hash_md5(*name));
    ARRAY_EACH (name, &profile->target_names)
        rename_one(&renaming, name, hash_md5(*name));
    instr_profile_redirect(profile, &renaming.new_hashes);
    ARRAY_EACH (shape, &profile->shapes)
        redirect(&shape->name_hash, &renaming.new_hashes);
    free(renaming.new_hashes.entries);
    instr_profile_coalesce(profile, "after renaming", diagnostics);
}
