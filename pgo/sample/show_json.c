/* A profile as JSON, laid out as llvm-profdata does it. */
#include "pgo/sample/show.h"

#include "pgo/sample/writers.h"
#include "support/json_writer.h"

#include <inttypes.h>
#include <stdio.h>

static void put_name(JsonWriter *json, const char *key, const SampleName *name)
{
    char digits[sizeof "18446744073709551615"];
    bool is_hashed = sample_name_is_hashed(name);
    if (is_hashed)
        snprintf(digits, sizeof digits, "%" PRIu64, name->guid);
    json_put_bytes(json, key, is_hashed ? bytes_of(digits) : name->text);
}

static void put_location(JsonWriter *json, SampleLocation location)
{
    json_put_number(json, "line", sample_location_line(location));
    if (sample_location_discriminator(location))
        json_put_number(json, "discriminator", sample_location_discriminator(location));
}

static void put_record(JsonWriter *json, SamplePrinter *printer, const SampleRecord *record)
{
    put_location(json, record->location);
    json_put_number(json, "samples", record->count);
    if (!record->target_count)
        return;
    const SampleTarget *targets = printer_rank_targets(printer, record);
    JSON_ARRAY (json, "calls")
        for (uint32_t i = 0; i < record->target_count; i++)
            JSON_OBJECT (json, NULL) {
                put_name(json, "function", targets[i].name);
                json_put_number(json, "samples", targets[i].count);
            }
}

static void put_function(JsonWriter *json, SamplePrinter *printer, const FunctionSamples *samples, bool is_top_level)
{
    put_name(json, "name", samples->name);
    json_put_number(json, "total", samples->total);
    if (is_top_level)
        json_put_number(json, "head", samples->head);
    if (samples->body.count)
        JSON_ARRAY (json, "body")
            ARRAY_EACH (record, &samples->body)
                JSON_OBJECT (json, NULL)
                    put_record(json, printer, record);
    printer_drain(printer);
    if (!samples->inlinees.count)
        return;
    JSON_ARRAY (json, "callsites")
        ARRAY_EACH (inlinee, &samples->inlinees)
            JSON_OBJECT (json, NULL) {
                put_location(json, inlinee->location);
                JSON_ARRAY (json, "samples")
                    JSON_OBJECT (json, NULL)
                        put_function(json, printer, inlinee->callee, false);
            }
}

void sample_show_json(const SampleProfile *profile, Output *output)
{
    Arena scratch = {0};
    SamplePrinter printer = {output};
    JsonWriter json = {&printer.text, .is_indented = true};
    FunctionSamples **ranked = sample_profile_ranked(profile, &scratch);
    JSON_ARRAY (&json, NULL)
        for (size_t i = 0; i < profile->functions.count; i++)
            JSON_OBJECT (&json, NULL)
                put_function(&json, &printer, ranked[i], true);
    buffer_char(&printer.text, '\n');
    printer_finish(&printer);
    arena_free(&scratch);
}
