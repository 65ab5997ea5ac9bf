/* Functions are built and printed one at a time, a line each, so that memory does not grow with the profile. */
#include "report/profile_json.h"

#include "report/format/json_fields.h"
#include "support/output_parallel.h"

typedef struct {
    SymbolTable symbols;
    ARRAY(const InstrRecord *) records;
} Listing;

static json_object *new_hex(Bytes bytes)
{
    Buffer text = {0};
    for (size_t i = 0; i < bytes.size; i++)
        buffer_printf(&text, "%02x", (uint8_t)bytes.data[i]);
    json_object *hex = json_text(buffer_view(&text));
    buffer_free(&text);
    return hex;
}

static json_object *new_site(const ValueSite *site, ValueKind kind, const SymbolTable *symbols)
{
    json_object *values = json_object_new_array();
    for (uint32_t i = 0; i < site->count; i++) {
        json_object *value = json_push_object(values);
        if (kind == VALUE_MEMOP_SIZE) {
            json_set_number(value, "size", site->values[i].value);
        } else {
            json_set(value, "name", json_text(symbol_table_find(symbols, site->values[i].value)));
            json_set(value, "name_hash", json_hash(site->values[i].value));
        }
        json_set_number(value, "count", site->values[i].count);
    }
    return values;
}

static json_object *new_function(const InstrRecord *record, const SymbolTable *symbols)
{
    static const char *const site_keys[] = {"indirect_calls", "memop_sizes", "vtables"};
    json_object *function = json_object_new_object();
    json_set(function, "name", json_text(record->name));
    json_set(function, "hash", json_hash(record->hash));
    json_object *counters = json_add_array(function, "counters");
    if (record_has_pseudo_count(record))
        json_set(function, "supplemented",
                 json_object_new_string(record->counters[0] == PSEUDO_COUNT_HOT ? "hot" : "warm"));
    else
        for (uint32_t i = 0; i < record->counter_count; i++)
            json_object_array_add(counters, json_object_new_uint64(record->counters[i]));
    if (record->bitmap_size)
        json_set(function, "bitmap", new_hex(bytes_make(record->bitmap, record->bitmap_size)));
    for (ValueKind kind = 0; kind < VALUE_KIND_COUNT; kind++) {
        json_object *sites = record->site_count[kind] ? json_add_array(function, site_keys[kind]) : NULL;
        for (uint32_t i = 0; i < record->site_count[kind]; i++)
            json_object_array_add(sites, new_site(record_sites(record, kind) + i, kind, symbols));
    }
    return function;
}

static void print_functions(const void *context, size_t first, size_t end, Buffer *out)
{
    const Listing *listing = context;
    for (size_t i = first; i < end; i++) {
        buffer_text(out, i ? ",\n" : "\n");
        json_print_and_free(new_function(listing->records.items[i], &listing->symbols), out);
    }
}

static json_object *new_summary(const Summary *summary)
{
    json_object *object = json_object_new_object();
    json_set_number(object, "functions", summary->num_functions);
    json_set_number(object, "counters", summary->num_counts);
    json_set_number(object, "total_count", summary->total_count);
    json_set_number(object, "max_count", summary->max_count);
    json_set_number(object, "max_function_count", summary->max_function_count);
    json_set_number(object, "max_internal_count", summary->max_internal_count);
    json_object *cutoffs = json_add_array(object, "cutoffs");
    for (size_t i = 0; i < summary->entry_count; i++) {
        json_object *entry = json_push_object(cutoffs);
        json_set_number(entry, "cutoff", summary->entries[i].cutoff);
        json_set_number(entry, "min_count", summary->entries[i].min_count);
        json_set_number(entry, "counters", summary->entries[i].num_counts);
    }
    return object;
}

static void describe_file(json_object *head, const InstrProfile *profile)
{
    static const struct {
        uint64_t bit;
        const char *name;
    } variants[] = {
        {VARIANT_CONTEXT_SENSITIVE, "context_sensitive"},
        {VARIANT_ENTRY_FIRST, "entry_first"},
        {VARIANT_LOOP_ENTRIES, "loop_entries"},
        {VARIANT_BYTE_COVERAGE, "byte_coverage"},
        {VARIANT_ENTRY_ONLY, "entry_only"},
        {VARIANT_TEMPORAL, "temporal"},
    };
    InstrFormat format = profile->format;
    json_set(head, "format",
             json_object_new_string(format == INSTR_FORMAT_RAW    ? "raw"
                                    : format == INSTR_FORMAT_TEXT ? "text"
                                                                  : "indexed"));
    json_set_number(head, "version", profile->version);
    json_set(head, "level", json_object_new_string(profile->variant & VARIANT_IR ? "ir" : "front-end"));
    json_object *list = json_add_array(head, "variants");
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        if (profile->variant & variants[i].bit)
            json_object_array_add(list, json_object_new_string(variants[i].name));
    list = json_add_array(head, "binary_ids");
    ARRAY_EACH (id, &profile->binary_ids)
        json_object_array_add(list, new_hex(*id));
}

static void describe_hottest(json_object *head, const HotFunctionArray *hottest)
{
    json_object *list = json_add_array(head, "hottest");
    ARRAY_EACH (function, hottest) {
        json_object *entry = json_push_object(list);
        json_set(entry, "name", json_text(function->record->name));
        json_set_number(entry, "max_count", function->largest_count);
    }
}

static void describe_traces(json_object *head, const InstrProfile *profile, const SymbolTable *symbols)
{
    json_set_number(head, "traces_seen", profile->traces_seen);
    json_object *list = json_add_array(head, "traces");
    ARRAY_EACH (trace, &profile->traces) {
        json_object *entry = json_push_object(list);
        json_set_number(entry, "weight", trace->weight);
        json_object *names = json_add_array(entry, "functions");
        for (size_t i = 0; i < trace->length; i++)
            json_object_array_add(names, json_text(symbol_table_find(symbols, trace->functions[i])));
    }
}

static bool is_listed(const InstrProfile *profile, const ShowOptions *options, const InstrRecord *record)
{
    return instr_profile_selects(profile, record, options->context_sensitive) &&
           (!options->name_part || show_selects_name(options, record->name)) &&
           (!options->only_covered || record_has_counts(record)) &&
           (record_largest_count(record) < options->value_cutoff) == options->only_below_cutoff;
}

void instr_show_json(const InstrProfile *profile, const ShowOptions *options, Output *output)
{
    Arena arena = {0};
    Listing listing = {instr_profile_symbols(profile, &arena)};
    ARRAY_EACH (record, &profile->records)
        if (is_listed(profile, options, record))
            ARRAY_PUSH(&arena, &listing.records, record);

    ShowOptions with_details = *options;
    with_details.detailed_summary = true;
    Summary summary = show_summary(profile, &with_details, &arena);
    HotFunctionArray hottest = show_hottest(profile, options, &arena);
    json_object *head = json_object_new_object();
    describe_file(head, profile);
    json_set(head, "summary", new_summary(&summary));
    if (options->hottest)
        describe_hottest(head, &hottest);
    if (profile->variant & VARIANT_TEMPORAL)
        describe_traces(head, profile, &listing.symbols);

    Buffer text = {0};
    json_print_and_free(head, &text);
    text.size--; /* the closing brace comes after the functions */
    BUFFER_LITERAL(&text, ",\n\"functions\":[");
    output_write(output, buffer_view(&text));
    output_write_items(output, listing.records.count, options->threads, print_functions, &listing);
    output_write(output, BYTES("\n]}\n"));
    buffer_free(&text);
    arena_free(&arena);
}
