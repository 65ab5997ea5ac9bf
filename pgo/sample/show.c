#include "pgo/sample/show.h"

#include "pgo/sample/format.h"
#include "pgo/sample/read.h"
#include "pgo/sample/writers.h"
#include "support/input.h"
#include "support/saturate.h"
#include "support/sort.h"

#include <inttypes.h>

static void show_line(Buffer *text, size_t indent, const char *line)
{
    buffer_repeat(text, ' ', indent);
    buffer_text(text, line);
}

static void show_vtables(SamplePrinter *printer, const FunctionSamples *samples, size_t indent, SampleLocation location)
{
    if (samples->vtables.count)
        printer_vtables(printer, indent, "vtables:", sample_records_find(&samples->vtables, location));
}

static void show_records(SamplePrinter *printer, const FunctionSamples *samples, size_t indent)
{
    Buffer *text = &printer->text;
    if (!samples->body.count) {
        show_line(text, indent, "No samples collected in the function's body\n");
        return;
    }
    show_line(text, indent, "Samples collected in the function's body {\n");
    ARRAY_EACH (record, &samples->body) {
        printer_location(printer, indent + 2, record->location);
        buffer_decimal(text, record->count);
        if (record->target_count) {
            BUFFER_LITERAL(text, ", calls:");
            printer_targets(printer, record);
        }
        buffer_char(text, '\n');
        show_vtables(printer, samples, indent + 2, record->location);
    }
    show_line(text, indent, "}\n");
}

static void show_samples(SamplePrinter *printer, const FunctionSamples *samples, size_t indent)
{
    Buffer *text = &printer->text;
    BUFFER_LITERAL(text, ": ");
    if (samples->checksum) {
        BUFFER_LITERAL(text, "CFG checksum ");
        buffer_decimal(text, samples->checksum);
        buffer_char(text, '\n');
    }
    buffer_decimal(text, samples->total);
    BUFFER_LITERAL(text, ", ");
    buffer_decimal(text, samples->head);
    BUFFER_LITERAL(text, ", ");
    buffer_decimal(text, samples->body.count);
    BUFFER_LITERAL(text, " sampled lines\n");
    show_records(printer, samples, indent);
    printer_drain(printer);
    if (!samples->inlinees.count) {
        show_line(text, indent, "No inlined callsites in this function\n");
        return;
    }
    show_line(text, indent, "Samples collected in inlined callsites {\n");
    ARRAY_EACH (inlinee, &samples->inlinees) {
        printer_location(printer, indent + 2, inlinee->location);
        BUFFER_LITERAL(text, "inlined callee: ");
        sample_name_print(inlinee->callee->name, text);
        show_samples(printer, inlinee->callee, indent + 4);
        if (sample_inlinee_ends_site(&samples->inlinees, inlinee))
            show_vtables(printer, samples, indent + 2, inlinee->location);
    }
    show_line(text, indent, "}\n");
}

static void show_function(SamplePrinter *printer, const FunctionSamples *samples)
{
    BUFFER_LITERAL(&printer->text, "Function: ");
    samples_print_context(samples, &printer->text);
    show_samples(printer, samples, 0);
}

bool sample_show_named(const SampleProfile *profile, Bytes name, Output *output)
{
    const SampleName *wanted = sample_profile_name(profile, name);
    Arena scratch = {0};
    SamplePrinter printer = {output};
    FunctionSamples **ranked = sample_profile_ranked(profile, &scratch);
    bool found = false;
    for (size_t i = 0; i < profile->functions.count; i++) {
        if (ranked[i]->name == wanted) {
            show_function(&printer, ranked[i]);
            found = true;
        }
    }
    printer_finish(&printer);
    arena_free(&scratch);
    return found;
}

void sample_show_functions(const SampleProfile *profile, Output *output)
{
    Arena scratch = {0};
    SamplePrinter printer = {output};
    FunctionSamples **ranked = sample_profile_ranked(profile, &scratch);
    for (size_t i = 0; i < profile->functions.count; i++)
        show_function(&printer, ranked[i]);
    printer_finish(&printer);
    arena_free(&scratch);
}

void sample_show_symbols(const SampleProfile *profile, Output *output)
{
    BytesArray symbols = {0};
    for (Bytes rest = profile->symbol_list, symbol; sample_symbols_next(&rest, &symbol);)
        ARRAY_PUSH(NULL, &symbols, symbol);
    sort_bytes(symbols.items, symbols.count);
    output_write(output, BYTES("======== Dump profile symbol list ========\n"));
    ARRAY_EACH (symbol, &symbols) {
        output_write(output, *symbol);
        output_write(output, BYTES("\n"));
    }
    free(symbols.items);
}

static double percent(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole * 100 : 0;
}

static void show_hot_function(const SampleProfile *profile, const FunctionSamples *samples, uint64_t all_samples,
                              Buffer *text)
{
    size_t line = text->size;
    buffer_printf(text, " %" PRIu64 " (%.2f%%)", samples->total,
                  all_samples ? (double)samples->total * 100 / (double)all_samples : 0);
    sample_table_column(text, line, 24);
    buffer_decimal(text, samples_max_count(samples, true));
    sample_table_column(text, line, 42);
    buffer_decimal(text, samples_entry_estimate(samples, profile->traits.context_sensitive));
    sample_table_column(text, line, 58);
    samples_print_context(samples, text);
    buffer_char(text, '\n');
}

typedef FunctionSamples *Function;

static bool has_more_samples(const Function *a, const Function *b)
{
    return (*a)->total > (*b)->total;
}

DEFINE_STABLE_SORT(sort_by_total, Function, has_more_samples)

void sample_show_hot_functions(const SampleProfile *profile, const Summary *summary, uint32_t limit, Output *output)
{
    enum { HOT_CUTOFF = 990000 };
    const SummaryEntry *entry = summary_entry_at(summary, HOT_CUTOFF);
    uint64_t threshold = entry && entry->cutoff == HOT_CUTOFF ? entry->min_count : 0;
    Arena scratch = {0};
    size_t count = profile->functions.count, hot_count = 0;
    Function *hot = ARENA_COPY(&scratch, Function, profile->functions.items, count);
    uint64_t all_samples = 0, hot_samples = 0;
    for (size_t i = 0; i < count; i++) {
        all_samples = saturating_add(all_samples, hot[i]->total);
        if (samples_max_count(hot[i], true) >= threshold) {
            hot_samples = saturating_add(hot_samples, hot[i]->total);
            hot[hot_count++] = hot[i];
        }
    }
    sort_by_total(hot, hot_count);
    SamplePrinter printer = {output};
    buffer_printf(&printer.text,
                  "%zu out of %zu functions with profile (%.2f%%) are considered hot functions (max sample >= %" PRIu64
                  ").\n%" PRIu64 " out of %" PRIu64 " profile counts (%.2f%%) are from hot functions.\n"
                  " Total sample (%%)       Max sample        Entry sample    Function name\n",
                  hot_count, count, percent(hot_count, count), threshold, hot_samples, all_samples,
                  percent(hot_samples, all_samples));
    for (size_t i = 0; i < hot_count && (!limit || i < limit); i++) {
        show_hot_function(profile, hot[i], all_samples, &printer.text);
        printer_drain(&printer);
    }
    printer_finish(&printer);
    arena_free(&scratch);
}

static void show_section_flags(const SampleSection *section, Buffer *text)
{
    static const struct {
        uint64_t type; /* 0 for the flags of any section */
        uint32_t mask, value;
        const char *name;
    } flags[] = {
        {0, SECTION_COMPRESSED, SECTION_COMPRESSED, "compressed"},
        {0, SECTION_FLAT, SECTION_FLAT, "flat"},
        {SAMPLE_SECTION_NAMES, NAMES_SECTION_FIXED_WIDTH, NAMES_SECTION_FIXED_WIDTH, "fixlenmd5"},
        {SAMPLE_SECTION_NAMES, NAMES_SECTION_FIXED_WIDTH | NAMES_SECTION_MD5, NAMES_SECTION_MD5, "md5"},
        {SAMPLE_SECTION_NAMES, NAMES_SECTION_UNIQUE_SUFFIXES, NAMES_SECTION_UNIQUE_SUFFIXES, "uniq"},
        {SAMPLE_SECTION_SUMMARY, SUMMARY_SECTION_PARTIAL, SUMMARY_SECTION_PARTIAL, "partial"},
        {SAMPLE_SECTION_SUMMARY, SUMMARY_SECTION_CONTEXTS, SUMMARY_SECTION_CONTEXTS, "context"},
        {SAMPLE_SECTION_SUMMARY, SUMMARY_SECTION_PREINLINED, SUMMARY_SECTION_PREINLINED, "preInlined"},
        {SAMPLE_SECTION_SUMMARY, SUMMARY_SECTION_FLOW_SENSITIVE, SUMMARY_SECTION_FLOW_SENSITIVE, "fs-discriminator"},
        {SAMPLE_SECTION_OFFSETS, OFFSETS_SECTION_ORDERED, OFFSETS_SECTION_ORDERED, "ordered"},
        {SAMPLE_SECTION_METADATA, METADATA_SECTION_CHECKSUMS, METADATA_SECTION_CHECKSUMS, "probe"},
        {SAMPLE_SECTION_METADATA, METADATA_SECTION_ATTRIBUTES, METADATA_SECTION_ATTRIBUTES, "attr"},
    };
    size_t start = text->size;
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        uint32_t bits = flags[i].type ? section->own_flags : section->common_flags;
        if ((!flags[i].type || flags[i].type == section->type) && (bits & flags[i].mask) == flags[i].value)
            buffer_printf(text, "%s%s", text->size > start ? "," : "", flags[i].name);
    }
}

static void show_section_table(const SampleSections *sections, Output *output)
{
    Buffer text = {0};
    uint64_t total_size = 0, file_size = 0;
    ARRAY_EACH (section, sections) {
        buffer_printf(&text, "%s - Offset: %" PRIu64 ", Size: %" PRIu64 ", Flags: {",
                      sample_section_name(section->type), section->offset, section->size);
        show_section_flags(section, &text);
        BUFFER_LITERAL(&text, "}\n");
        total_size += section->size;
        file_size = MAX(file_size, section->offset + section->size);
    }
    buffer_printf(&text, "Header Size: %" PRIu64 "\nTotal Sections Size: %" PRIu64 "\nFile Size: %" PRIu64 "\n",
                  sections->count ? sections->items[0].offset : 0, total_size, file_size);
    output_write(output, buffer_view(&text));
    buffer_free(&text);
}

bool sample_show_sections(const char *path, Output *output, const Diagnostics *diagnostics, Error *err)
{
    Input input;
    if (!input_open(&input, path, err))
        return false;
    Cursor in = cursor_over(input.contents);
    SampleSections sections = {0};
    bool ok = sample_is_profile(input.contents) || error_set(err, "this is not a sample profile");
    if (ok && cursor_uleb(&in) != SAMPLE_MAGIC_EXTENSIBLE)
        diagnostics_printf(diagnostics, SEVERITY_WARNING, "%s: only the extensible binary format has sections", path);
    else if (ok && (ok = sample_read_sections(input.contents, NULL, &sections, err)))
        show_section_table(&sections, output);
    free(sections.items);
    input_close(&input);
    return ok || error_prefix(err, "%s", input_display_name(path));
}
