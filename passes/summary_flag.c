#include "passes/summary_flag.h"

#include "ir/constant.h"
#include "support/memory.h"

/* Linking two modules whose flags differ is an error. */
static const char *const format_names[] = {
    [SUMMARY_INSTR] = "InstrProf",
    [SUMMARY_CS_INSTR] = "CSInstrProf",
    [SUMMARY_SAMPLE] = "SampleProfile",
};

static Bytes flag_key(bool context_sensitive)
{
    return context_sensitive ? BYTES("CSProfileSummary") : BYTES("ProfileSummary");
}

static MdField pair(IrModule *module, const char *key, MdField value)
{
    MdField fields[] = {md_string_field(bytes_of(key)), value};
    return md_node_field(md_tuple(module, fields, COUNT_OF(fields)));
}

static MdField number_pair(IrModule *module, const char *key, uint64_t value)
{
    return pair(module, key, md_int_field(module, 64, value));
}

static MdField double_field(IrModule *module, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return md_value_field(ir_const_number(module, ir_type_simple(module, TYPE_DOUBLE), &bits, 1));
}

static MdField entries_field(IrModule *module, const Summary *summary)
{
    MdField *entries = checked_calloc(summary->entry_count + 1, sizeof(MdField));
    for (size_t i = 0; i < summary->entry_count; i++) {
        const SummaryEntry *entry = &summary->entries[i];
        MdField fields[] = {md_int_field(module, 32, entry->cutoff), md_int_field(module, 64, entry->min_count),
                            md_int_field(module, 32, entry->num_counts)};
        entries[i] = md_node_field(md_tuple(module, fields, COUNT_OF(fields)));
    }
    MdNode *list = md_tuple(module, entries, (uint32_t)summary->entry_count);
    free(entries);
    return md_node_field(list);
}

void summary_flag_set(IrModule *module, const Summary *summary)
{
    MdField fields[] = {
        pair(module, "ProfileFormat", md_string_field(bytes_of(format_names[summary->kind]))),
        number_pair(module, "TotalCount", summary->total_count),
        number_pair(module, "MaxCount", summary->max_count),
        number_pair(module, "MaxInternalCount", summary->max_internal_count),
        number_pair(module, "MaxFunctionCount", summary->max_function_count),
        number_pair(module, "NumCounts", summary->num_counts),
        number_pair(module, "NumFunctions", summary->num_functions),
        number_pair(module, "IsPartialProfile", summary->is_partial),
        pair(module, "PartialProfileRatio", double_field(module, summary->partial_ratio)),
        pair(module, "DetailedSummary", entries_field(module, summary)),
    };
    ir_module_set_flag(module, FLAG_ERROR, flag_key(summary->kind == SUMMARY_CS_INSTR),
                       md_node_field(md_tuple(module, fields, COUNT_OF(fields))));
}

/* The pairs of a summary, which come in a fixed order. */
typedef struct {
    const MdNode *list;
    uint32_t next;
    bool malformed;
} PairReader;

/* A null field if the next pair has another key. */
static MdField take_optional(PairReader *reader, const char *key)
{
    const MdNode *node = md_as_node(md_at(reader->list, reader->next));
    if (md_count(node) != 2 || !bytes_equal(md_as_text(md_at(node, 0)), bytes_of(key)))
        return md_node_field(NULL);
    reader->next++;
    return md_at(node, 1);
}

static uint64_t take_number(PairReader *reader, const char *key)
{
    MdField field = take_optional(reader, key);
    reader->malformed |= !md_is_int_constant(field);
    return md_as_number(field);
}

static SummaryKind take_format(PairReader *reader)
{
    Bytes name = md_as_text(take_optional(reader, "ProfileFormat"));
    for (size_t kind = 0; kind < COUNT_OF(format_names); kind++)
        if (bytes_equal(name, bytes_of(format_names[kind])))
            return (SummaryKind)kind;
    reader->malformed = true;
    return SUMMARY_INSTR;
}

static double as_double(MdField field)
{
    double value = 0;
    if (field.kind == MD_VALUE && field.value->kind == VALUE_FLOAT && field.value->type->kind == TYPE_DOUBLE)
        memcpy(&value, ((const IrNumber *)field.value)->words, sizeof value);
    return value;
}

static bool read_entries(const MdNode *list, Arena *arena, Summary *out)
{
    SummaryEntry *entries = ARENA_ARRAY(arena, SummaryEntry, md_count(list));
    for (uint32_t i = 0; i < md_count(list); i++) {
        const MdNode *entry = md_as_node(md_at(list, i));
        MdField cutoff = md_at(entry, 0), min_count = md_at(entry, 1), num_counts = md_at(entry, 2);
        if (md_count(entry) != 3 || !md_is_int_constant(cutoff) || !md_is_int_constant(min_count) ||
            !md_is_int_constant(num_counts))
            return false;
        entries[i] = (SummaryEntry){(uint32_t)md_as_number(cutoff), md_as_number(min_count), md_as_number(num_counts)};
    }
    out->entries = entries;
    out->entry_count = md_count(list);
    return list != NULL;
}

bool summary_flag_get(const IrModule *module, bool context_sensitive, Arena *arena, Summary *out)
{
    PairReader reader = {.list = md_as_node(ir_module_flag(module, flag_key(context_sensitive)))};
    out->kind = take_format(&reader);
    out->total_count = take_number(&reader, "TotalCount");
    out->max_count = take_number(&reader, "MaxCount");
    out->max_internal_count = take_number(&reader, "MaxInternalCount");
    out->max_function_count = take_number(&reader, "MaxFunctionCount");
    out->num_counts = (uint32_t)take_number(&reader, "NumCounts");
    out->num_functions = (uint32_t)take_number(&reader, "NumFunctions");
    out->is_partial = md_as_number(take_optional(&reader, "IsPartialProfile")) != 0;
    out->partial_ratio = as_double(take_optional(&reader, "PartialProfileRatio"));
    return read_entries(md_as_node(take_optional(&reader, "DetailedSummary")), arena, out) && !reader.malformed;
}
