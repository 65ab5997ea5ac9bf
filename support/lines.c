#include "support/lines.h"

#include "support/input.h"

bool text_is_utf16(Bytes text)
{
    if (bytes_starts_with(text, BYTES("\xff\xfe")) || bytes_starts_with(text, BYTES("\xfe\xff")))
        return true;
    /* Without a mark, ASCII shows as every other byte being zero. */
    enum { SAMPLE = 8 };
    if (text.size < SAMPLE)
        return false;
    size_t zero_at = text.data[0] != 0;
    for (size_t i = 0; i < SAMPLE; i += 2)
        if (text.data[i + zero_at] != 0 || (signed char)text.data[i + 1 - zero_at] < '\t')
            return false;
    return true;
}

bool text_prepare(Bytes *text, Error *err)
{
    if (text_is_utf16(*text))
        return error_set(err, "the file is UTF-16 text; save it as UTF-8");
    bytes_consume(text, BYTES("\xef\xbb\xbf"));
    return true;
}

bool lines_open(LineReader *reader, Bytes text, Error *err)
{
    bool ok = text_prepare(&text, err);
    *reader = (LineReader){.rest = text, .separator = !bytes_contains(text, BYTES("\n")) ? '\r' : '\n'};
    return ok;
}

bool lines_next(LineReader *reader, Bytes *line)
{
    if (reader->rest.size == 0)
        return false;
    reader->number++;
    *line = bytes_split(&reader->rest, reader->separator);
    for (; line->size; line->size--) {
        char last = line->data[line->size - 1];
        if (last != ' ' && last != '\t' && last != '\r')
            break;
    }
    return true;
}

bool lines_visit_file(const char *path, LineVisitor *visit, void *context, Error *err)
{
    Input input;
    if (!input_open(&input, path, err))
        return false;
    LineReader lines;
    const char *name = input_display_name(path);
    bool ok = lines_open(&lines, input.contents, err) || error_prefix(err, "%s", name);
    for (Bytes line; ok && lines_next(&lines, &line);) {
        line = bytes_trim(line);
        ok = !line.size || visit(context, line, err) || error_prefix(err, "%s:%zu", name, lines.number);
    }
    input_close(&input);
    return ok;
}

TextPosition text_position(Bytes text, size_t offset)
{
    TextPosition position = {1, offset + 1};
    for (Bytes rest = bytes_first(text, offset); bytes_contains(rest, BYTES("\n")); position.line++)
        position.column -= bytes_split(&rest, '\n').size + 1;
    return position;
}
