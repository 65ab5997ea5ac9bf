#include "report/format/page.h"

#include "pgo/name_parts.h"
#include "support/demangle.h"
#include "support/utf8.h"

#include <inttypes.h>

enum { NAME_WIDTH = 60, PATH_WIDTH = 36, WIDEST_PADDING = 72, PARAGRAPH_WIDTH = 100 };

void page_free(Page *page)
{
    buffer_free(&page->text);
    arena_free(&page->arena);
}

static Bytes as_text(Bytes raw, Arena *arena)
{
    Buffer text = {0};
    while (raw.size) {
        size_t length = utf8_printable_length(raw);
        if (length)
            buffer_append(&text, raw.data, length);
        else
            buffer_printf(&text, "\\%02X", (unsigned char)raw.data[0]);
        raw = bytes_after(raw, length ? length : 1);
    }
    Bytes kept = arena_bytes(arena, buffer_view(&text));
    buffer_free(&text);
    return kept;
}

__attribute__((format(printf, 3, 0))) static TableCell format_cell(Page *page, TextStyle style, const char *format,
                                                                   va_list arguments)
{
    Buffer raw = {0};
    buffer_vprintf(&raw, format, arguments);
    TableCell cell = {as_text(buffer_view(&raw), &page->arena), style};
    buffer_free(&raw);
    return cell;
}

static void put_cell(Page *page, TableCell cell)
{
    static const char *const codes[] = {"", "1", "2", "32", "33", "1;31", "31", "36"};
    if (page->has_colours && cell.style != STYLE_PLAIN && cell.text.size)
        buffer_printf(&page->text, "\033[%sm%s\033[0m", codes[cell.style], cell.text.data);
    else
        buffer_bytes(&page->text, cell.text);
}

void page_put(Page *page, TextStyle style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_cell(page, format_cell(page, style, format, arguments));
    va_end(arguments);
}

void page_line(Page *page, TextStyle style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_cell(page, format_cell(page, style, format, arguments));
    va_end(arguments);
    page_newline(page);
}

void page_paragraph(Page *page, TextStyle style, int indent, const char *text)
{
    Bytes command = bytes_of(text);
    for (Bytes rest = bytes_split(&command, '\n'); rest.size;) {
        Bytes room = bytes_first(rest, PARAGRAPH_WIDTH);
        size_t sentence = bytes_find_last(room, BYTES(". "));
        size_t end = room.size == rest.size        ? rest.size
                     : sentence != BYTES_NOT_FOUND ? sentence + 1
                                                   : MIN(bytes_find_last(room, BYTES(" ")), rest.size);
        page_line(page, style, "%*s%.*s", indent, "", BYTES_ARG(bytes_first(rest, end)));
        rest = bytes_after(rest, end + 1);
    }
    if (command.size)
        page_line(page, STYLE_GOOD, "%*s%s", indent + 2, "", command.data);
}

void page_newline(Page *page)
{
    buffer_char(&page->text, '\n');
}

const char *page_count(Page *page, uint64_t count)
{
    char text[32], *at = text + sizeof text;
    for (int digits = 0; count || !digits; digits++, count /= 10) {
        if (digits && digits % 3 == 0)
            *--at = ',';
        *--at = (char)('0' + count % 10);
    }
    return arena_bytes(&page->arena, bytes_between(at, text + sizeof text)).data;
}

const char *page_fraction(Page *page, double share)
{
    if (share <= 0 || share >= 1)
        return share > 0 ? "100%" : "0%";
    double percent = 100 * share;
    return percent < 0.05 ? "<0.1%" : percent >= 99.95 ? ">99.9%" : arena_printf(&page->arena, "%.1f%%", percent).data;
}

const char *page_share(Page *page, uint64_t part, uint64_t whole)
{
    if (!part || part >= whole)
        return page_fraction(page, part != 0);
    /* Large counts may round to the same double. */
    return page_fraction(page, MIN((double)part / (double)whole, 0.9999));
}

const char *page_counted(Page *page, uint64_t count, const char *noun)
{
    return arena_printf(&page->arena, "%s %s%s", page_count(page, count), noun, count == 1 ? "" : "s").data;
}

const char *page_symbol(Page *page, Bytes symbol)
{
    return as_text(demangle_brief(symbol, NAME_WIDTH, &page->arena), &page->arena).data;
}

const char *page_name(Page *page, Bytes name)
{
    return page_symbol(page, name_parts(name).symbol);
}

const char *page_place(Page *page, Bytes file, uint32_t line)
{
    Bytes tail = file;
    for (uint32_t components = 4; components && tail.size > PATH_WIDTH; components--)
        tail = path_tail(file, components);
    const char *dots = tail.size < file.size ? ".../" : "";
    return line ? arena_printf(&page->arena, "%s%.*s:%" PRIu32, dots, BYTES_ARG(tail), line).data
                : arena_printf(&page->arena, "%s%.*s", dots, BYTES_ARG(tail)).data;
}

Table table_begin(Page *page, const char *alignments, const char *titles)
{
    Table table = {page, alignments};
    Bytes rest = bytes_of(titles ? titles : "");
    for (size_t column = 0; titles && alignments[column]; column++) {
        Bytes title = bytes_split(&rest, '|');
        table_cell(&table, STYLE_DIM, "%.*s", BYTES_ARG(title));
    }
    return table;
}

void table_cell(Table *table, TextStyle style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ARRAY_PUSH(&table->page->arena, &table->cells, format_cell(table->page, style, format, arguments));
    va_end(arguments);
}

static size_t width_of(Bytes text)
{
    size_t width = 0;
    for (size_t i = 0; i < text.size; i++)
        width += (text.data[i] & 0xc0) != 0x80;
    return width;
}

/* One very long cell pushes only its own row aside. */
void table_end(Table *table)
{
    Page *page = table->page;
    size_t columns = strlen(table->alignments), *widths = ARENA_ZEROED(&page->arena, size_t, columns);
    for (size_t i = 0; i < table->cells.count; i++) {
        size_t width = width_of(table->cells.items[i].text);
        if (width <= WIDEST_PADDING)
            widths[i % columns] = MAX(widths[i % columns], width);
    }
    for (size_t i = 0, blanks = 0; i < table->cells.count; i++) {
        TableCell cell = table->cells.items[i];
        size_t column = i % columns, padding = widths[column] - MIN(widths[column], width_of(cell.text));
        bool is_right = table->alignments[column] == 'r';
        blanks += (widths[column] || cell.text.size ? 2 : 0) + (is_right ? padding : 0);
        if (cell.text.size) {
            buffer_repeat(&page->text, ' ', blanks);
            put_cell(page, cell);
            blanks = 0;
        }
        blanks += is_right ? 0 : padding;
        if (column + 1 == columns || i + 1 == table->cells.count) {
            page_newline(page);
            blanks = 0;
        }
    }
}
