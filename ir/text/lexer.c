#include "ir/text/lexer.h"

#include "ir/type.h"

#include <ctype.h>

static inline bool is_digit(char c)
{
    return (unsigned char)(c - '0') < 10;
}

/* Eight digits at a time, without a branch for each. Returns where they end. */
static inline const char *read_digits(Lexer *lex, const char *at)
{
    static const uint32_t scales[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    uint64_t value = 0;
    bool huge = false;
    unsigned count;
    do {
        uint64_t digits = load_le64(at) ^ 0x3030303030303030;
        uint64_t others = ((digits + 0x7676767676767676) | digits) & 0x8080808080808080;
        count = others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
        digits = digits << (32 - 4 * count) << (32 - 4 * count);
        digits = (digits * 2561 >> 8) & 0x00ff00ff00ff00ff;
        digits = (digits * 6553601 >> 16) & 0x0000ffff0000ffff;
        huge |= __builtin_mul_overflow(value, scales[count], &value);
        huge |= __builtin_add_overflow(value, digits * 42949672960001 >> 32, &value);
        at += count;
    } while (count == 8);
    lex->number = value;
    lex->is_huge = huge;
    return at;
}

static inline void finish(Lexer *lex, int kind, const char *end)
{
    lex->kind = kind;
    lex->end = end;
}

static inline void lex_entity_number(Lexer *lex, int kind, const char *at)
{
    finish(lex, kind, read_digits(lex, at));
    if (lex->is_huge || lex->number >= IR_NO_NUMBER)
        lex_fail(lex, lex->start, "the number is too large");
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

static void lex_quoted(Lexer *lex, int kind, const char *at)
{
    finish(lex, kind, lex_skip_string(lex, at));
    lex->text = unescape(lex, bytes_between(at + 1, lex->end - 1));
    lex->word = lex->source->words->words;
}

static inline void lex_named(Lexer *lex, int kind, const char *at)
{
    if (*at == '"') {
        lex_quoted(lex, kind, at);
        return;
    }
    finish(lex, kind, text_skip_name(at));
    lex->text = bytes_between(at, lex->end);
    if (lex->text.size == 0)
        lex_fail(lex, lex->start, "expected a name or number after '%c'", *lex->start);
}

static inline void lex_word(Lexer *lex, int kind, const char *at, const char *end)
{
    finish(lex, kind, end);
    lex->text = bytes_between(at, end);
    lex->word = word_find(lex->source->words, at, lex->text.size);
}

/* A keyword, an integer type or a label. */
static inline void lex_bare(Lexer *lex, const char *at)
{
    const char *end = text_skip_name(at);
    if (*end == ':') {
        lex_word(lex, TOKEN_LABEL, at, end);
        lex->end++;
    } else if (at[0] == 'i' && is_digit(at[1])) {
        lex_entity_number(lex, TOKEN_INT_TYPE, at + 1);
    } else if (at[0] == '$') {
        lex_named(lex, TOKEN_COMDAT, at + 1);
    } else if (at[0] == '.' && at[1] == '.' && at[2] == '.') {
        finish(lex, TOKEN_DOTS, at + 3);
    } else {
        lex_word(lex, TOKEN_WORD, at, end);
    }
}

static const char *skip_fraction(const char *at)
{
    while (is_digit(*at))
        at++;
    if ((*at | 0x20) == 'e' && (is_digit(at[1]) || ((at[1] == '-' || at[1] == '+') && is_digit(at[2]))))
        for (at += 2; is_digit(*at);)
            at++;
    return at;
}

static void lex_number(Lexer *lex, const char *at)
{
    const char *digits = at + !is_digit(*at), *end = read_digits(lex, digits), *name_end = text_skip_name(digits);
    lex->is_negative = *at == '-';
    if (*name_end == ':' && *at != '+') {
        if (end == name_end && digits == at)
            lex_entity_number(lex, TOKEN_LABEL_NUMBER, at);
        else
            lex_word(lex, TOKEN_LABEL, at, name_end);
        lex->end++;
    } else if (end == digits) {
        lex_fail(lex, at, "expected a digit after '%c'", *at);
    } else if (*end == '.' || (at[0] == '0' && at[1] == 'x')) {
        finish(lex, TOKEN_FLOAT, *end == '.' ? skip_fraction(end + 1) : name_end);
        lex->text = bytes_between(at, lex->end);
    } else {
        finish(lex, TOKEN_INT, end);
        lex->text = bytes_between(digits, end);
    }
}

static void lex_metadata(Lexer *lex, const char *at)
{
    const char *end = text_skip_name(at);
    if (*end == '\\') {
        while (*end == '\\')
            end = text_skip_name(end + 1);
        Bytes name = unescape(lex, bytes_between(at, end));
        lex_word(lex, TOKEN_MD_NAME, name.data, name.data + name.size);
        lex->end = end;
    } else if (end == at) {
        finish(lex, '!', at);
    } else {
        lex_word(lex, TOKEN_MD_NAME, at, end);
    }
}

static void lex_string_or_label(Lexer *lex, const char *at)
{
    lex_quoted(lex, TOKEN_STRING, at);
    if (*lex->end == ':')
        finish(lex, TOKEN_LABEL, lex->end + 1);
}

typedef enum {
    STARTS_NOTHING,
    STARTS_BLANK,
    STARTS_BARE,
    STARTS_NUMBER,
    STARTS_PUNCTUATION,
    STARTS_LOCAL,
    STARTS_GLOBAL,
    STARTS_METADATA,
    STARTS_STRING,
    STARTS_HASH,
    STARTS_SUMMARY,
    STARTS_COMMENT,
    STARTS_END,
} Start;

/* clang-format off */
static const uint8_t starts[256] = {
    [0] = STARTS_END, ['\t'] = STARTS_BLANK, ['\n'] = STARTS_BLANK, ['\r'] = STARTS_BLANK, [' '] = STARTS_BLANK,
    ['a' ... 'z'] = STARTS_BARE, ['A' ... 'Z'] = STARTS_BARE, ['_'] = STARTS_BARE, ['.'] = STARTS_BARE,
    ['$'] = STARTS_BARE, ['0' ... '9'] = STARTS_NUMBER, ['-'] = STARTS_NUMBER, ['+'] = STARTS_NUMBER,
    ['('] = STARTS_PUNCTUATION, [')'] = STARTS_PUNCTUATION, ['['] = STARTS_PUNCTUATION, [']'] = STARTS_PUNCTUATION,
    ['{'] = STARTS_PUNCTUATION, ['}'] = STARTS_PUNCTUATION, ['<'] = STARTS_PUNCTUATION, ['>'] = STARTS_PUNCTUATION,
    ['='] = STARTS_PUNCTUATION, [','] = STARTS_PUNCTUATION, ['*'] = STARTS_PUNCTUATION, ['|'] = STARTS_PUNCTUATION,
    [':'] = STARTS_PUNCTUATION, ['%'] = STARTS_LOCAL, ['@'] = STARTS_GLOBAL, ['!'] = STARTS_METADATA,
    ['"'] = STARTS_STRING, ['#'] = STARTS_HASH, ['^'] = STARTS_SUMMARY, [';'] = STARTS_COMMENT, ['/'] = STARTS_COMMENT};
/* clang-format on */

static void fail_at_character(Lexer *lex, const char *at)
{
    if (isprint((unsigned char)*at))
        lex_fail(lex, at, "unexpected character '%c'", *at);
    lex_fail(lex, at, "unexpected byte 0x%02x: this is not LLVM IR", (unsigned char)*at);
}

void lex_next(Lexer *lex)
{
    const char *at = lex->previous_end = lex->end;
    for (at += *at == ' ';; at++) {
        lex->start = at;
        switch ((Start)starts[(unsigned char)*at]) {
        case STARTS_BLANK:
            at += __builtin_ctz(~matches16_bits(bytes16_load(at + 1) == ' '));
            continue;
        case STARTS_BARE:
            return lex_bare(lex, at);
        case STARTS_PUNCTUATION:
            return finish(lex, *at, at + 1);
        case STARTS_NUMBER:
            return lex_number(lex, at);
        case STARTS_LOCAL:
            return is_digit(at[1]) ? lex_entity_number(lex, TOKEN_LOCAL_NUMBER, at + 1)
                                   : lex_named(lex, TOKEN_LOCAL, at + 1);
        case STARTS_GLOBAL:
            return is_digit(at[1]) ? lex_entity_number(lex, TOKEN_GLOBAL_NUMBER, at + 1)
                                   : lex_named(lex, TOKEN_GLOBAL, at + 1);
        case STARTS_METADATA:
            return is_digit(at[1]) ? lex_entity_number(lex, TOKEN_MD_NUMBER, at + 1) : lex_metadata(lex, at + 1);
        case STARTS_HASH:
            return is_digit(at[1]) ? lex_entity_number(lex, TOKEN_ATTR_GROUP, at + 1)
                                   : lex_word(lex, TOKEN_RECORD, at + 1, text_skip_name(at + 1));
        case STARTS_STRING:
            return lex_string_or_label(lex, at);
        case STARTS_SUMMARY:
            return lex_entity_number(lex, TOKEN_SUMMARY, at + 1);
        case STARTS_COMMENT:
            if (*at == '/' && at[1] != '*')
                fail_at_character(lex, at);
            at = lex_skip_comment(lex, at) - 1;
            continue;
        case STARTS_END:
            if (at >= lex->source->text.data + lex->source->text.size)
                return finish(lex, TOKEN_END, at);
            continue;
        default:
            fail_at_character(lex, at);
        }
    }
}
