#include "ir/text/printer.h"

#include "ir/text/lexer.h"

#include <stdlib.h>

Printer printer_for(IrModule *module)
{
    return (Printer){
        .module = module, .may_copy = !module->spans_stale, .globals_changed = module->has_removed_globals};
}

void printer_free(Printer *pr)
{
    buffer_free(&pr->text);
    free(pr->pieces.items);
}

void print_piece(Printer *pr, PieceKind kind, const void *object)
{
    pr->copied_up_to = 0;
    if (pr->module)
        ARRAY_PUSH(NULL, &pr->pieces, (Piece){(uint32_t)pr->text.size, kind, .object = object});
    else
        print_char(pr, '?');
}

bool print_source_apart(Printer *pr, Bytes lead, IrSpan span)
{
    buffer_bytes(&pr->text, lead);
    if (!pr->may_copy || span.size == 0 ||
        (pr->globals_changed && memchr(ir_module_text(pr->module, span).data, '@', span.size)))
        return false;
    ARRAY_PUSH(NULL, &pr->pieces, (Piece){(uint32_t)pr->text.size, PIECE_SOURCE, .span = span});
    pr->copied_up_to = pr->text.size + 1;
    return true;
}

/* How many bytes at the start of `text` pass `test`, which looks at 16 at a time. */
static inline size_t leading_run(Bytes text, Matches16 (*test)(Bytes16))
{
    size_t at = 0;
    for (; at + sizeof(Bytes16) <= text.size; at += sizeof(Bytes16))
        if (matches16_bits(test(bytes16_load(text.data + at))) != 0xffff)
            break;
    Bytes16 tail = {0};
    if (at < text.size)
        memcpy(&tail, text.data + at, MIN(text.size - at, sizeof tail));
    return at + (size_t)__builtin_ctz(~matches16_bits(test(tail)));
}

static inline Matches16 needs_no_escape(Bytes16 c)
{
    return ((Bytes16)(c - ' ') < 95) & (c != '"') & (c != '\\');
}

static inline Matches16 needs_no_quotes(Bytes16 c)
{
    return text_name_characters(c) & (c != '$');
}

void print_quoted(Printer *pr, Bytes text)
{
    print_char(pr, '"');
    while (text.size) {
        size_t run = leading_run(text, needs_no_escape);
        buffer_append(&pr->text, text.data, run);
        if (run == text.size)
            break;
        unsigned char c = (unsigned char)text.data[run];
        const char escape[] = {'\\', c == '\\' ? '\\' : "0123456789ABCDEF"[c >> 4], "0123456789ABCDEF"[c & 15]};
        buffer_append(&pr->text, escape, c == '\\' ? 2 : 3);
        text = bytes_after(text, run + 1);
    }
    print_char(pr, '"');
}

/* A vector of nothing but the bytes of `text`, which has from 1 to 16. Each is in it, some more than once. */
static inline Bytes16 spread_short(Bytes text)
{
    typedef uint32_t Words4 __attribute__((vector_size(16)));
    const char *first = text.data, *end = first + text.size;
    if (text.size < 4) {
        Bytes16 ends = {(uint8_t)first[0], (uint8_t)first[text.size / 2], (uint8_t)end[-1], (uint8_t)end[-1]};
        return (Bytes16)((Words4){0} + ((Words4)ends)[0]);
    }
    size_t inward = text.size < 8 ? 0 : 4;
    return (Bytes16)(Words4){load_le32(first), load_le32(first + inward), load_le32(end - 4 - inward),
                             load_le32(end - 4)};
}

static bool is_bare_name(Bytes name)
{
    if (name.size == 0 || char_is_digit(name.data[0]))
        return false;
    return name.size <= sizeof(Bytes16) ? matches16_bits(needs_no_quotes(spread_short(name))) == 0xffff
                                        : leading_run(name, needs_no_quotes) == name.size;
}

void print_name(Printer *pr, Bytes name)
{
    if (is_bare_name(name))
        buffer_bytes(&pr->text, name);
    else
        print_quoted(pr, name);
}

void print_flag_words(Printer *pr, WordClass word_class, uint32_t flags, const char *before, const char *after)
{
    for (; flags; flags &= flags - 1) {
        buffer_text(&pr->text, before);
        print_word(pr, word_class, (uint32_t)__builtin_ctz(flags));
        buffer_text(&pr->text, after);
    }
}
