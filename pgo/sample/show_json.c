/* A profile as JSON, laid out as llvm-profdata does it. */
#include "pgo/sample/show.h"

#include "pgo/sample/writers.h"
#include "support/utf8.h"

typedef struct {
    SamplePrinter printer;
    size_t depth;
    bool is_empty; /* the innermost array or object */
} Json;

static void new_line(Json *json)
{
    buffer_char(&json->printer.text, '\n');
    buffer_repeat(&json->printer.text, ' ', 2 * json->depth);
}

/* `key` is NULL in an array. */
static void start_member(Json *json, const char *key)
{
    Buffer *text = &json->printer.text;
    if (!json->is_empty)
        buffer_char(text, ',');
    json->is_empty = false;
    new_line(json);
    if (key) {
        buffer_char(text, '"');
        buffer_text(text, key);
        BUFFER_LITERAL(text, "\": ");
    }
}

static void open_member(Json *json, const char *key, char bracket)
{
    start_member(json, key);
    buffer_char(&json->printer.text, bracket);
    json->depth++;
    json->is_empty = true;
}

static void close_member(Json *json, char bracket)
{
    json->depth--;
    if (!json->is_empty)
        new_line(json);
    buffer_char(&json->printer.text, bracket);
    json->is_empty = false;
    printer_drain(&json->printer);
}

static void put_number(Json *json, const char *key, uint64_t value)
{
    start_member(json, key);
    buffer_decimal(&json->printer.text, value);
}

static bool is_plain(unsigned char c)
{
    return c >= ' ' && c < 0x80 && c != '"' && c != '\\';
}

static void put_escaped(Buffer *text, Bytes rest)
{
    while (rest.size) {
        unsigned char first = (unsigned char)rest.data[0];
        size_t length = first >= 0x80 ? utf8_length(rest) : 0;
        while (length < rest.size && is_plain((unsigned char)rest.data[length]))
            length++;
        if (length)
            buffer_append(text, rest.data, length);
        else if (first >= 0x80)
            BUFFER_LITERAL(text, "\xef\xbf\xbd");
        else if (first >= ' ' || first == '\t')
            buffer_printf(text, "\\%c", first == '\t' ? 't' : first);
        else
            buffer_printf(text, "\\u%04x", first);
        rest = bytes_after(rest, MAX(length, (size_t)1));
    }
}

static void put_name(Json *json, const char *key, const SampleName *name)
{
    Buffer *text = &json->printer.text;
    start_member(json, key);
    buffer_char(text, '"');
    if (sample_name_is_hashed(name))
        sample_name_print(name, text);
    else
        put_escaped(text, name->text);
    buffer_char(text, '"');
}

static void open_site(Json *json, SampleLocation location)
{
    open_member(json, NULL, '{');
    put_number(json, "line", sample_location_line(location));
    if (sample_location_discriminator(location))
        put_number(json, "discriminator", sample_location_discriminator(location));
}

static void put_record(Json *json, const SampleRecord *record)
{
    open_site(json, record->location);
    put_number(json, "samples", record->count);
    if (record->target_count) {
        const SampleTarget *targets = printer_rank_targets(&json->printer, record);
        open_member(json, "calls", '[');
        for (uint32_t i = 0; i < record->target_count; i++) {
            open_member(json, NULL, '{');
            put_name(json, "function", targets[i].name);
            put_number(json, "samples", targets[i].count);
            close_member(json, '}');
        }
        close_member(json, ']');
    }
    close_member(json, '}');
}

static void put_function(Json *json, const FunctionSamples *samples, bool is_top_level)
{
    open_member(json, NULL, '{');
    put_name(json, "name", samples->name);
    put_number(json, "total", samples->total);
    if (is_top_level)
        put_number(json, "head", samples->head);
    if (samples->body.count) {
        open_member(json, "body", '[');
        ARRAY_EACH (record, &samples->body)
            put_record(json, record);
        close_member(json, ']');
    }
    if (samples->inlinees.count) {
        open_member(json, "callsites", '[');
        ARRAY_EACH (inlinee, &samples->inlinees) {
            open_site(json, inlinee->location);
            open_member(json, "samples", '[');
            put_function(json, inlinee->callee, false);
            close_member(json, ']');
            close_member(json, '}');
        }
        close_member(json, ']');
    }
    close_member(json, '}');
}

void sample_show_json(const SampleProfile *profile, Output *output)
{
    Arena scratch = {0};
    Json json = {{output}, .depth = 1, .is_empty = true};
    FunctionSamples **ranked = sample_profile_ranked(profile, &scratch);
    buffer_char(&json.printer.text, '[');
    for (size_t i = 0; i < profile->functions.count; i++)
        put_function(&json, ranked[i], true);
    close_member(&json, ']');
    buffer_char(&json.printer.text, '\n');
    printer_finish(&json.printer);
    arena_free(&scratch);
}
