#include "lto/distributed/index_file.h"

#include "ir/bitcode/bit_writer.h"

IndexTotals index_totals(const LinkIndex *index)
{
    IndexTotals totals = {0};
    for (uint32_t i = 0; i < index->module_count; i++) {
        totals.flags |=
            index->modules[i].summary.index_flags & (INDEX_SPLIT_UNITS | INDEX_HOT_COLD_NEW | INDEX_UNIFIED);
        totals.block_count += index->modules[i].summary.block_count;
    }
    totals.flags |= (index->knows_liveness ? INDEX_KNOWS_LIVENESS : 0U) |
                    (index->knows_accesses ? INDEX_KNOWS_ACCESSES : 0U) |
                    (index->release.index_records_promotion ? INDEX_PROMOTED : 0U);
    return totals;
}

U32Array index_import_sources(const LinkModule *module, Arena *arena)
{
    U32Array sources = {0};
    ARRAY_EACH (import, &module->imports)
        if (!sources.count || ARRAY_LAST(&sources) != (*import)->module)
            ARRAY_PUSH(arena, &sources, (*import)->module);
    return sources;
}

typedef struct {
    const LinkIndex *index;
    Arena *scratch;
    BitWriter w;
    ARRAY(const Definition *) members;
    IntMap value_ids, module_ids; /* by entity, and by module */
    uint32_t next_value_id, next_module_id;
    U64Array record;
} IndexWriter;

INLINED void push(IndexWriter *x, uint64_t operand)
{
    ARRAY_PUSH(x->scratch, &x->record, operand);
}

static void emit(IndexWriter *x, uint32_t code)
{
    bit_write_record(&x->w, code, x->record.items, x->record.count);
    x->record.count = 0;
}

static void write_path(IndexWriter *x, uint32_t number)
{
    const ModuleSummary *module = &x->index->modules[number].summary;
    bool added;
    MapValue *id = int_map_put(x->scratch, &x->module_ids, number, &added);
    if (!added)
        return;
    id->number = x->next_module_id++;
    push(x, id->number);
    for (size_t i = 0; i < module->path.size; i++)
        push(x, (uint8_t)module->path.data[i]);
    emit(x, BC_PATH_ENTRY);
    if (!summary_has_hash(module))
        return;
    for (size_t i = 0; i < MODULE_HASH_WORDS; i++)
        push(x, module->hash[i]);
    emit(x, BC_PATH_HASH);
}

static void write_paths(IndexWriter *x, uint32_t own)
{
    static const BitField path[] = {{BIT_LITERAL, BC_PATH_ENTRY}, {BIT_VBR, 8}, {BIT_ARRAY, 0}, {BIT_FIXED, 8}};
    BitCatalog catalog = {0};
    bit_catalog_add(&catalog, path, COUNT_OF(path));
    bit_write_enter(&x->w, BLOCK_MODULE_PATHS, &catalog);
    bit_write_define(&x->w, &catalog);
    const LinkModule *modules = x->index->modules;
    ARRAY_EACH (import, &modules[own].imports) {
        if (modules[own].path_rank < modules[(*import)->module].path_rank)
            write_path(x, own);
        write_path(x, (*import)->module);
    }
    write_path(x, own);
    bit_write_leave(&x->w);
}

static void write_guid(IndexWriter *x, const Definition *definition)
{
    bool added;
    MapValue *id = int_map_put(x->scratch, &x->value_ids, definition->value, &added);
    if (!added)
        return;
    id->number = x->next_value_id++;
    uint64_t guid = definition->guid;
    push(x, id->number);
    if (x->index->release.summary_version < FIRST_SUMMARY_VERSION_WITH_SPLIT_GUIDS) {
        push(x, guid);
        emit(x, BC_SUMMARY_VALUE_GUID);
    } else {
        push(x, guid >> 32);
        push(x, (uint32_t)guid);
        emit(x, BC_SUMMARY_VALUE_GUID);
    }
}

/* An imported alias names its aliasee, whose summary may stay behind. */
static void write_guids(IndexWriter *x)
{
    int_map_reserve(x->scratch, &x->value_ids, x->members.count);
    ARRAY_EACH (member, &x->members) {
        write_guid(x, *member);
        if ((*member)->kind == VALUE_ALIAS)
            write_guid(x, (*member)->base);
    }
}

/* Edges to what this index does not describe are left out. Returns whether this one is kept. */
static bool push_target(IndexWriter *x, uint32_t entity)
{
    const MapValue *id = int_map_find(&x->value_ids, entity);
    if (id)
        push(x, id->number);
    return id != NULL;
}

static void begin_definition(IndexWriter *x, const Definition *definition)
{
    push_target(x, definition->value);
    push(x, int_map_find(&x->module_ids, definition->module)->number);
    push(x, definition_pack_flags(definition));
}

static void write_function(IndexWriter *x, const Definition *function)
{
    enum { ENTRY_COUNT = 5, REFS, READ_ONLY, WRITE_ONLY };
    begin_definition(x, function);
    push(x, function->inst_count);
    push(x, function->flags);
    for (int counter = ENTRY_COUNT; counter <= WRITE_ONLY; counter++)
        push(x, 0);
    uint32_t first_write = function->ref_count - function->write_only_refs;
    for (uint32_t i = 0; i < function->ref_count; i++) {
        if (!push_target(x, function->edges[i].target))
            continue;
        x->record.items[REFS]++;
        if (i >= first_write - function->read_only_refs)
            x->record.items[i < first_write ? READ_ONLY : WRITE_ONLY]++;
    }
    const SummaryEdge *calls = definition_calls(function);
    for (uint32_t i = 0; i < function->call_count; i++)
        if (push_target(x, calls[i].target))
            push(x, (uint64_t)(calls[i].hotness | calls[i].is_tail_call << CALL_TAIL_BIT));
    emit(x, BC_SUMMARY_COMBINED_PROFILE);
}

static void write_variable(IndexWriter *x, const Definition *variable)
{
    begin_definition(x, variable);
    push(x, variable->flags);
    for (uint32_t i = 0; i < variable->ref_count; i++)
        push_target(x, variable->edges[i].target);
    emit(x, BC_SUMMARY_COMBINED_GLOBALVAR_INIT_REFS);
}

/* The reader wants aliases after their aliasees. */
static void write_summaries(IndexWriter *x, IndexTotals totals)
{
    static const BitField split[] = {
        {BIT_LITERAL, BC_SUMMARY_VALUE_GUID}, {BIT_VBR, 8}, {BIT_FIXED, 32}, {BIT_FIXED, 32}};
    BitCatalog catalog = {0};
    bit_catalog_add(&catalog, split, COUNT_OF(split));
    bit_write_enter(&x->w, BLOCK_SUMMARY, &catalog);
    bit_write_number(&x->w, BC_SUMMARY_VERSION, x->index->release.summary_version);
    bit_write_number(&x->w, BC_SUMMARY_FLAGS, totals.flags);
    bit_write_define(&x->w, &catalog);
    write_guids(x);
    ARRAY_EACH (member, &x->members) {
        if ((*member)->kind == VALUE_FUNCTION)
            write_function(x, *member);
        else if ((*member)->kind == VALUE_VARIABLE)
            write_variable(x, *member);
    }
    ARRAY_EACH (member, &x->members) {
        if ((*member)->kind != VALUE_ALIAS)
            continue;
        begin_definition(x, *member);
        push_target(x, (*member)->base->value);
        emit(x, BC_SUMMARY_COMBINED_ALIAS);
    }
    if (totals.block_count)
        bit_write_number(&x->w, BC_SUMMARY_BLOCK_COUNT, totals.block_count);
    bit_write_leave(&x->w);
}

void index_file_write(const LinkIndex *index, IndexTotals totals, uint32_t number, Buffer *out, Arena *scratch)
{
    const LinkModule *module = &index->modules[number];
    IndexWriter x = {.index = index, .scratch = scratch};
    ARRAY_RESERVE(scratch, &x.members, module->summary.definitions.count + module->imports.count);
    ARRAY_EACH (definition, &module->summary.definitions)
        ARRAY_PUSH(scratch, &x.members, definition);
    ARRAY_EACH (import, &module->imports)
        ARRAY_PUSH(scratch, &x.members, *import);
    bit_write_start(&x.w, out);
    bit_write_enter(&x.w, BLOCK_MODULE, NULL);
    bit_write_number(&x.w, BC_MODULE_VERSION, BITCODE_VERSION);
    write_paths(&x, number);
    write_summaries(&x, totals);
    bit_write_leave(&x.w);
    bit_write_table(&x.w, BLOCK_STRING_TABLE, bytes_make(NULL, 0));
}

void index_file_write_unused(const Release *release, Buffer *out)
{
    IndexWriter x = {0};
    bit_write_start(&x.w, out);
    bit_write_enter(&x.w, BLOCK_MODULE, NULL);
    bit_write_number(&x.w, BC_MODULE_VERSION, BITCODE_VERSION);
    bit_write_enter(&x.w, BLOCK_SUMMARY, NULL);
    bit_write_number(&x.w, BC_SUMMARY_VERSION, release->summary_version);
    bit_write_number(&x.w, BC_SUMMARY_FLAGS, INDEX_SKIPS_MODULE);
    bit_write_leave(&x.w);
    bit_write_leave(&x.w);
    bit_write_table(&x.w, BLOCK_STRING_TABLE, bytes_make(NULL, 0));
}
