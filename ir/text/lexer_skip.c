/* Passing over text without making tokens of it. */
#include "ir/text/lexer.h"

static const char *source_end(const Lexer *lex)
{
    return lex->source->text.data + lex->source->text.size;
}

/* The first of `a` or `b` from `at` on, or the end of the input. */
static inline const char *find_either(const Lexer *lex, const char *at, unsigned char a, unsigned char b)
{
    for (const char *end = source_end(lex); at < end; at += sizeof(Bytes16)) {
        Bytes16 c = bytes16_load(at);
        uint32_t found = matches16_bits((c == a) | (c == b));
        if (found)
            return at + __builtin_ctz(found);
    }
    return source_end(lex);
}

const char *lex_skip_comment(Lexer *lex, const char *at)
{
    if (*at == ';')
        return find_either(lex, at, '\n', '\r');
    const char *close = memmem(at + 2, (size_t)(source_end(lex) - at - 2), "*/", 2);
    if (!close)
        lex_fail(lex, at, "this comment is never closed");
    return close + 2;
}

const char *lex_skip_string(Lexer *lex, const char *at)
{
    const char *close = find_either(lex, at + 1, '"', '"');
    if (*close != '"')
        lex_fail(lex, at, "this string is never closed");
    return close + 1;
}

void lex_skip_group(Lexer *lex, bool *saw_star)
{
    const unsigned char open = (unsigned char)lex->kind, close = open == '(' ? ')' : open + 2;
    const char *at = lex->end, *end = source_end(lex);
    /* Stars and slashes are both rare, until pointers turn out to be typed. Either finds a comment. */
    unsigned char probe = *saw_star ? '/' : '*';
    for (size_t depth = 1; depth;) {
        if (at >= end)
            lex_fail(lex, lex->start, "this '%c' is never closed", open);
        Bytes16 low = bytes16_load(at), high = bytes16_load(at + sizeof low);
        uint32_t found =
            matches16_bits((low == open) | (low == close) | (low == '"') | (low == ';') | (low == probe)) |
            matches16_bits((high == open) | (high == close) | (high == '"') | (high == ';') | (high == probe)) << 16;
        if (!found) {
            at += 2 * sizeof low;
            continue;
        }
        at += __builtin_ctz(found);
        if (*at == '"') {
            at = lex_skip_string(lex, at);
        } else if (*at == ';' || (at[0] == '/' && at[1] == '*')) {
            at = lex_skip_comment(lex, at);
        } else if (at[0] == '*' && at[-1] == '/') {
            at = lex_skip_comment(lex, at - 1);
        } else if (*at == '*') {
            *saw_star = true;
            probe = '/';
            at++;
        } else {
            depth += (size_t)(*at == (char)open) - (*at == (char)close);
            at++;
        }
    }
    lex_seek(lex, at);
}
