#include "lto/summary/decode.h"

#include "support/map.h"

enum {
    OLDEST_VERSION = 9,
    NEWEST_VERSION = 14,
    HOTNESS_MASK = 7,
    TAIL_CALL_BIT_BESIDE_FREQUENCY = 28,
};

typedef struct {
    BitReader r;
    ModuleSummary *module;
    Arena *arena, *scratch;
    uint64_t version;
    size_t symbol_count;
    IntMap profiled_values;     /* value number to index + 1, for those that only a profile mentions */
    Definition **definition_of; /* by symbol */
} Decoder;

static void name_values(Decoder *d, const BitcodeOutline *outline)
{
    ModuleSummary *module = d->module;
    size_t defined = 0;
    ARRAY_RESERVE(d->arena, &module->values, outline->symbols.count);
    Bytes names = arena_bytes(d->arena, outline->string_table);
    bool *is_local = ARENA_ARRAY(d->scratch, bool, outline->symbols.count);
    ARRAY_EACH (symbol, &outline->symbols) {
        size_t offset = symbol->name.size ? (size_t)(symbol->name.data - outline->string_table.data) : 0;
        is_local[module->values.count] = ir_linkage_is_local(symbol->linkage);
        module->values.items[module->values.count++].name = bytes_make(names.data + offset, symbol->name.size);
        defined += !symbol->is_declaration;
    }
    summary_identify_values(module->values.items, is_local, module->values.count, outline->source_filename,
                            &module->release, d->scratch);
    for (size_t i = 0; i < MIN(module->values.count, outline->guids.count); i++)
        summary_value_set_guid(&module->values.items[i], outline->guids.items[i]);
    /* Declarations have a summary too, if module-level assembly defines them. Aliases point into this array. */
    bool any_may_be_defined = outline->assembly.text.size || module->lacks_code;
    ARRAY_RESERVE(d->arena, &module->definitions, any_may_be_defined ? outline->symbols.count : defined);
}

static uint32_t value_at(Decoder *d, uint64_t number)
{
    if (number < d->symbol_count)
        return (uint32_t)number;
    const MapValue *found = int_map_find(&d->profiled_values, number);
    if (!found)
        bit_fail(&d->r, "there is no value %llu", (unsigned long long)number);
    return found ? (uint32_t)found->number : 0;
}

static void read_profiled_value(Decoder *d)
{
    bool split = d->version >= FIRST_SUMMARY_VERSION_WITH_SPLIT_GUIDS;
    if (!bit_need(&d->r, split ? 3 : 2))
        return;
    const uint64_t *operands = d->r.operands;
    uint64_t guid = split ? operands[1] << 32 | operands[2] : operands[1];
    int_map_put(d->scratch, &d->profiled_values, operands[0], NULL)->number = d->module->values.count;
    ARRAY_PUSH(d->arena, &d->module->values, (SummaryValue){.guid = guid, .plain_guid = guid});
}

/* Every record of a definition starts with its value and its flags. NULL after a fault. */
static Definition *begin_definition(Decoder *d, IrValueKind kind, uint32_t fixed_operands)
{
    ModuleSummary *module = d->module;
    if (!bit_need(&d->r, fixed_operands))
        return NULL;
    uint64_t value = d->r.operands[0];
    if (value >= d->symbol_count || d->definition_of[value] ||
        module->definitions.count == module->definitions.capacity) {
        bit_fail(&d->r, "a summary for value %llu is out of place", (unsigned long long)value);
        return NULL;
    }
    Definition *definition = &module->definitions.items[module->definitions.count++];
    *definition =
        (Definition){.edges = summary_no_edges, .base = definition, .value = (uint32_t)value, .kind = (uint8_t)kind};
    if (!definition_unpack_flags(definition, d->r.operands[1]))
        bit_fail(&d->r, "a summary has an unknown linkage or visibility");
    return d->definition_of[value] = definition;
}

/* Makes room for the calls too. */
static SummaryEdge *read_references(Decoder *d, Definition *definition, uint32_t first)
{
    SummaryEdge *edges = ARENA_ARRAY(d->arena, SummaryEdge, definition->ref_count + definition->call_count);
    for (uint32_t i = 0; i < definition->ref_count; i++)
        edges[i] = (SummaryEdge){.target = value_at(d, d->r.operands[first + i]) % SUMMARY_MAX_VALUES};
    definition->edges = edges;
    return edges;
}

static SummaryEdge read_call(Decoder *d, const uint64_t *operands)
{
    SummaryEdge call = {.target = value_at(d, operands[0]) % SUMMARY_MAX_VALUES};
    if (d->r.code == BC_SUMMARY_PERMODULE_RELBF) {
        call.is_tail_call = operands[1] >> TAIL_CALL_BIT_BESIDE_FREQUENCY & 1;
    } else if (d->r.code == BC_SUMMARY_PERMODULE_PROFILE) {
        call.hotness = operands[1] & HOTNESS_MASK;
        call.is_tail_call = operands[1] >> CALL_TAIL_BIT & 1;
        if (call.hotness > CALL_CRITICAL)
            bit_fail(&d->r, "a call has an unknown hotness");
    }
    return call;
}

static void read_function(Decoder *d)
{
    enum { INST_COUNT = 2, FLAGS, REFS, READ_ONLY, WRITE_ONLY, FIRST_EDGE };
    Definition *function = begin_definition(d, VALUE_FUNCTION, FIRST_EDGE);
    if (!function)
        return;
    const uint64_t *operands = d->r.operands;
    uint64_t left = d->r.count - FIRST_EDGE, refs = operands[REFS];
    size_t stride = d->r.code == BC_SUMMARY_PERMODULE ? 1 : 2;
    if (refs > left || (left - refs) % stride || operands[READ_ONLY] > refs ||
        operands[WRITE_ONLY] > refs - operands[READ_ONLY]) {
        bit_fail(&d->r, "the counts in a function's summary do not fit its length");
        return;
    }
    function->inst_count = (uint32_t)operands[INST_COUNT];
    function->flags = (uint16_t)operands[FLAGS];
    function->ref_count = (uint32_t)refs;
    function->read_only_refs = (uint32_t)operands[READ_ONLY];
    function->write_only_refs = (uint32_t)operands[WRITE_ONLY];
    function->call_count = (uint32_t)((left - refs) / stride);
    SummaryEdge *calls = read_references(d, function, FIRST_EDGE) + refs;
    for (uint32_t i = 0; i < function->call_count; i++)
        calls[i] = read_call(d, operands + FIRST_EDGE + refs + i * stride);
}

/* A vtable's record counts its references, since its slots follow them. */
static void read_variable(Decoder *d, bool is_vtable)
{
    enum { FLAGS = 2, REFS };
    uint32_t first = is_vtable ? REFS + 1 : REFS;
    Definition *variable = begin_definition(d, VALUE_VARIABLE, first);
    if (!variable)
        return;
    uint64_t refs = is_vtable ? d->r.operands[REFS] : d->r.count - first;
    if (refs > d->r.count - first) {
        bit_fail(&d->r, "the counts in a variable's summary do not fit its length");
        return;
    }
    variable->flags = (uint16_t)d->r.operands[FLAGS];
    variable->ref_count = (uint32_t)refs;
    read_references(d, variable, first);
}

static void read_alias(Decoder *d)
{
    enum { ALIASEE = 2 };
    Definition *alias = begin_definition(d, VALUE_ALIAS, ALIASEE + 1);
    if (!alias)
        return;
    uint64_t value = d->r.operands[ALIASEE];
    Definition *aliasee = value < d->symbol_count ? d->definition_of[value] : NULL;
    if (aliasee && aliasee->kind != VALUE_ALIAS)
        alias->base = aliasee;
    else
        bit_fail(&d->r, "an alias comes before the summary of its aliasee");
}

static void read_record(Decoder *d)
{
    switch (d->r.code) {
    case BC_SUMMARY_PERMODULE:
    case BC_SUMMARY_PERMODULE_PROFILE:
    case BC_SUMMARY_PERMODULE_RELBF:
        read_function(d);
        break;
    case BC_SUMMARY_PERMODULE_GLOBALVAR_INIT_REFS:
    case BC_SUMMARY_PERMODULE_VTABLE_GLOBALVAR_INIT_REFS:
        read_variable(d, d->r.code == BC_SUMMARY_PERMODULE_VTABLE_GLOBALVAR_INIT_REFS);
        break;
    case BC_SUMMARY_ALIAS:
        read_alias(d);
        break;
    case BC_SUMMARY_VALUE_GUID:
        read_profiled_value(d);
        break;
    case BC_SUMMARY_FLAGS:
        d->module->index_flags = d->r.operands[0];
        break;
    case BC_SUMMARY_BLOCK_COUNT:
        d->module->block_count += d->r.operands[0];
        break;
    case BC_SUMMARY_TYPE_TEST_ASSUME_VCALLS:
    case BC_SUMMARY_TYPE_TEST_ASSUME_CONST_VCALL:
        d->module->devirtualizes = true;
        break;
    case BC_SUMMARY_TYPE_TESTS:
    case BC_SUMMARY_TYPE_CHECKED_LOAD_VCALLS:
    case BC_SUMMARY_TYPE_CHECKED_LOAD_CONST_VCALL:
    case BC_SUMMARY_CFI_FUNCTION_DEFS:
    case BC_SUMMARY_CFI_FUNCTION_DECLS:
        bit_fail(&d->r, TYPE_TESTS_REFUSED);
        break;
    case BC_SUMMARY_PERMODULE_ALLOC_INFO:
        d->module->index_flags |= SUMMARY_HAS_MEMORY_CONTEXTS;
        break;
    /* These serve optimisations that a back end simply leaves out if the index lacks them. */
    case BC_SUMMARY_TYPE_ID_METADATA:
    case BC_SUMMARY_PARAM_ACCESS:
    case BC_SUMMARY_PERMODULE_CALLSITE_INFO:
    case BC_SUMMARY_STACK_IDS:
    case BC_SUMMARY_ALLOC_CONTEXT_IDS:
    case BC_SUMMARY_CONTEXT_RADIX_TREE_ARRAY:
        break;
    default:
        bit_fail_unknown(&d->r);
    }
}

static void read_version(Decoder *d)
{
    if (!bit_next_record(&d->r) || d->r.code != BC_SUMMARY_VERSION) {
        bit_fail(&d->r, "the summary does not start with its version");
        return;
    }
    d->version = d->r.operands[0];
    if (d->version < OLDEST_VERSION || d->version > NEWEST_VERSION)
        bit_fail(&d->r, "summary version %llu is not supported; versions %d to %d are", (unsigned long long)d->version,
                 OLDEST_VERSION, NEWEST_VERSION);
}

bool summary_decode(ModuleSummary *module, const BitcodeOutline *outline, Arena *arena, Arena *scratch, Error *err)
{
    uint32_t release = module->chosen_release ? module->chosen_release : outline->release;
    module->release_is_known = release != 0;
    module->release = release_traits(release ? release : DEFAULT_RELEASE);
    module->triple = arena_bytes(arena, outline->triple);
    Decoder d = {.module = module, .arena = arena, .scratch = scratch, .symbol_count = outline->symbols.count};
    d.definition_of = ARENA_ZEROED(scratch, Definition *, d.symbol_count);
    name_values(&d, outline);
    bit_open(&d.r, &outline->stream, outline->blocks[BLOCK_SUMMARY], scratch);
    read_version(&d);
    while (bit_next_record(&d.r))
        read_record(&d);
    return bit_finish(&d.r, err) || bitcode_blame_release(outline, err);
}
