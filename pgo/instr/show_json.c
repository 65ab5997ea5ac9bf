/* A profile as JSON, with a line for each function. */
#include "pgo/instr/show.h"

#include "support/json_writer.h"
#include "support/output_parallel.h"

typedef struct {
    SymbolTable symbols;
    ARRAY(const InstrRecord *) records;
} Listing;

static void put_hex(JsonWriter *json, const char *key, Bytes bytes)
{
    Buffer text = {0};
    for (size_t i = 0; i < bytes.size; i++)
        buffer_printf(&text, "%02x", (uint8_t)bytes.data[i]);
    json_put_text(json, key, buffer_view(&text));
    buffer_free(&text);
}

static void put_site(JsonWriter *json, const ValueSite *site, ValueKind kind, const SymbolTable *symbols)
{
    JSON_ARRAY (json, NULL)
        for (uint32_t i = 0; i < site->count; i++)
            JSON_OBJECT (json, NULL) {
                if (kind == VALUE_MEMOP_SIZE) {
                    json_put_number(json, "size", site->values[i].value);
                } else {
                    json_put_text(json, "name", symbol_table_find(symbols, site->values[i].value));
                    json_put_hash(json, "name_hash", site->values[i].value);
                }
                json_put_number(json, "count", site->values[i].count);
            }
}

static void describe_function(JsonWriter *json, const InstrRecord *record, const SymbolTable *symbols)
{
    static const char *const site_keys[] = {"indirect_calls", "memop_sizes", "vtables"};
    json_put_text(json, "name", record->name);
    json_put_hash(json, "hash", record->hash);
    JSON_ARRAY (json, "counters")
        for (uint32_t i = 0; i < record->counter_count && !record_has_pseudo_count(record); i++)
            json_put_number(json, NULL, record->counters[i]);
    if (record_has_pseudo_count(record))
        json_put_string(json, "supplemented", record->counters[0] == PSEUDO_COUNT_HOT ? "hot" : "warm");
    if (record->bitmap_size)
        put_hex(json, "bitmap", bytes_make(record->bitmap, record->bitmap_size));
    for (ValueKind kind = 0; kind < VALUE_KIND_COUNT; kind++)
        if (record->site_count[kind])
            JSON_ARRAY (json, site_keys[kind])
                for (uint32_t i = 0; i < record->site_count[kind]; i++)
                    put_site(json, record_sites(record, kind) + i, kind, symbols);
}

static void print_functions(const void *context, size_t first, size_t end, Buffer *out)
{
    const Listing *listing = context;
    JsonWriter json = {out};
    for (size_t i = first; i < end; i++) {
        buffer_text(out, i ? ",\n" : "\n");
        JSON_OBJECT (&json, NULL)
            describe_function(&json, listing->records.items[i], &listing->symbols);
    }
}

static void describe_summary(JsonWriter *json, const Summary *summary)
{
    json_put_number(json, "functions", summary->num_functions);
    json_put_number(json, "counters", summary->num_counts);
    json_put_number(json, "total_count", summary->total_count);
    json_put_number(json, "max_count", summary->max_count);
    json_put_number(json, "max_function_count", summary->max_function_count);
    json_put_number(json, "max_internal_count", summary->max_internal_count);
    JSON_ARRAY (json, "cutoffs")
        for (size_t i = 0; i < summary->entry_count; i++)
            JSON_OBJECT (json, NULL) {
                json_put_number(json, "cutoff", summary->entries[i].cutoff);
                json_put_number(json, "min_count", summary->entries[i].min_count);
                json_put_number(json, "counters", summary->entries[i].num_counts);
            }
}

static void describe_file(JsonWriter *json, const InstrProfile *profile)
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
    json_put_string(json, "format",
                    format == INSTR_FORMAT_RAW    ? "raw"
                    : format == INSTR_FORMAT_TEXT ? "text"
                                                  : "indexed");
    json_put_number(json, "version", profile->version);
    json_put_string(json, "level", profile->variant & VARIANT_IR ? "ir" : "front-end");
    JSON_ARRAY (json, "variants")
        for (size_t i = 0; i < COUNT_OF(variants); i++)
            if (profile->variant & variants[i].bit)
                json_put_string(json, NULL, variants[i].name);
    JSON_ARRAY (json, "binary_ids")
        ARRAY_EACH (id, &profile->binary_ids)
            put_hex(json, NULL, *id);
}

static void describe_hottest(JsonWriter *json, const HotFunctionArray *hottest)
{
    JSON_ARRAY (json, "hottest")
        ARRAY_EACH (function, hottest)
            JSON_OBJECT (json, NULL) {
                json_put_text(json, "name", function->record->name);
                json_put_number(json, "max_count", function->largest_count);
            }
}

static void describe_traces(JsonWriter *json, const InstrProfile *profile, const SymbolTable *symbols)
{
    json_put_number(json, "traces_seen", profile->traces_seen);
    JSON_ARRAY (json, "traces")
        ARRAY_EACH (trace, &profile->traces)
            JSON_OBJECT (json, NULL) {
                json_put_number(json, "weight", trace->weight);
                JSON_ARRAY (json, "functions")
                    for (size_t i = 0; i < trace->length; i++)
                        json_put_text(json, NULL, symbol_table_find(symbols, trace->functions[i]));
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
    Buffer text = {0};
    JsonWriter json = {&text};
    json_open(&json, NULL, '{');
    describe_file(&json, profile);
    JSON_OBJECT (&json, "summary")
        describe_summary(&json, &summary);
    if (options->hottest)
        describe_hottest(&json, &hottest);
    if (profile->variant & VARIANT_TEMPORAL)
        describe_traces(&json, profile, &listing.symbols);
    BUFFER_LITERAL(&text, ",\n\"functions\":[");
    output_write(output, buffer_view(&text));
    output_write_items(output, listing.records.count, options->threads, print_functions, &listing);
    output_write(output, BYTES("\n]}\n"));
    buffer_free(&text);
    arena_free(&arena);
}
