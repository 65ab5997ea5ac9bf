/* Requiring a token, and saying where and why when it is missing. */
#include "ir/text/lexer.h"

#include "support/lines.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

void lex_fail(Lexer *lex, const char *at, const char *format, ...)
{
    TextPosition position = text_position(lex->source->text, (size_t)(at - lex->source->text.data));
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(lex->err->message, sizeof lex->err->message, format, arguments);
    va_end(arguments);
    error_prefix(lex->err, "%s:%zu:%zu", lex->source->path, position.line, position.column);
    _longjmp(lex->on_failure, 1);
}

void lex_fail_expected(Lexer *lex, const char *what)
{
    if (lex->kind == TOKEN_END)
        lex_fail(lex, lex->start, "expected %s, found the end of the file", what);
    Bytes found = bytes_first(bytes_between(lex->start, lex->end), 60);
    found = bytes_split(&found, '\n');
    lex_fail(lex, lex->start, "expected %s, found '%.*s'", what, BYTES_ARG(found));
}

void lex_fail_punctuation(Lexer *lex, int kind)
{
    lex_fail_expected(lex, (char[]){'\'', (char)kind, '\'', 0});
}

void lex_expect_keyword(Lexer *lex, Keyword keyword)
{
    if (!lex_accept_keyword(lex, keyword))
        lex_fail_expected(lex, arena_printf(lex->arena, "'%s'", word_spelling(WORD_KEYWORD, keyword)).data);
}

int lex_expect_word(Lexer *lex, WordClass word_class, const char *what)
{
    int meaning = lex_accept_word(lex, word_class, -1);
    if (meaning < 0)
        lex_fail_expected(lex, what);
    return meaning;
}

Bytes lex_expect_string(Lexer *lex)
{
    Bytes text = lex->text;
    if (!lex_accept(lex, TOKEN_STRING))
        lex_fail_expected(lex, "a string");
    return text;
}

uint64_t lex_expect_unsigned(Lexer *lex, uint64_t largest)
{
    if (lex->kind != TOKEN_INT || lex->is_negative)
        lex_fail_expected(lex, "a number");
    uint64_t number = lex->number;
    if (lex->is_huge || number > largest)
        lex_fail(lex, lex->start, "the number is larger than %" PRIu64, largest);
    lex_next(lex);
    return number;
}

int64_t lex_expect_signed(Lexer *lex)
{
    bool negative = lex->kind == TOKEN_INT && lex->is_negative;
    lex->is_negative = false;
    uint64_t magnitude = lex_expect_unsigned(lex, (uint64_t)INT64_MAX + negative);
    return (int64_t)(negative ? 0 - magnitude : magnitude);
}
