#include "pgo/sample/writers.h"

#include "support/memory.h"

void printer_drain(SamplePrinter *printer)
{
    enum { PIECE_SIZE = 64 << 10 };
    if (printer->text.size < PIECE_SIZE)
        return;
    output_write(printer->output, buffer_view(&printer->text));
    printer->text.size = 0;
}

void printer_finish(SamplePrinter *printer)
{
    output_write(printer->output, buffer_view(&printer->text));
    buffer_free(&printer->text);
    free(printer->ranked.items);
}

const SampleTarget *printer_rank_targets(SamplePrinter *printer, const SampleRecord *record)
{
    if (record->target_count < 2)
        return record->targets;
    ARRAY_RESERVE(NULL, &printer->ranked, record->target_count);
    sample_record_rank_targets(record, printer->ranked.items);
    return printer->ranked.items;
}

void printer_location(SamplePrinter *printer, size_t indent, SampleLocation location)
{
    buffer_repeat(&printer->text, ' ', indent);
    sample_location_print(location, &printer->text);
    BUFFER_LITERAL(&printer->text, ": ");
}

static void print_target(Buffer *text, const SampleTarget *target)
{
    buffer_char(text, ' ');
    sample_name_print(target->name, text);
    buffer_char(text, ':');
    buffer_decimal(text, target->count);
}

void printer_targets(SamplePrinter *printer, const SampleRecord *record)
{
    const SampleTarget *targets = printer_rank_targets(printer, record);
    for (uint32_t i = 0; i < record->target_count; i++)
        print_target(&printer->text, &targets[i]);
}

void printer_vtables(SamplePrinter *printer, size_t indent, const char *label, const SampleRecord *vtables)
{
    if (!vtables || !vtables->target_count)
        return;
    printer_location(printer, indent, vtables->location);
    buffer_text(&printer->text, label);
    for (uint32_t i = 0; i < vtables->target_count; i++)
        print_target(&printer->text, &vtables->targets[i]);
    BUFFER_LITERAL(&printer->text, " \n");
}

void sample_table_column(Buffer *text, size_t line, size_t column)
{
    size_t used = text->size - line;
    buffer_repeat(text, ' ', used < column ? column - used : 1);
}
