#include "support/json_writer.h"

#include "support/utf8.h"

#include <assert.h>
#include <inttypes.h>

static void start_line(JsonWriter *json)
{
    if (!json->is_indented)
        return;
    buffer_char(json->out, '\n');
    buffer_repeat(json->out, ' ', 2 * (size_t)json->depth);
}

/* Returns where the value goes. */
static Buffer *start_member(JsonWriter *json, const char *key)
{
    Buffer *out = json->out;
    if (json->depth) {
        if (json->has_members)
            buffer_char(out, ',');
        start_line(json);
    }
    json->has_members = true;
    if (key) {
        buffer_char(out, '"');
        buffer_text(out, key);
        buffer_bytes(out, json->is_indented ? BYTES("\": ") : BYTES("\":"));
    }
    return out;
}

void json_open(JsonWriter *json, const char *key, char bracket)
{
    buffer_char(start_member(json, key), bracket);
    json->depth++;
    json->has_members = false;
}

void json_close(JsonWriter *json, char bracket)
{
    assert(json->depth);
    json->depth--;
    if (json->has_members)
        start_line(json);
    buffer_char(json->out, bracket);
    json->has_members = true;
}

void json_put_null(JsonWriter *json, const char *key)
{
    buffer_text(start_member(json, key), "null");
}

void json_put_flag(JsonWriter *json, const char *key, bool flag)
{
    buffer_text(start_member(json, key), flag ? "true" : "false");
}

void json_put_number(JsonWriter *json, const char *key, uint64_t number)
{
    buffer_decimal(start_member(json, key), number);
}

void json_put_signed(JsonWriter *json, const char *key, int64_t number)
{
    buffer_signed_decimal(start_member(json, key), number);
}

void json_put_number_if(JsonWriter *json, const char *key, bool is_known, uint64_t number)
{
    if (is_known)
        json_put_number(json, key, number);
    else
        json_put_null(json, key);
}

void json_put_real(JsonWriter *json, const char *key, double number)
{
    buffer_printf(start_member(json, key), "%.4f", number);
}

void json_put_share(JsonWriter *json, const char *key, uint64_t part, uint64_t whole)
{
    if (whole)
        json_put_real(json, key, 100 * (double)part / (double)whole);
    else
        json_put_null(json, key);
}

void json_put_hash(JsonWriter *json, const char *key, uint64_t hash)
{
    buffer_printf(start_member(json, key), "\"0x%016" PRIx64 "\"", hash);
}

static bool is_plain(unsigned char c)
{
    return c >= ' ' && c < 0x80 && c != '"' && c != '\\';
}

static void put_escape(Buffer *out, unsigned char c)
{
    if (c >= 0x80) {
        BUFFER_LITERAL(out, "\xef\xbf\xbd");
        return;
    }
    int letter = c == '\t' ? 't' : c == '\n' ? 'n' : c == '\r' ? 'r' : c;
    if (letter >= ' ')
        buffer_append(out, (char[]){'\\', (char)letter}, 2);
    else
        buffer_printf(out, "\\u%04x", c);
}

void json_put_bytes(JsonWriter *json, const char *key, Bytes text)
{
    Buffer *out = start_member(json, key);
    buffer_char(out, '"');
    while (text.size) {
        unsigned char first = (unsigned char)text.data[0];
        size_t length = first >= 0x80 ? utf8_length(text) : 0;
        while (length < text.size && is_plain((unsigned char)text.data[length]))
            length++;
        if (length)
            buffer_append(out, text.data, length);
        else
            put_escape(out, first);
        text = bytes_after(text, MAX(length, (size_t)1));
    }
    buffer_char(out, '"');
}

void json_put_text(JsonWriter *json, const char *key, Bytes text)
{
    if (text.size)
        json_put_bytes(json, key, text);
    else
        json_put_null(json, key);
}

void json_put_string(JsonWriter *json, const char *key, const char *text)
{
    json_put_text(json, key, bytes_of(text ? text : ""));
}
