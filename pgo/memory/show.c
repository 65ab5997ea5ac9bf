#include "pgo/memory/show.h"

#include "support/sort.h"
#include "support/yaml_write.h"

#include <inttypes.h>

enum { WRAP_COLUMN = 80, BYTES_PER_WRITE = 64 * 1024 };

typedef struct {
    const MemoryProfile *profile;
    Binaries *binaries;
    Output *output;
    Buffer *out;
} Printer;

static void flush_if_large(const Printer *p)
{
    if (p->out->size < BYTES_PER_WRITE)
        return;
    output_write(p->output, buffer_view(p->out));
    p->out->size = 0;
}

static void print_line(const char *start, uint64_t number, Buffer *out)
{
    buffer_text(out, start);
    buffer_decimal(out, number);
    buffer_char(out, '\n');
}

static MemorySummary summarize(const MemoryProfile *profile)
{
    MemorySummary summary = {0};
    IntMap seen = {0};
    ARRAY_EACH (record, &profile->records) {
        ARRAY_EACH (allocation, &record->allocations) {
            /* Only in a raw profile does LLVM tell stacks apart by what was inlined. */
            CallStack stack = allocation->stack;
            if (int_set_add(NULL, &seen,
                            profile->raw_version ? hash_bytes(call_stack_bytes(stack)) : call_stack_hash(stack)))
                memory_summary_add(&summary, &profile->schema, allocation->stats);
        }
    }
    free(seen.entries);
    return summary;
}

static void print_summary(const MemoryProfile *profile, Buffer *out)
{
    MemorySummary summary = profile->summary ? *profile->summary : summarize(profile);
    print_line("---\n# MemProfSummary:\n#   Total contexts: ", summary.contexts, out);
    print_line("#   Total cold contexts: ", summary.cold_contexts, out);
    print_line("#   Total hot contexts: ", summary.hot_contexts, out);
    print_line("#   Maximum cold context total size: ", summary.largest_cold, out);
    print_line("#   Maximum warm context total size: ", summary.largest_not_cold, out);
    print_line("#   Maximum hot context total size: ", summary.largest_hot, out);
    if (data_profile_size(&profile->data) == 0)
        return;
    print_line("#   Num hot symbols and string literals: ", profile->data.sampled.count, out);
    print_line("#   Num known cold symbols: ", profile->data.cold_symbols.count, out);
    print_line("#   Num known cold string literals: ", profile->data.cold_literals.count, out);
}

/* The listing of a raw profile. */

static void list_frame(const Printer *p, const Frame *frame)
{
    print_line("      -\n        Function: ", frame->function, p->out);
    BUFFER_LITERAL(p->out, "        SymbolName: ");
    buffer_bytes(p->out, p->binaries->function_name(p->binaries, frame->function));
    print_line("\n        LineOffset: ", frame->line_offset, p->out);
    print_line("        Column: ", frame->column, p->out);
    print_line("        Inline: ", frame->is_inline, p->out);
}

static void list_allocation(const Printer *p, const Allocation *allocation)
{
    const Schema *schema = &p->profile->schema;
    BUFFER_LITERAL(p->out, "    -\n      Callstack:\n");
    for (size_t i = 0; i < allocation->stack.length; i++)
        list_frame(p, &allocation->stack.frames[i]);
    BUFFER_LITERAL(p->out, "      MemInfoBlock:\n");
    for (Stat stat = 0; stat < STAT_COUNT; stat++) {
        BUFFER_LITERAL(p->out, "        ");
        buffer_text(p->out, stat_names[stat]);
        print_line(": ", stat_get(schema, allocation->stats, stat), p->out);
    }
    if (allocation->histogram) {
        BUFFER_LITERAL(p->out, "        AccessHistogramValues:");
        for (size_t i = 0; i < stat_get(schema, allocation->stats, STAT_HISTOGRAM_SIZE); i++) {
            buffer_char(p->out, ' ');
            buffer_decimal(p->out, allocation->histogram[i]);
        }
        buffer_char(p->out, '\n');
    }
    flush_if_large(p);
}

static void list_header(const MemoryProfile *profile, Buffer *out)
{
    size_t allocations = 0, allocating_functions = 0;
    ARRAY_EACH (record, &profile->records) {
        allocations += record->allocations.count;
        allocating_functions += record->allocations.count > 0;
    }
    print_line("MemprofProfile:\n  Summary:\n    Version: ", profile->raw_version, out);
    print_line("    NumSegments: ", profile->segments.count, out);
    print_line("    NumMibInfo: ", allocations, out);
    print_line("    NumAllocFunctions: ", allocating_functions, out);
    print_line("    NumStackOffsets: ", profile->raw_stack_count, out);
    BUFFER_LITERAL(out, "  Segments:\n");
    ARRAY_EACH (segment, &profile->segments) {
        buffer_text(out, segment->build_id.size ? "  -\n    BuildId: " : "  -\n    BuildId: <None>");
        buffer_hex(out, segment->build_id);
        buffer_printf(out, "\n    Start: 0x%" PRIX64 "\n    End: 0x%" PRIX64 "\n    Offset: 0x%" PRIX64 "\n",
                      segment->start, segment->end, segment->bias);
    }
    BUFFER_LITERAL(out, "  Records:\n");
}

static void list_raw(const Printer *p)
{
    list_header(p->profile, p->out);
    ARRAY_EACH (record, &p->profile->records) {
        print_line("  -\n    FunctionGUID: ", record->guid, p->out);
        buffer_text(p->out, record->allocations.count ? "    AllocSites:\n" : "");
        ARRAY_EACH (allocation, &record->allocations)
            list_allocation(p, allocation);
        buffer_text(p->out, record->call_sites.count ? "    CallSites:\n" : "");
        ARRAY_EACH (site, &record->call_sites) {
            for (size_t i = 0; i < site->stack.length; i++) {
                BUFFER_LITERAL(p->out, "    -\n");
                list_frame(p, &site->stack.frames[i]);
            }
        }
    }
}

/* The YAML form. */

static void print_guid(uint64_t guid, Buffer *out)
{
    BUFFER_LITERAL(out, "0x");
    for (int shift = (63 - __builtin_clzll(guid | 1)) & ~3; shift >= 0; shift -= 4)
        buffer_char(out, "0123456789abcdef"[guid >> shift & 15]);
}

/* A list or mapping that is empty stays on the line of its key. */
static void print_block_key(const char *indent, const char *key, const char *if_empty, bool is_empty, Buffer *out)
{
    if (is_empty) {
        yaml_write_key(indent, key, out);
        buffer_text(out, if_empty);
        return;
    }
    buffer_text(out, indent);
    buffer_text(out, key);
    BUFFER_LITERAL(out, ":\n");
}

static void print_stack(const Printer *p, const char *key, CallStack stack)
{
    flush_if_large(p);
    print_block_key("      - ", key, "[]\n", stack.length == 0, p->out);
    for (size_t i = 0; i < stack.length; i++) {
        const Frame *frame = &stack.frames[i];
        BUFFER_LITERAL(p->out, "          - ");
        YamlFlow flow = yaml_flow_open('{', WRAP_COLUMN, p->out);
        yaml_flow_next(&flow);
        BUFFER_LITERAL(p->out, "Function: ");
        print_guid(frame->function, p->out);
        yaml_flow_number(&flow, "LineOffset: ", frame->line_offset);
        yaml_flow_number(&flow, "Column: ", frame->column);
        yaml_flow_next(&flow);
        buffer_text(p->out, frame->is_inline ? "IsInlineFrame: true" : "IsInlineFrame: false");
        yaml_flow_close(&flow);
    }
}

static void print_numbers(const char *indent, const char *key, const U64Array *numbers, bool are_guids, Buffer *out)
{
    if (numbers->count == 0)
        return;
    yaml_write_key(indent, key, out);
    YamlFlow flow = yaml_flow_open('[', WRAP_COLUMN, out);
    ARRAY_EACH (number, numbers) {
        yaml_flow_next(&flow);
        if (are_guids)
            print_guid(*number, out);
        else
            buffer_decimal(out, *number);
    }
    yaml_flow_close(&flow);
}

static void print_record(const Printer *p, const MemoryRecord *record)
{
    const Schema *schema = &p->profile->schema;
    yaml_write_key("  - ", "GUID", p->out);
    print_guid(record->guid, p->out);
    buffer_text(p->out, record->allocations.count ? "\n    AllocSites:\n" : "\n");
    ARRAY_EACH (allocation, &record->allocations) {
        print_stack(p, "Callstack", allocation->stack);
        print_block_key("        ", "MemInfoBlock", "{}\n", schema->size == 0, p->out);
        for (Stat stat = 0; stat < STAT_COUNT; stat++)
            if (schema->width[stat])
                yaml_write_number("          ", stat_names[stat], stat_get(schema, allocation->stats, stat), p->out);
    }
    buffer_text(p->out, record->call_sites.count ? "    CallSites:\n" : "");
    ARRAY_EACH (site, &record->call_sites) {
        print_stack(p, "Frames", site->stack);
        print_numbers("        ", "CalleeGuids", &site->callees, true, p->out);
    }
}

static void print_access(const DataAccess *access, Buffer *out)
{
    if (access->symbol.size)
        yaml_write_entry("    - ", "Symbol", access->symbol, out);
    else
        yaml_write_number("    - ", "Hash", access->literal_hash, out);
    yaml_write_number("      ", "AccessCount", access->count, out);
    buffer_text(out, access->places.count ? "      Locations:\n" : "");
    ARRAY_EACH (place, &access->places) {
        yaml_write_entry("        - ", "FileName", place->file, out);
        yaml_write_number("          ", "Line", place->line, out);
    }
}

#define MORE_ACCESSED(a, b) ((a)->count > (b)->count)
DEFINE_STABLE_SORT(sort_accesses, DataAccess, MORE_ACCESSED)

static void print_data(const DataProfile *unsorted, Buffer *out)
{
    Arena arena = {0};
    DataSum copy = {0};
    data_sum_add(&copy, unsorted, 1, &arena);
    DataProfile *data = &copy.total;
    sort_accesses(data->sampled.items, data->sampled.count);
    sort_bytes(data->cold_symbols.items, data->cold_symbols.count);
    sort_u64(data->cold_literals.items, data->cold_literals.count);
    buffer_text(out, data->sampled.count ? "DataAccessProfiles:\n  SampledRecords:\n" : "DataAccessProfiles:\n");
    ARRAY_EACH (access, &data->sampled)
        print_access(access, out);
    buffer_text(out, data->cold_symbols.count ? "  KnownColdSymbols:\n" : "");
    ARRAY_EACH (symbol, &data->cold_symbols) {
        BUFFER_LITERAL(out, "    - ");
        yaml_write_scalar(*symbol, false, out);
        buffer_char(out, '\n');
    }
    print_numbers("  ", "KnownColdStrHashes", &data->cold_literals, false, out);
    arena_free(&arena);
}

static void print_yaml(const Printer *p)
{
    const MemoryProfile *profile = p->profile;
    buffer_text(p->out, profile->records.count ? "---\nHeapProfileRecords:\n" : "---\n");
    ARRAY_EACH (record, &profile->records)
        print_record(p, record);
    if (data_profile_size(&profile->data))
        print_data(&profile->data, p->out);
    else if (profile->records.count == 0)
        BUFFER_LITERAL(p->out, "{}\n");
    BUFFER_LITERAL(p->out, "...\n");
}

void memory_show(const MemoryProfile *profile, Binaries *binaries, const Release *release, Output *output)
{
    Buffer text = {0};
    Printer printer = {profile, binaries, output, &text};
    if (release->memory_summary)
        print_summary(profile, &text);
    if (profile->raw_version)
        list_raw(&printer);
    else
        print_yaml(&printer);
    output_write(output, buffer_view(&text));
    buffer_free(&text);
}
