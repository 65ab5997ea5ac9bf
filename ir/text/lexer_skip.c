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
    const char open = (char)lex->kind, close = (char)(open == '(' ? ')' : open + 2);
    const char *at = lex->end, *end = source_end(lex);
    /* Stars and slashes are both rare, until pointers turn out to be typed. Either finds a comment. */
    char probe = *saw_star ? '/' : '*';
    for (size_t depth = 1; depth;) {
        at = lex->source->searches->next_in_group(at, end, open, close, probe);
        if (at >= end)
            lex_fail(lex, lex->start, "this '%c' is never closed", open);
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
            depth += (size_t)(*at == open) - (*at == close);
            at++;
        }
    }
    lex_seek(lex, at);
}
