#include "pgo/instr/name_sort.h"
#include "pgo/instr/readers.h"
#include "pgo/instr/writers.h"
#include "support/lines.h"
#include "support/output_parallel.h"
#include "support/sort.h"

typedef struct {
    const InstrRecord **records;
    SymbolTable symbols;
} Listing;

#define SMALLER_HASH(a, b) ((*(a))->hash < (*(b))->hash)
typedef const InstrRecord *RecordPointer;
DEFINE_STABLE_SORT(sort_by_hash, RecordPointer, SMALLER_HASH)

static inline void write_number(Buffer *out, const char *title, uint64_t number)
{
    buffer_text(out, title);
    buffer_decimal(out, number);
    buffer_char(out, '\n');
}

static void write_site(const ValueSite *site, ValueKind kind, const SymbolTable *symbols, Buffer *out)
{
    write_number(out, "", site->count);
    for (uint32_t i = 0; i < site->count; i++) {
        if (kind == VALUE_MEMOP_SIZE) {
            buffer_decimal(out, site->values[i].value);
        } else {
            Bytes name = symbol_table_find(symbols, site->values[i].value);
            buffer_bytes(out, name.size ? name : BYTES(EXTERNAL_SYMBOL));
        }
        write_number(out, ":", site->values[i].count);
    }
}

static void write_values(const InstrRecord *record, const SymbolTable *symbols, Buffer *out)
{
    static const char *const titles[] = {"# ValueKind = IPVK_IndirectCallTarget:\n", "# ValueKind = IPVK_MemOPSize:\n",
                                         "# ValueKind = IPVK_VTableTarget:\n"};
    unsigned kind_count = 0;
    for (ValueKind kind = 0; kind < VALUE_KIND_COUNT; kind++)
        kind_count += record->site_count[kind] > 0;
    write_number(out, "# Num Value Kinds:\n", kind_count);
    for (ValueKind kind = 0; kind < VALUE_KIND_COUNT; kind++) {
        if (record->site_count[kind] == 0)
            continue;
        write_number(out, titles[kind], kind);
        write_number(out, "# NumValueSites:\n", record->site_count[kind]);
        for (uint32_t i = 0; i < record->site_count[kind]; i++)
            write_site(record_sites(record, kind) + i, kind, symbols, out);
    }
}

void text_write_record(const InstrRecord *record, const SymbolTable *symbols, Buffer *out)
{
    buffer_bytes(out, record->name);
    write_number(out, "\n# Func Hash:\n", record->hash);
    write_number(out, "# Num Counters:\n", record->counter_count);
    BUFFER_LITERAL(out, "# Counter Values:\n");
    buffer_decimals(out, record->counters, record->counter_count, "\n");
    if (record->bitmap_size) {
        write_number(out, "# Num Bitmap Bytes:\n$", record->bitmap_size);
        BUFFER_LITERAL(out, "# Bitmap Byte Values:\n");
        for (uint32_t i = 0; i < record->bitmap_size; i++)
            buffer_printf(out, "0x%x\n", record->bitmap[i]);
        buffer_char(out, '\n');
    }
    if (record_total_sites(record))
        write_values(record, symbols, out);
    buffer_char(out, '\n');
}

static void write_records(const void *context, size_t first, size_t end, Buffer *out)
{
    const Listing *listing = context;
    for (size_t i = first; i < end; i++) {
        if (i + 2 * RECORD_LOOKAHEAD < end)
            record_prefetch(listing->records[i + 2 * RECORD_LOOKAHEAD], listing->records[i + RECORD_LOOKAHEAD]);
        text_write_record(listing->records[i], &listing->symbols, out);
    }
}

static void write_directives(uint64_t variant, const Release *release, Buffer *out)
{
    if (variant & VARIANT_CONTEXT_SENSITIVE)
        BUFFER_LITERAL(out, "# CSIR level Instrumentation Flag\n:csir\n");
    else if (variant & VARIANT_IR)
        BUFFER_LITERAL(out, "# IR level Instrumentation Flag\n:ir\n");
    if (variant & VARIANT_ENTRY_FIRST)
        BUFFER_LITERAL(out, "# Always instrument the function entry block\n:entry_first\n");
    if (variant & VARIANT_LOOP_ENTRIES)
        BUFFER_LITERAL(out, "# Always instrument the loop entry blocks\n:instrument_loop_entries\n");
    if ((variant & VARIANT_BYTE_COVERAGE) && release->text_byte_coverage)
        BUFFER_LITERAL(out, "# Instrument block coverage\n:single_byte_coverage\n");
}

static void write_traces(const InstrProfile *profile, const SymbolTable *symbols, Buffer *out)
{
    write_number(out, ":temporal_prof_traces\n# Num Temporal Profile Traces:\n", profile->traces.count);
    write_number(out, "# Temporal Profile Trace Stream Size:\n", profile->traces_seen);
    ARRAY_EACH (trace, &profile->traces) {
        write_number(out, "# Weight:\n", trace->weight);
        for (size_t i = 0; i < trace->length; i++) {
            buffer_bytes(out, symbol_table_find(symbols, trace->functions[i]));
            buffer_char(out, ',');
        }
        buffer_char(out, '\n');
    }
    buffer_char(out, '\n');
}

/* Whether the name would read back as itself, and not as a comment, a header, a number or several lines. */
static bool fits_on_a_line(Bytes name)
{
    uint64_t number;
    if (instr_format_of(name) != INSTR_FORMAT_TEXT || text_is_utf16(name) || bytes_trim(name).size != name.size ||
        strchr("#:", name.data[0]) || bytes_starts_with(name, BYTES("\xef\xbb\xbf")) ||
        memchr(name.data, '\n', name.size) || memchr(name.data, 0, name.size))
        return false;
    if (name.data[0] == '$')
        return !text_is_bitmap_size(name);
    return !bytes_parse_u64(name, 10, &number) || number > UINT32_MAX;
}

static bool check_name(Bytes name, Error *err)
{
    return fits_on_a_line(name) ||
           error_set(err, "the text format cannot hold the name '%.*s'", BYTES_ARG(bytes_first(name, 1024)));
}

static size_t count_nameless(const InstrRecord *record, ValueKind kind, const SymbolTable *symbols)
{
    size_t nameless = 0;
    const ValueSite *sites = record_sites(record, kind);
    for (uint32_t i = 0; i < record->site_count[kind]; i++)
        for (uint32_t v = 0; v < sites[i].count; v++)
            nameless += sites[i].values[v].value && symbol_table_find(symbols, sites[i].values[v].value).size == 0;
    return nameless;
}

static bool check_names(const InstrProfile *profile, const SymbolTable *symbols, const Diagnostics *diagnostics,
                        Error *err)
{
    ARRAY_EACH (name, &profile->vtable_names)
        if (!check_name(*name, err))
            return false;
    ARRAY_EACH (trace, &profile->traces) {
        for (size_t i = 0; i < trace->length; i++) {
            Bytes name = symbol_table_find(symbols, trace->functions[i]);
            if (bytes_contains(name, BYTES(",")))
                return error_set(err, "the text format cannot hold the name '%.*s' in a trace",
                                 BYTES_ARG(bytes_first(name, 1024)));
        }
    }
    size_t targets = 0, vtables = 0;
    ARRAY_EACH (record, &profile->records) {
        if (!check_name(record->name, err))
            return false;
        targets += record->sites ? count_nameless(record, VALUE_CALL_TARGET, symbols) : 0;
        vtables += record->sites ? count_nameless(record, VALUE_VTABLE, symbols) : 0;
    }
    if (targets)
        diagnostics_printf(diagnostics, SEVERITY_WARNING,
                           "%zu call targets have no record here, and the text calls them '" EXTERNAL_SYMBOL "'",
                           targets);
    if (vtables)
        diagnostics_printf(diagnostics, SEVERITY_WARNING,
                           "%zu vtables have no name here, and the text calls them '" EXTERNAL_SYMBOL
                           "'; see --keep-vtable-symbols",
                           vtables);
    return true;
}

static const InstrRecord **order_by_name_and_hash(const InstrRecordArray *records, uint32_t threads, Arena *arena)
{
    SortedName *names = ARENA_ARRAY(arena, SortedName, records->count);
    for (size_t i = 0; i < records->count; i++)
        names[i] = (SortedName){.name = records->items[i].name, .index = (uint32_t)i};
    sort_names(names, records->count, NULL, threads);
    const InstrRecord **order = ARENA_ARRAY(arena, const InstrRecord *, records->count);
    for (size_t i = 0; i < records->count; i++)
        order[i] = &records->items[names[i].index];
    for (size_t first = 0, end = 0; first < records->count; first = end) {
        while (end < records->count && names[end].name.size == names[first].name.size &&
               order[end]->name_hash == order[first]->name_hash)
            end++;
        sort_by_hash(order + first, end - first);
    }
    return order;
}

bool text_write(const InstrProfile *profile, const WriteOptions *options, const Diagnostics *diagnostics,
                Output *output, Error *err)
{
    Arena arena = {0};
    Listing listing = {.symbols = instr_profile_symbols(profile, &arena)};
    bool ok = check_names(profile, &listing.symbols, diagnostics, err);
    if (ok) {
        Buffer header = {0};
        write_directives(profile->variant, &options->release, &header);
        if (profile->variant & VARIANT_TEMPORAL)
            write_traces(profile, &listing.symbols, &header);
        output_write(output, buffer_view(&header));
        buffer_free(&header);
        listing.records = order_by_name_and_hash(&profile->records, options->threads, &arena);
        output_write_items(output, profile->records.count, options->threads, write_records, &listing);
    }
    arena_free(&arena);
    return ok;
}
