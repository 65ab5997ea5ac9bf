/* The writer of each format, and what printing to text needs. */
#pragma once

#include "pgo/sample/write.h"

/* Fails if a name would not read back from text. */
bool sample_text_check_names(const SampleProfile *profile, Error *err);
void sample_write_text(const SampleProfile *profile, const SampleWriteOptions *options, Output *output);
/* Both binary formats. */
bool sample_write_binary(const SampleProfile *profile, const SampleWriteOptions *options, Output *output, Error *err);

/* What only some profiles hold, anywhere in their functions. */
typedef struct {
    bool attributes, vtables;
} SampleExtras;

SampleExtras sample_profile_extras(const SampleProfile *profile);

/* Text that goes to an Output in pieces that stay in the processor's cache. */
typedef struct {
    Output *output;
    Buffer text;
    ARRAY(SampleTarget) ranked;
} SamplePrinter;

/* Call between lines. */
void printer_drain(SamplePrinter *printer);
void printer_finish(SamplePrinter *printer);

/* The record's targets, the hottest first. Valid until the next call. */
const SampleTarget *printer_rank_targets(SamplePrinter *printer, const SampleRecord *record);

/* Starts a line with "3.1: ". */
void printer_location(SamplePrinter *printer, size_t indent, SampleLocation location);
/* " name:count" for each, the hottest first. */
void printer_targets(SamplePrinter *printer, const SampleRecord *record);
/* A line with `label` and the vtables at a call site. */
void printer_vtables(SamplePrinter *printer, size_t indent, const char *label, const SampleRecord *vtables);

/* Starts the next column of a table, at least one space further on. `line` is where the row starts in `text`. */
void sample_table_column(Buffer *text, size_t line, size_t column);
