/* The text of a report. Whatever is put on a page stays text: control characters, newlines included, and bytes that
 * are not UTF-8 are shown as \XX. */
#pragma once

#include "support/array.h"
#include "support/buffer.h"

typedef enum { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_GOOD, STYLE_WARN, STYLE_BAD, STYLE_HOT, STYLE_COLD } TextStyle;

/* A zeroed page is empty and has no colours. */
typedef struct {
    Buffer text;
    bool has_colours;
    Arena arena; /* for the pieces of the text */
} Page;

void page_free(Page *page);

void page_put(Page *page, TextStyle style, const char *format, ...) PRINTF_LIKE(3);
/* The same, and ends the line. */
void page_line(Page *page, TextStyle style, const char *format, ...) PRINTF_LIKE(3);
/* Breaks `text` into lines at its spaces, and indents each. What follows a newline is a command, and stays whole. */
void page_paragraph(Page *page, TextStyle style, int indent, const char *text);
void page_newline(Page *page);

/* These return text that lasts as long as the page. */

/* "1,234,567" */
const char *page_count(Page *page, uint64_t count);
/* "12.3%". Only none is "0%" and only all is "100%"; what would round to them is "<0.1%" or ">99.9%". */
const char *page_share(Page *page, uint64_t part, uint64_t whole);
/* The same for a share from 0 to 1. */
const char *page_fraction(Page *page, double share);
/* "1 function" or "2,000 functions" */
const char *page_counted(Page *page, uint64_t count, const char *noun);
/* The demangled symbol of a profile name, shortened to suit a table. */
const char *page_name(Page *page, Bytes name);
/* For what has no file before it, but may have colons, as a name in debug info does. */
const char *page_symbol(Page *page, Bytes symbol);
/* "file:line", or the file alone if `line` is 0. A long path keeps only its end. */
const char *page_place(Page *page, Bytes file, uint32_t line);

typedef struct {
    Bytes text;
    TextStyle style;
} TableCell;

typedef struct {
    Page *page;
    const char *alignments; /* 'l' or 'r' for each column */
    ARRAY(TableCell) cells;
} Table;

/* `titles` are separated by "|"; NULL leaves the head row out. */
Table table_begin(Page *page, const char *alignments, const char *titles);
/* Cells fill the rows from left to right. */
void table_cell(Table *table, TextStyle style, const char *format, ...) PRINTF_LIKE(3);
/* Puts the table on its page, indented by two spaces. */
void table_end(Table *table);
