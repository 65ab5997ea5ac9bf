#include "pgo/instr/show.h"

#include "pgo/instr/writers.h"
#include "summary/print.h"
#include "support/output_parallel.h"
#include "support/parallel.h"

#include <inttypes.h>

typedef enum { LINE_NONE, LINE_TEXT_RECORD, LINE_NAME, LINE_BELOW_CUTOFF, LINE_DETAILS } Line;

typedef struct {
    uint64_t sites, sites_with_values, values;
    U32Array sites_by_value_count;
} SiteStatistics;

typedef struct {
    const InstrProfile *profile;
    const ShowOptions *options;
    Arena arena;
    SymbolTable symbols;
    Summary summary;
    Arena summary_arena;
    bool looks_at_counts; /* in choosing lines; that costs a cache miss for each record */
    uint8_t *lines;       /* a Line for each record */
    size_t first_detailed, detailed_count, below_cutoff_count;
    SiteStatistics statistics[VALUE_KIND_COUNT];
} Show;

bool show_selects_name(const ShowOptions *options, Bytes name)
{
    return options->all_functions ||
           (options->name_part && *options->name_part && bytes_contains(name, bytes_of(options->name_part)));
}

Summary show_summary(const InstrProfile *profile, const ShowOptions *options, Arena *arena)
{
    SummaryBuilder builder = {.only_totals = !options->detailed_summary};
    ARRAY_EACH (record, &profile->records) {
        record_prefetch_counters(record_ahead(&profile->records, record));
        if (instr_profile_selects(profile, record, options->context_sensitive) && !record_has_pseudo_count(record))
            summary_add_counters(&builder, record->counters, record->counter_count);
    }
    static const uint32_t seven_cutoffs[] = {800000, 900000, 950000, 990000, 999000, 999900, 999990};
    const uint32_t *cutoffs = options->cutoffs.items;
    size_t count = options->cutoffs.count;
    if (count == 0) {
        cutoffs = options->release.show_has_seven_cutoffs ? seven_cutoffs : default_cutoffs;
        count = cutoffs == seven_cutoffs ? COUNT_OF(seven_cutoffs) : DEFAULT_CUTOFF_COUNT;
    }
    return summary_finish(&builder, SUMMARY_INSTR, cutoffs, options->detailed_summary ? count : 0, arena);
}

static void count_sites(Show *show, const InstrRecord *record, ValueKind kind)
{
    SiteStatistics *statistics = &show->statistics[kind];
    U32Array *histogram = &statistics->sites_by_value_count;
    statistics->sites += record->site_count[kind];
    for (uint32_t i = 0; i < record->site_count[kind]; i++) {
        uint32_t count = record_sites(record, kind)[i].count;
        statistics->values += count;
        statistics->sites_with_values += count > 0;
        while (histogram->count <= count)
            ARRAY_PUSH(&show->arena, histogram, 0);
        histogram->items[count]++;
    }
}

static Line choose_line(Show *show, const InstrRecord *record)
{
    const ShowOptions *options = show->options;
    if (!instr_profile_selects(show->profile, record, options->context_sensitive))
        return LINE_NONE;
    bool selected = show_selects_name(options, record->name);
    if (selected && options->as_text_profile)
        return LINE_TEXT_RECORD;
    if (options->only_covered)
        return record_has_counts(record) ? LINE_NAME : LINE_NONE;
    if (show->looks_at_counts && record_has_pseudo_count(record))
        return selected ? LINE_DETAILS : LINE_NONE;
    if (options->value_cutoff && record_largest_count(record) < options->value_cutoff) {
        show->below_cutoff_count++;
        return options->only_below_cutoff ? LINE_BELOW_CUTOFF : LINE_NONE;
    }
    if (!selected || options->only_below_cutoff)
        return LINE_NONE;
    for (ValueKind kind = 0; kind < VALUE_KIND_COUNT; kind++)
        if (options->values[kind])
            count_sites(show, record, kind);
    return LINE_DETAILS;
}

static void print_number(Buffer *out, const char *title, uint64_t number)
{
    buffer_text(out, title);
    buffer_decimal(out, number);
    buffer_char(out, '\n');
}

/* Eight digits, all worked out at once. */
static void print_hex32(Buffer *out, uint32_t number)
{
    uint64_t nibbles = number;
    nibbles = (nibbles | nibbles << 16) & 0x0000ffff0000ffff;
    nibbles = (nibbles | nibbles << 8) & 0x00ff00ff00ff00ff;
    nibbles = (nibbles | nibbles << 4) & 0x0f0f0f0f0f0f0f0f;
    uint64_t letters = (nibbles + 0x0606060606060606) >> 4 & 0x0101010101010101;
    buffer_le64(out, __builtin_bswap64(nibbles + 0x3030303030303030 + letters * ('a' - '9' - 1)));
}

static void print_sites(const Show *show, const InstrRecord *record, ValueKind kind, const char *title, Buffer *out)
{
    buffer_text(out, title);
    for (uint32_t i = 0; i < record->site_count[kind]; i++) {
        const ValueSite *site = record_sites(record, kind) + i;
        uint64_t total = 0;
        for (uint32_t v = 0; v < site->count; v++)
            total += site->values[v].count;
        for (uint32_t v = 0; v < site->count; v++) {
            ValueCount value = site->values[v];
            buffer_printf(out, "\t[ %2u, ", i);
            if (kind == VALUE_MEMOP_SIZE)
                buffer_printf(out, "%4" PRIu64, value.value);
            else
                buffer_bytes(out, symbol_table_find(&show->symbols, value.value));
            buffer_printf(out, ", %10" PRIu64 " ] (%.2f%%)\n", value.count,
                          (double)value.count * 100 / (double)MAX(total, 1));
        }
    }
}

static void print_counts(const InstrRecord *record, uint32_t first, Buffer *out)
{
    BUFFER_LITERAL(out, "    Block counts: [");
    buffer_decimals(out, record->counters + first, record->counter_count - first, ", ");
    out->size -= record->counter_count > first ? strlen(", ") : 0;
    BUFFER_LITERAL(out, "]\n");
}

static void print_details(const Show *show, const InstrRecord *record, Buffer *out)
{
    BUFFER_LITERAL(out, "  ");
    buffer_bytes(out, record->name);
    BUFFER_LITERAL(out, ":\n    Hash: 0x");
    print_hex32(out, (uint32_t)(record->hash >> 32));
    print_hex32(out, (uint32_t)record->hash);
    BUFFER_LITERAL(out, "\n    Counters: ");
    buffer_decimal(out, record->counter_count);
    if (record_has_pseudo_count(record)) {
        buffer_text(out, record->counters[0] == PSEUDO_COUNT_HOT ? "    <PseudoHot>\n" : "    <PseudoWarm>\n");
        return;
    }
    buffer_char(out, '\n');

    const bool *values = show->options->values;
    bool is_ir = show->profile->variant & VARIANT_IR;
    bool has_sizes = values[VALUE_MEMOP_SIZE] && record->site_count[VALUE_MEMOP_SIZE];
    if (!is_ir)
        print_number(out, "    Function count: ", record->counters[0]);
    if (values[VALUE_CALL_TARGET])
        print_number(out, "    Indirect Call Site Count: ", record->site_count[VALUE_CALL_TARGET]);
    if (values[VALUE_VTABLE])
        print_number(out, "    Number of instrumented vtables: ", record->site_count[VALUE_VTABLE]);
    if (has_sizes)
        print_number(out, "    Number of Memory Intrinsics Calls: ", record->site_count[VALUE_MEMOP_SIZE]);
    if (show->options->counts)
        print_counts(record, is_ir ? 0 : 1, out);
    if (values[VALUE_CALL_TARGET])
        print_sites(show, record, VALUE_CALL_TARGET, "    Indirect Target Results:\n", out);
    if (values[VALUE_VTABLE])
        print_sites(show, record, VALUE_VTABLE, "    VTable Results:\n", out);
    if (has_sizes)
        print_sites(show, record, VALUE_MEMOP_SIZE, "    Memory Intrinsic Size Results:\n", out);
}

static void print_below_cutoff(const InstrRecord *record, Buffer *out)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < record->counter_count; i++)
        sum += record->counters[i];
    BUFFER_LITERAL(out, "  ");
    buffer_bytes(out, record->name);
    buffer_printf(out, ": (Max = %" PRIu64 " Sum = %" PRIu64 ")\n", record_largest_count(record), sum);
}

static void print_records(const void *context, size_t first, size_t end, Buffer *out)
{
    const Show *show = context;
    for (size_t i = first; i < end; i++) {
        const InstrRecord *record = &show->profile->records.items[i];
        switch ((Line)show->lines[i]) {
        case LINE_NONE:
            break;
        case LINE_TEXT_RECORD:
            text_write_record(record, &show->symbols, out);
            break;
        case LINE_NAME:
            buffer_bytes(out, record->name);
            buffer_char(out, '\n');
            break;
        case LINE_BELOW_CUTOFF:
            print_below_cutoff(record, out);
            break;
        case LINE_DETAILS:
            if (i == show->first_detailed)
                BUFFER_LITERAL(out, "Counters:\n");
            print_details(show, record, out);
            break;
        }
    }
}

static void print_level(const Show *show, Buffer *out)
{
    uint64_t variant = show->profile->variant;
    BUFFER_LITERAL(out, "Instrumentation level: ");
    if (variant & VARIANT_IR)
        buffer_printf(out, "IR  entry_first = %d", !!(variant & VARIANT_ENTRY_FIRST));
    else
        BUFFER_LITERAL(out, "Front-end");
    if ((variant & VARIANT_IR) && show->options->release.loop_entry_profiles)
        buffer_printf(out, "  instrument_loop_entries = %d", !!(variant & VARIANT_LOOP_ENTRIES));
    buffer_char(out, '\n');
}

static void print_totals(const Show *show, const Summary *summary, Buffer *out)
{
    const ShowOptions *options = show->options;
    bool is_whole = options->release.show_prints_totals;
    if (options->all_functions || (options->name_part && *options->name_part))
        print_number(out, "Functions shown: ", show->detailed_count);
    if (is_whole)
        summary_print_totals(summary, &options->release, out);
    else
        print_number(out, "Total functions: ", summary->num_functions);
    if (options->value_cutoff)
        buffer_printf(out,
                      "Number of functions with maximum count (< %" PRIu64 "): %zu\n"
                      "Number of functions with maximum count (>= %" PRIu64 "): %zu\n",
                      options->value_cutoff, show->below_cutoff_count, options->value_cutoff,
                      summary->num_functions - show->below_cutoff_count);
    if (!is_whole) {
        print_number(out, "Maximum function count: ", summary->max_function_count);
        print_number(out, "Maximum internal block count: ", summary->max_internal_count);
    }
}

static void print_hottest(Show *show, Buffer *out)
{
    buffer_printf(out, "Top %u functions with the largest internal block counts: \n", show->options->hottest);
    HotFunctionArray hottest = show_hottest(show->profile, show->options, &show->arena);
    ARRAY_EACH (function, &hottest) {
        BUFFER_LITERAL(out, "  ");
        buffer_bytes(out, function->record->name);
        print_number(out, ", max count = ", function->largest_count);
    }
}

static void print_statistics(const Show *show, ValueKind kind, const char *subject, Buffer *out)
{
    if (!show->options->values[kind] || show->detailed_count == 0)
        return;
    const SiteStatistics *statistics = &show->statistics[kind];
    buffer_printf(out, "Statistics for %s profile:\n", subject);
    print_number(out, "  Total number of sites: ", statistics->sites);
    print_number(out, "  Total number of sites with values: ", statistics->sites_with_values);
    print_number(out, "  Total number of profiled values: ", statistics->values);
    BUFFER_LITERAL(out, "  Value sites histogram:\n\tNumTargets, SiteCount\n");
    for (size_t count = 1; count < statistics->sites_by_value_count.count; count++)
        if (statistics->sites_by_value_count.items[count])
            buffer_printf(out, "\t%zu, %u\n", count, statistics->sites_by_value_count.items[count]);
}

static void print_binary_ids(const InstrProfile *profile, Buffer *out)
{
    if (profile->format == INSTR_FORMAT_INDEXED || profile->binary_ids.count)
        BUFFER_LITERAL(out, "Binary IDs: \n");
    ARRAY_EACH (id, &profile->binary_ids) {
        buffer_hex(out, *id);
        buffer_char(out, '\n');
    }
}

static void print_traces(const Show *show, Buffer *out)
{
    const InstrProfile *profile = show->profile;
    buffer_printf(out, "Temporal Profile Traces (samples=%zu seen=%" PRIu64 "):\n", profile->traces.count,
                  profile->traces_seen);
    ARRAY_EACH (trace, &profile->traces) {
        buffer_printf(out, "  Temporal Profile Trace %td (weight=%" PRIu64 " count=%zu):\n",
                      trace - profile->traces.items, trace->weight, trace->length);
        for (size_t i = 0; i < trace->length; i++) {
            BUFFER_LITERAL(out, "    ");
            buffer_bytes(out, symbol_table_find(&show->symbols, trace->functions[i]));
            buffer_char(out, '\n');
        }
    }
}

static void print_ending(Show *show, Buffer *out)
{
    const InstrProfile *profile = show->profile;
    const ShowOptions *options = show->options;
    const Summary *summary = &show->summary;
    print_level(show, out);
    print_totals(show, summary, out);
    if (options->hottest)
        print_hottest(show, out);
    print_statistics(show, VALUE_CALL_TARGET, "indirect call sites", out);
    print_statistics(show, VALUE_VTABLE, "vtable", out);
    print_statistics(show, VALUE_MEMOP_SIZE, "memory intrinsic calls sizes", out);
    if (options->detailed_summary && !options->release.show_prints_totals) {
        print_number(out, "Total number of blocks: ", summary->num_counts);
        print_number(out, "Total count: ", summary->total_count);
    }
    if (options->detailed_summary)
        summary_print_details(summary, &options->release, out);
    if (options->binary_ids)
        print_binary_ids(profile, out);
    /* For a raw file, LLVM prints the whole word. */
    if (options->version)
        print_number(
            out, "Profile version: ", profile->version | (profile->format == INSTR_FORMAT_RAW ? profile->variant : 0));
    if (options->traces)
        print_traces(show, out);
}

static void choose_lines(Show *show)
{
    const InstrProfile *profile = show->profile;
    const ShowOptions *options = show->options;
    if (options->as_text_profile || options->traces || options->values[VALUE_CALL_TARGET] ||
        options->values[VALUE_VTABLE])
        show->symbols = instr_profile_symbols(profile, &show->arena);
    show->looks_at_counts =
        options->value_cutoff || options->only_below_cutoff || memchr(options->values, true, sizeof options->values);
    show->lines = arena_alloc(&show->arena, profile->records.count);
    for (size_t i = 0; i < profile->records.count; i++) {
        show->lines[i] = (uint8_t)choose_line(show, &profile->records.items[i]);
        if (show->lines[i] == LINE_DETAILS && show->detailed_count++ == 0)
            show->first_detailed = i;
    }
}

static void prepare_part(void *context, size_t part, uint32_t worker)
{
    (void)worker;
    Show *show = context;
    if (part == 0)
        choose_lines(show);
    else
        show->summary = show_summary(show->profile, show->options, &show->summary_arena);
}

void instr_show(const InstrProfile *profile, const ShowOptions *options, Output *output)
{
    Show show = {profile, options};
    bool has_ending = !options->as_text_profile && !options->only_covered;
    parallel_for(has_ending ? 2 : 1, parallel_workers(options->threads, profile->records.count / RECORDS_PER_WORKER),
                 prepare_part, &show);
    Buffer text = {0};
    if (options->only_below_cutoff && !options->as_text_profile)
        buffer_printf(&text, "The list of functions with the maximum counter less than %" PRIu64 ":\n",
                      options->value_cutoff);
    if (options->as_text_profile && (profile->variant & VARIANT_IR))
        BUFFER_LITERAL(&text, ":ir\n");
    output_write(output, buffer_view(&text));
    output_write_items(output, profile->records.count, options->threads, print_records, &show);
    text.size = 0;
    if (has_ending)
        print_ending(&show, &text);
    output_write(output, buffer_view(&text));
    buffer_free(&text);
    arena_free(&show.arena);
    arena_free(&show.summary_arena);
}
