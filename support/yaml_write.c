#include "support/yaml_write.h"

#include "support/utf8.h"

#include <ctype.h>

enum { KEY_WIDTH = 16 };

typedef enum { QUOTE_NONE, QUOTE_SINGLE, QUOTE_DOUBLE } Quoting;

static bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

static bool is_keyword(Bytes text)
{
    /* From "yes" on, only YAML 1.1 readers take them for something other than a string. */
    static const char *const keywords[] = {"null", "Null", "NULL", "true", "True", "TRUE", "false", "False", "FALSE",
                                           ".nan", ".NaN", ".NAN", ".inf", ".Inf", ".INF", "yes",   "Yes",   "YES",
                                           "no",   "No",   "NO",   "on",   "On",   "ON",   "off",   "Off",   "OFF"};
    for (size_t i = 0; text.size <= 5 && i < COUNT_OF(keywords); i++)
        if (bytes_equal(text, bytes_of(keywords[i])))
            return true;
    return false;
}

/* Numbers in any base, and dates. */
static bool looks_numeric(Bytes text)
{
    size_t first = text.size > 1 && text.data[0] == '.';
    if (!isdigit((unsigned char)text.data[first]))
        return false;
    for (size_t i = first; i < text.size; i++)
        if (!isxdigit((unsigned char)text.data[i]) && !is_one_of(text.data[i], "xo._-"))
            return false;
    return !bytes_ends_with(text, BYTES(".c")) && !bytes_ends_with(text, BYTES(".cc"));
}

static Quoting quoting_for(Bytes text, bool in_flow)
{
    if (!text.size)
        return QUOTE_SINGLE;
    bool quote = is_one_of(text.data[0], "-, \t") || is_one_of(text.data[text.size - 1], " \t") || is_keyword(text) ||
                 looks_numeric(text);
    for (size_t i = 0; i < text.size; i++) {
        unsigned char c = (unsigned char)text.data[i];
        if (isalnum(c) || c == '_')
            continue;
        if ((c < ' ' && c != '\t') || c >= 0x7f)
            return QUOTE_DOUBLE;
        quote |= !is_one_of((char)c, in_flow ? "-^. " : "-^., ");
    }
    return quote ? QUOTE_SINGLE : QUOTE_NONE;
}

/* The length of the UTF-8 sequence that starts `text` if YAML may hold it as it is, else 0. */
static size_t printable_sequence(Bytes text)
{
    /* Control characters, line separators, the byte order mark and two non-characters. */
    static const char *const unfit[] = {"\u2028", "\u2029", "\ufeff", "\xef\xbf\xbe", "\xef\xbf\xbf"};
    size_t length = utf8_length(text);
    if (length < 2 || (text.data[0] == '\xc2' && (unsigned char)text.data[1] < 0xa0))
        return 0;
    for (size_t i = 0; i < COUNT_OF(unfit); i++)
        if (bytes_starts_with(text, bytes_of(unfit[i])))
            return 0;
    return length;
}

static void write_escaped(Bytes text, Buffer *out)
{
    static const char special[] = "\"\\\a\b\t\n\v\f\r\033", letters[] = "\"\\abtnvfre";
    while (text.size) {
        char c = text.data[0];
        size_t length = c >= ' ' && c < 0x7f ? 1 : printable_sequence(text);
        if (is_one_of(c, special))
            buffer_printf(out, "\\%c", letters[strchr(special, c) - special]);
        else if (length)
            buffer_append(out, text.data, length);
        else
            buffer_printf(out, "\\x%02X", (unsigned char)c);
        text = bytes_after(text, MAX(length, 1));
    }
}

void yaml_write_scalar(Bytes text, bool in_flow, Buffer *out)
{
    switch (quoting_for(text, in_flow)) {
    case QUOTE_NONE:
        buffer_bytes(out, text);
        break;
    case QUOTE_SINGLE:
        buffer_char(out, '\'');
        for (size_t i = 0; i < text.size; i++)
            buffer_repeat(out, text.data[i], text.data[i] == '\'' ? 2 : 1);
        buffer_char(out, '\'');
        break;
    case QUOTE_DOUBLE:
        buffer_char(out, '"');
        write_escaped(text, out);
        buffer_char(out, '"');
        break;
    }
}

void yaml_write_key(const char *indent, const char *key, Buffer *out)
{
    size_t length = strlen(key);
    buffer_text(out, indent);
    buffer_append(out, key, length);
    buffer_char(out, ':');
    buffer_repeat(out, ' ', length < KEY_WIDTH ? KEY_WIDTH - length : 1);
}

void yaml_write_entry(const char *indent, const char *key, Bytes value, Buffer *out)
{
    yaml_write_key(indent, key, out);
    yaml_write_scalar(value, false, out);
    buffer_char(out, '\n');
}

void yaml_write_number(const char *indent, const char *key, uint64_t value, Buffer *out)
{
    yaml_write_key(indent, key, out);
    buffer_decimal(out, value);
    buffer_char(out, '\n');
}

static size_t current_column(const Buffer *out)
{
    const char *line_end = out->size ? memrchr(out->data, '\n', out->size) : NULL;
    return line_end ? (size_t)(out->data + out->size - line_end - 1) : out->size;
}

YamlFlow yaml_flow_open(char bracket, size_t width, Buffer *out)
{
    size_t column = current_column(out);
    YamlFlow flow = {out, out->size - column, column + 2, width, bracket == '[' ? ']' : '}'};
    buffer_char(out, bracket);
    buffer_char(out, ' ');
    return flow;
}

void yaml_flow_next(YamlFlow *flow)
{
    Buffer *out = flow->out;
    if (flow->has_items)
        BUFFER_LITERAL(out, ", ");
    flow->has_items = true;
    if (out->size - flow->line_start > flow->width) {
        buffer_char(out, '\n');
        flow->line_start = out->size;
        buffer_repeat(out, ' ', flow->hanging);
    }
}

void yaml_flow_number(YamlFlow *flow, const char *key, uint64_t value)
{
    yaml_flow_next(flow);
    buffer_text(flow->out, key);
    buffer_decimal(flow->out, value);
}

void yaml_flow_close(const YamlFlow *flow)
{
    const char end[] = {' ', flow->closing, '\n'};
    buffer_append(flow->out, end, sizeof end);
}
