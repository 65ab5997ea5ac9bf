/* Functions are built and printed one at a time, a line each, so that memory does not grow with the profile. */
#include "report/profile_json.h"

#include "support/output_parallel.h"
#include "support/utf8.h"

#include <inttypes.h>
#include <json.h>

typedef struct {
    SymbolTable symbols;
    ARRAY(const InstrRecord *) records;
} Listing;

static void set(json_object *object, const char *key, json_object *value)
{
    json_object_object_add_ex(object, key, value, JSON_C_OBJECT_ADD_KEY_IS_NEW | JSON_C_OBJECT_ADD_CONSTANT_KEY);
}

static void set_number(json_object *object, const char *key, uint64_t number)
{
    set(object, key, json_object_new_uint64(number));
}

static json_object *add_array(json_object *object, const char *key)
{
    json_object *array = json_object_new_array();
    set(object, key, array);
    return array;
}

static json_object *push_object(json_object *array)
{
    json_object *object = json_object_new_object();
    json_object_array_add(array, object);
    return object;
}

/* Frees `text`. */
static json_object *string_from(Buffer *text)
{
    json_object *string = json_object_new_string_len(buffer_c_string(text), (int)text->size);
    buffer_free(text);
    return string;
}

/* An unknown name is null. */
static json_object *new_name(Bytes name)
{
    if (name.size == 0)
        return NULL;
    Buffer text = {0};
    utf8_repair(name, &text);
    return string_from(&text);
}

/* Many readers of JSON round large numbers, which a hash would not survive. */
static json_object *new_hash(uint64_t hash)
{
    Buffer text = {0};
    buffer_printf(&text, "0x%016" PRIx64, hash);
    return string_from(&text);
}

static json_object *new_hex(Bytes bytes)
{
    Buffer text = {0};
    for (size_t i = 0; i < bytes.size; i++)
        buffer_printf(&text, "%02x", (uint8_t)bytes.data[i]);
    return string_from(&text);
}

static void print_and_free(json_object *value, Buffer *out)
{
    buffer_text(out, json_object_to_json_string_ext(value, JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE));
    json_object_put(value);
}

static json_object *new_site(const ValueSite *site, ValueKind kind, const SymbolTable *symbols)
{
    json_object *values = json_object_new_array();
    for (uint32_t i = 0; i < site->count; i++) {
        json_object *value = push_object(values);
        if (kind == VALUE_MEMOP_SIZE) {
            set_number(value, "size", site->values[i].value);
        } else {
            set(value, "name", new_name(symbol_table_find(symbols, site->values[i].value)));
            set(value, "name_hash", new_hash(site->values[i].value));
        }
        set_number(value, "count", site->values[i].count);
    }
    return values;
}

static json_object *new_function(const InstrRecord *record, const SymbolTable *symbols)
{
    static const char *const site_keys[] = {"indirect_calls", "memop_sizes", "vtables"};
    json_object *function = json_object_new_object();
    set(function, "name", new_name(record->name));
    set(function, "hash", new_hash(record->hash));
    json_object *counters = add_array(function, "counters");
    if (record_has_pseudo_count(record))
        set(function, "supplemented", json_object_new_string(record->counters[0] == PSEUDO_COUNT_HOT ? "hot" : "warm"));
    else
        for (uint32_t i = 0; i < record->counter_count; i++)
            json_object_array_add(counters, json_object_new_uint64(record->counters[i]));
    if (record->bitmap_size)
        set(function, "bitmap", new_hex(bytes_make(record->bitmap, record->bitmap_size)));
    for (ValueKind kind = 0; kind < VALUE_KIND_COUNT; kind++) {
        json_object *sites = record->site_count[kind] ? add_array(function, site_keys[kind]) : NULL;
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
        print_and_free(new_function(listing->records.items[i], &listing->symbols), out);
    }
}

static json_object *new_summary(const Summary *summary)
{
    json_object *object = json_object_new_object();
    set_number(object, "functions", summary->num_functions);
    set_number(object, "counters", summary->num_counts);
    set_number(object, "total_count", summary->total_count);
    set_number(object, "max_count", summary->max_count);
    set_number(object, "max_function_count", summary->max_function_count);
    set_number(object, "max_internal_count", summary->max_internal_count);
    json_object *cutoffs = add_array(object, "cutoffs");
    for (size_t i = 0; i < summary->entry_count; i++) {
        json_object *entry = push_object(cutoffs);
        set_number(entry, "cutoff", summary->entries[i].cutoff);
        set_number(entry, "min_count", summary->entries[i].min_count);
        set_number(entry, "counters", summary->entries[i].num_counts);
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
    set(head, "format",
        json_object_new_string(format == INSTR_FORMAT_RAW    ? "raw"
                               : format == INSTR_FORMAT_TEXT ? "text"
                                                             : "indexed"));
    set_number(head, "version", profile->version);
    set(head, "level", json_object_new_string(profile->variant & VARIANT_IR ? "ir" : "front-end"));
    json_object *list = add_array(head, "variants");
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        if (profile->variant & variants[i].bit)
            json_object_array_add(list, json_object_new_string(variants[i].name));
    list = add_array(head, "binary_ids");
    ARRAY_EACH (id, &profile->binary_ids)
        json_object_array_add(list, new_hex(*id));
}

static void describe_hottest(json_object *head, const HotFunctionArray *hottest)
{
    json_object *list = add_array(head, "hottest");
    ARRAY_EACH (function, hottest) {
        json_object *entry = push_object(list);
        set(entry, "name", new_name(function->record->name));
        set_number(entry, "max_count", function->largest_count);
    }
}

static void describe_traces(json_object *head, const InstrProfile *profile, const SymbolTable *symbols)
{
    set_number(head, "traces_seen", profile->traces_seen);
    json_object *list = add_array(head, "traces");
    ARRAY_EACH (trace, &profile->traces) {
        json_object *entry = push_object(list);
        set_number(entry, "weight", trace->weight);
        json_object *names = add_array(entry, "functions");
        for (size_t i = 0; i < trace->length; i++)
            json_object_array_add(names, new_name(symbol_table_find(symbols, trace->functions[i])));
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
    set(head, "summary", new_summary(&summary));
    if (options->hottest)
        describe_hottest(head, &hottest);
    if (profile->variant & VARIANT_TEMPORAL)
        describe_traces(head, profile, &listing.symbols);

    Buffer text = {0};
    print_and_free(head, &text);
    text.size--; /* the closing brace comes after the functions */
    BUFFER_LITERAL(&text, ",\n\"functions\":[");
    output_write(output, buffer_view(&text));
    output_write_items(output, listing.records.count, options->threads, print_functions, &listing);
    output_write(output, BYTES("\n]}\n"));
    buffer_free(&text);
    arena_free(&arena);
}
