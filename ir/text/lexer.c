#include "ir/text/lexer.h"

#include "ir/type.h"

#include <ctype.h>

/* Goes on after the first eight digits. Returns where they end. */
static __attribute__((noinline)) const char *read_more_digits(Lexer *lex, const char *at)
{
    for (; char_is_digit(*at); at++)
        lex->is_huge |= __builtin_mul_overflow(lex->number, 10, &lex->number) ||
                        __builtin_add_overflow(lex->number, *at - '0', &lex->number);
    return at;
}

static inline const char *read_digits(Lexer *lex, const char *at)
{
    unsigned count = text_read_few_digits(at, &lex->number);
    lex->is_huge = false;
    return __builtin_expect(count < 8, 1) ? at + count : read_more_digits(lex, at + count);
}

static inline void finish(Lexer *lex, int kind, const char *end)
{
    lex->kind = kind;
    lex->end = end;
}

static __attribute__((noinline)) void lex_long_entity_number(Lexer *lex, const char *at)
{
    lex->end = read_digits(lex, at);
    if (lex->is_huge || lex->number >= IR_NO_NUMBER)
        lex_fail(lex, lex->start, "the number is too large");
}

static inline void lex_entity_number(Lexer *lex, int kind, const char *at)
{
    unsigned count = text_read_few_digits(at, &lex->number);
    finish(lex, kind, at + count);
    if (__builtin_expect(count == 8, 0))
        lex_long_entity_number(lex, at);
}

static Bytes unescape(Lexer *lex, Bytes text)
{
    if (!memchr(text.data, '\\', text.size))
        return text;
    /* The padding lets a name be read 16 bytes at a time, like one in the input. */
    char *plain = arena_zeroed(lex->arena, text.size + sizeof(Bytes16)), *out = plain;
    for (const char *at = text.data, *end = at + text.size; at < end; out++) {
        uint64_t code;
        if (at[0] == '\\' && end - at > 2 && bytes_parse_u64(bytes_make(at + 1, 2), 16, &code)) {
            *out = (char)code;
            at += 3;
        } else {
            *out = *at;
            at += at[0] == '\\' && at[1] == '\\' ? 2 : 1;
        }
    }
    return bytes_between(plain, out);
}

static __attribute__((noinline)) void lex_quoted(Lexer *lex, int kind, const char *at)
{
    finish(lex, kind, lex_skip_string(lex, at));
    lex->text = unescape(lex, bytes_between(at + 1, lex->end - 1));
    lex->word = lex->source->words->words;
}

static __attribute__((noinline)) void lex_named(Lexer *lex, int kind, const char *at)
{
    if (*at == '"') {
        lex_quoted(lex, kind, at);
        return;
    }
    finish(lex, kind, text_skip_name(lex->source, at));
    lex->text = bytes_between(at, lex->end);
    if (lex->text.size == 0)
        lex_fail(lex, lex->start, "expected a name or number after '%c'", *lex->start);
}

__attribute__((noinline)) TextWord text_any_word(const TextSource *source, const char *at)
{
    const char *end = text_skip_name(source, at);
    return (TextWord){word_find(source->words, at, (size_t)(end - at)), end};
}

static inline void lex_word(Lexer *lex, int kind, const char *at)
{
    TextWord word = text_word(lex->source, at);
    finish(lex, kind, word.end);
    lex->text = bytes_between(at, word.end);
    lex->word = word.entry;
}

/* A keyword or a label. */
static __attribute__((noinline)) void lex_bare(Lexer *lex, const char *at)
{
    lex_word(lex, TOKEN_WORD, at);
    if (__builtin_expect(*lex->end == ':', 0))
        finish(lex, TOKEN_LABEL, lex->end + 1);
}

static void lex_int_type_or_bare(Lexer *lex, const char *at)
{
    const char *end = char_is_digit(at[1]) ? read_digits(lex, at + 1) : at;
    if (end == at || lex->is_huge || ((*end > ',' || *end == '$') && *text_skip_name(lex->source, end) == ':'))
        lex_bare(lex, at);
    else
        finish(lex, TOKEN_INT_TYPE, end);
}

static const char *skip_fraction(const char *at)
{
    while (char_is_digit(*at))
        at++;
    if ((*at | 0x20) == 'e' && (char_is_digit(at[1]) || ((at[1] == '-' || at[1] == '+') && char_is_digit(at[2]))))
        for (at += 2; char_is_digit(*at);)
            at++;
    return at;
}

/* After a sign. */
static bool is_special_float(Bytes word)
{
    return bytes_equal(word, BYTES("inf")) || bytes_equal(word, BYTES("qnan")) || bytes_equal(word, BYTES("nan")) ||
           bytes_equal(word, BYTES("snan"));
}

/* Digits that go on as something else: a label or a floating-point number. */
static __attribute__((noinline)) void lex_after_digits(Lexer *lex, const char *at, const char *digits, const char *end)
{
    const char *name_end = text_skip_name(lex->source, digits);
    if (*name_end == ':' && *at != '+') {
        lex_word(lex, TOKEN_LABEL, at);
        lex->end++;
    } else if (end == digits && is_special_float(bytes_between(digits, name_end))) {
        const char *payload_end = *name_end == '(' ? text_skip_name(lex->source, name_end + 1) : name_end;
        finish(lex, TOKEN_FLOAT, payload_end > name_end && *payload_end == ')' ? payload_end + 1 : name_end);
        lex->text = bytes_between(at, lex->end);
    } else if (end == digits) {
        lex_fail(lex, at, "expected a digit after '%c'", *at);
    } else if (*end == '.' || (digits[0] == '0' && digits[1] == 'x')) {
        if (*end != '.' && (name_end[-1] | 0x20) == 'p' && *name_end == '+')
            name_end = text_skip_name(lex->source, name_end + 1);
        finish(lex, TOKEN_FLOAT, *end == '.' ? skip_fraction(end + 1) : name_end);
        lex->text = bytes_between(at, lex->end);
    }
}

static void lex_number(Lexer *lex, const char *at)
{
    const char *digits = at + !char_is_digit(*at), *end = read_digits(lex, digits);
    lex->is_negative = *at == '-';
    lex->text = bytes_between(digits, end);
    finish(lex, TOKEN_INT, end);
    if (*end == ':' && digits == at) {
        lex_entity_number(lex, TOKEN_LABEL_NUMBER, at);
        lex->end++;
    } else if (*end > ',' || *end == '$' || end == digits) {
        lex_after_digits(lex, at, digits, end);
    }
}

static __attribute__((noinline)) void lex_escaped_metadata_name(Lexer *lex, const char *at)
{
    const char *end = lex->end;
    while (*end == '\\')
        end = text_skip_name(lex->source, end + 1);
    lex->text = unescape(lex, bytes_between(at, end));
    lex->word = word_find(lex->source->words, lex->text.data, lex->text.size);
    lex->end = end;
}

static __attribute__((noinline)) void lex_metadata_name(Lexer *lex, const char *at)
{
    lex_word(lex, TOKEN_MD_NAME, at);
    if (*lex->end == '\\')
        lex_escaped_metadata_name(lex, at);
    else if (lex->end == at)
        lex->kind = '!';
}

static void lex_metadata(Lexer *lex, const char *at)
{
    if (char_is_digit(at[1]))
        lex_entity_number(lex, TOKEN_MD_NUMBER, at + 1);
    else if (at[1] == '{' || at[1] == '"')
        finish(lex, '!', at + 1);
    else
        lex_metadata_name(lex, at + 1);
}

static void lex_string_or_label(Lexer *lex, const char *at)
{
    lex_quoted(lex, TOKEN_STRING, at);
    if (*lex->end == ':')
        finish(lex, TOKEN_LABEL, lex->end + 1);
}

static void lex_punctuation(Lexer *lex, const char *at)
{
    finish(lex, *at, at + 1);
}

static void lex_local(Lexer *lex, const char *at)
{
    if (char_is_digit(at[1]))
        lex_entity_number(lex, TOKEN_LOCAL_NUMBER, at + 1);
    else
        lex_named(lex, TOKEN_LOCAL, at + 1);
}

static void lex_global(Lexer *lex, const char *at)
{
    if (char_is_digit(at[1]))
        lex_entity_number(lex, TOKEN_GLOBAL_NUMBER, at + 1);
    else
        lex_named(lex, TOKEN_GLOBAL, at + 1);
}

static void lex_comdat(Lexer *lex, const char *at)
{
    if (at[1] != ':')
        lex_named(lex, TOKEN_COMDAT, at + 1);
    if (at[1] == ':' || (at[1] != '"' && *lex->end == ':'))
        lex_bare(lex, at);
}

static void lex_dot(Lexer *lex, const char *at)
{
    if (at[1] == '.' && at[2] == '.' && *text_skip_name(lex->source, at) != ':')
        finish(lex, TOKEN_DOTS, at + 3);
    else
        lex_bare(lex, at);
}

static void lex_hash(Lexer *lex, const char *at)
{
    if (char_is_digit(at[1]))
        lex_entity_number(lex, TOKEN_ATTR_GROUP, at + 1);
    else
        lex_word(lex, TOKEN_RECORD, at + 1);
}

static void lex_summary(Lexer *lex, const char *at)
{
    lex_entity_number(lex, TOKEN_SUMMARY, at + 1);
}

static void lex_stray(Lexer *lex, const char *at)
{
    if (isprint((unsigned char)*at))
        lex_fail(lex, at, "unexpected character '%c'", *at);
    lex_fail(lex, at, "unexpected byte 0x%02x: this is not LLVM IR", (unsigned char)*at);
}

/* White space and comments, and then the token behind them. */
static void lex_gap(Lexer *lex, const char *at)
{
    do {
        if (*at == ';' || *at == '/') {
            if (*at == '/' && at[1] != '*')
                lex_stray(lex, at);
            lex->comment = bytes_between(at, lex_skip_comment(lex, at));
            at += lex->comment.size;
        } else if (*at == '\0' && at >= lex->source->text.data + lex->source->text.size) {
            lex->start = at;
            return finish(lex, TOKEN_END, at);
        } else if (at[1] == ' ' && at[2] == ' ' && at[3] != ' ') {
            at += 3; /* an instruction's indent, which a branch predicts sooner than a count could give it */
        } else {
            at = at[1] == ' ' ? text_skip_spaces(at + 2) : at + 1;
        }
    } while (lex_by_first_byte[(unsigned char)*at] == lex_gap);
    lex->start = at;
    lex_by_first_byte[(unsigned char)*at](lex, at);
}

/* clang-format off */
LexToken *const lex_by_first_byte[256] = {
    [0] = lex_gap, [1 ... 8] = lex_stray, ['\t'] = lex_gap, ['\n'] = lex_gap, [11 ... 12] = lex_stray, ['\r'] = lex_gap,
    [14 ... 31] = lex_stray, [' '] = lex_gap, ['!'] = lex_metadata, ['"'] = lex_string_or_label, ['#'] = lex_hash,
    ['$'] = lex_comdat, ['%'] = lex_local, ['&' ... '\''] = lex_stray, ['(' ... '*'] = lex_punctuation,
    ['+'] = lex_number, [','] = lex_punctuation, ['-'] = lex_number, ['.'] = lex_dot, ['/'] = lex_gap,
    ['0' ... '9'] = lex_number, [':'] = lex_punctuation, [';'] = lex_gap, ['<' ... '>'] = lex_punctuation,
    ['?'] = lex_stray, ['@'] = lex_global, ['A' ... 'Z'] = lex_bare, ['['] = lex_punctuation, ['\\'] = lex_stray,
    [']'] = lex_punctuation, ['^'] = lex_summary, ['_'] = lex_bare, ['`'] = lex_stray, ['a' ... 'h'] = lex_bare,
    ['i'] = lex_int_type_or_bare, ['j' ... 'z'] = lex_bare, ['{' ... '}'] = lex_punctuation, ['~' ... 255] = lex_stray};
/* clang-format on */
