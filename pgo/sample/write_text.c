#include "pgo/sample/writers.h"

static void write_metadata(Buffer *text, size_t indent, const char *label, uint64_t value)
{
    buffer_repeat(text, ' ', indent);
    buffer_text(text, label);
    buffer_decimal(text, value);
    buffer_char(text, '\n');
}

/* Each call site's vtables come once: after its record, or else after its inlinees, or else at the end. */
static void write_vtables_without_record(SamplePrinter *printer, const FunctionSamples *samples, size_t indent,
                                         SampleLocation location)
{
    if (!samples_find_record(samples, location))
        printer_vtables(printer, indent, "vtables", sample_records_find(&samples->vtables, location));
}

static void write_body(SamplePrinter *printer, const FunctionSamples *samples, size_t indent, bool probe_based)
{
    Buffer *text = &printer->text;
    ARRAY_EACH (record, &samples->body) {
        printer_location(printer, indent, record->location);
        buffer_decimal(text, record->count);
        if (record->target_count)
            printer_targets(printer, record);
        buffer_char(text, '\n');
        if (samples->vtables.count)
            printer_vtables(printer, indent, "vtables", sample_records_find(&samples->vtables, record->location));
    }
    printer_drain(printer);
    ARRAY_EACH (inlinee, &samples->inlinees) {
        printer_location(printer, indent, inlinee->location);
        sample_name_print(inlinee->callee->name, text);
        write_metadata(text, 0, ":", inlinee->callee->total);
        write_body(printer, inlinee->callee, indent + 1, probe_based);
        if (samples->vtables.count && sample_inlinee_ends_site(&samples->inlinees, inlinee))
            write_vtables_without_record(printer, samples, indent, inlinee->location);
    }
    ARRAY_EACH (vtables, &samples->vtables)
        if (!samples_hottest_inlinee(samples, vtables->location))
            write_vtables_without_record(printer, samples, indent, vtables->location);
    if (probe_based)
        write_metadata(text, indent, "!CFGChecksum: ", samples->checksum);
    if (samples->attributes)
        write_metadata(text, indent, "!Attributes: ", samples->attributes);
}

void sample_write_text(const SampleProfile *profile, const SampleWriteOptions *options, Output *output)
{
    Arena scratch = {0};
    SamplePrinter printer = {output};
    FunctionSamples **ranked = sample_profile_ranked(profile, &scratch);
    for (size_t i = 0; i < profile->functions.count; i++) {
        const FunctionSamples *samples = ranked[i];
        buffer_text(&printer.text, samples->frame_count ? "[" : "");
        samples_print_context(samples, &printer.text);
        buffer_text(&printer.text, samples->frame_count ? "]:" : ":");
        buffer_decimal(&printer.text, samples->total);
        write_metadata(&printer.text, 0, ":", samples->head);
        write_body(&printer, samples, 1, profile->traits.probe_based);
        if (options->split && !samples->inlinees.count)
            BUFFER_LITERAL(&printer.text, " !Flat\n");
    }
    printer_finish(&printer);
    arena_free(&scratch);
}
