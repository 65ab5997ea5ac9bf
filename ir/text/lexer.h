/* Tokens of textual IR. The input is followed by INPUT_PADDING zero bytes, so nothing here checks for its end. */
#pragma once

#include "ir/text/search.h"
#include "ir/text/words.h"
#include "support/arena.h"
#include "support/error.h"
#include "support/simd.h"

#include <setjmp.h>

/* Punctuation stands for itself: = , * | : ! and the brackets. */
typedef enum {
    TOKEN_END = 128,
    TOKEN_DOTS,
    TOKEN_WORD,
    TOKEN_INT_TYPE, /* `number` is the width */
    TOKEN_INT,      /* `number` is the magnitude, unless `is_huge` */
    TOKEN_FLOAT,
    TOKEN_STRING,
    TOKEN_RECORD,     /* #dbg_value */
    TOKEN_ATTR_GROUP, /* #7 */
    TOKEN_SUMMARY,    /* ^7 */
    TOKEN_COMDAT,
    /* Each of these has a name in `text`, and the kind after it a `number`. */
    TOKEN_LABEL,
    TOKEN_LABEL_NUMBER,
    TOKEN_LOCAL,
    TOKEN_LOCAL_NUMBER,
    TOKEN_GLOBAL,
    TOKEN_GLOBAL_NUMBER,
    TOKEN_MD_NAME,
    TOKEN_MD_NUMBER,
} TokenKind;

typedef struct {
    const char *path;
    Bytes text;
    const WordTable *words;
    const TextSearches *searches;
} TextSource;

typedef struct {
    int kind;
    bool is_negative, is_huge;
    const char *start, *end; /* of the current token */
    const char *previous_end;
    Bytes comment; /* the last one that was passed */
    Bytes text;    /* without sigil, quotes or escapes */
    uint64_t number;
    const Word *word; /* what a word, or an unquoted label, metadata name or record, means; never NULL */

    const TextSource *source;
    Arena *arena; /* for text that had escapes */
    Error *err;
    jmp_buf on_failure; /* everything is in arenas, so a failure can jump straight out */
} Lexer;

static inline void lex_init(Lexer *lex, const TextSource *source, Arena *arena, Error *err)
{
    lex->comment = (Bytes){0};
    lex->source = source;
    lex->arena = arena;
    lex->err = err;
}

/* Sets the error to "path:line:column: cause" and jumps to `on_failure`. */
void lex_fail(Lexer *lex, const char *at, const char *format, ...) PRINTF_LIKE(3) __attribute__((noreturn));
/* Fails at the current token with "expected WHAT, found ...". */
void lex_fail_expected(Lexer *lex, const char *what) __attribute__((noreturn));
void lex_fail_punctuation(Lexer *lex, int kind) __attribute__((noreturn));

/* Reads the token that starts at `at`. */
typedef void LexToken(Lexer *lex, const char *at);
extern LexToken *const lex_by_first_byte[256];

/* Inline, so that each place in the grammar has its own branches to predict what comes next. */
static inline void lex_next(Lexer *lex)
{
    const char *at = lex->previous_end = lex->end;
    if (*at == ',') {
        lex->kind = ',';
        lex->start = at;
        lex->end = at + 1;
        return;
    }
    if (*at == ' ') {
        lex->start = at + 1;
        lex_by_first_byte[(unsigned char)at[1]](lex, at + 1);
    } else {
        lex->start = at;
        lex_by_first_byte[(unsigned char)at[0]](lex, at);
    }
}

static inline void lex_seek(Lexer *lex, const char *at)
{
    lex->end = at;
    lex_next(lex);
}

/* These two return where the construct that starts at `at` ends. */
const char *lex_skip_comment(Lexer *lex, const char *at);
const char *lex_skip_string(Lexer *lex, const char *at);

/* At an opening bracket: moves to the token after the one that closes it, without looking at what is between.
 * While `*saw_star` is false, a `*` outside strings and comments sets it. */
void lex_skip_group(Lexer *lex, bool *saw_star);

static inline bool lex_accept(Lexer *lex, int kind)
{
    if (lex->kind != kind)
        return false;
    lex_next(lex);
    return true;
}

static inline void lex_expect(Lexer *lex, int punctuation)
{
    if (lex->kind != punctuation)
        lex_fail_punctuation(lex, punctuation);
    lex_next(lex);
}

/* The current word's value in that class, or -1. */
static inline int lex_meaning(const Lexer *lex, WordClass word_class)
{
    return lex->kind == TOKEN_WORD ? lex->word->meaning[word_class] - 1 : -1;
}

/* Takes a word of that class and returns its value; without one, returns `otherwise`. */
static inline int lex_accept_word(Lexer *lex, WordClass word_class, int otherwise)
{
    int meaning = lex_meaning(lex, word_class);
    if (meaning < 0)
        return otherwise;
    lex_next(lex);
    return meaning;
}

static inline bool lex_at_keyword(const Lexer *lex, Keyword keyword)
{
    return lex_meaning(lex, WORD_KEYWORD) == (int)keyword;
}

static inline bool lex_accept_keyword(Lexer *lex, Keyword keyword)
{
    return lex_at_keyword(lex, keyword) && lex_accept(lex, TOKEN_WORD);
}

void lex_expect_keyword(Lexer *lex, Keyword keyword);
int lex_expect_word(Lexer *lex, WordClass word_class, const char *what);
Bytes lex_expect_string(Lexer *lex);
uint64_t lex_expect_unsigned(Lexer *lex, uint64_t largest);
int64_t lex_expect_signed(Lexer *lex);

#define TEXT_STARTS_WITH(at, literal) (memcmp(at, literal, sizeof(literal) - 1) == 0)

/* Up to eight digits, without a branch for each. Returns how many there are. */
static inline unsigned text_read_few_digits(const char *at, uint64_t *value)
{
    uint64_t digits = load_le64(at) ^ 0x3030303030303030;
    uint64_t others = ((digits + 0x7676767676767676) | digits) & 0x8080808080808080;
    unsigned count = others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
    digits = digits << (32 - 4 * count) << (32 - 4 * count);
    digits = (digits * 2561 >> 8) & 0x00ff00ff00ff00ff;
    digits = (digits * 6553601 >> 16) & 0x0000ffff0000ffff;
    *value = digits * 42949672960001 >> 32;
    return count;
}

/* Letters, digits and "-$._". */
static inline Matches16 text_name_characters(Bytes16 c)
{
    return ((Bytes16)((c | 0x20) - 'a') < 26) | (((Bytes16)(c - '-') < 13) & (c != '/')) | (c == '_') | (c == '$');
}

static inline const char *text_skip_name(const TextSource *source, const char *at)
{
    uint32_t outside = ~matches16_bits(text_name_characters(bytes16_load(at))) & 0xffff;
    return outside ? at + __builtin_ctz(outside) : source->searches->end_of_name(at + sizeof(Bytes16));
}

typedef struct {
    const Word *entry; /* never NULL */
    const char *end;
} TextWord;

TextWord text_any_word(const TextSource *source, const char *at);

/* The name at `at` as a word. Nearly all are short and end at a space, comma or colon, so that end is tried first. */
static inline TextWord text_word(const TextSource *source, const char *at)
{
    Matches16 c = (Matches16)bytes16_load(at);
    size_t size = (size_t)__builtin_ctz(matches16_bits((c < '-') | (c == ':')) | 1U << sizeof c);
    if (size < sizeof c && at[size] != '$') {
        const Word *word = word_find(source->words, at, size);
        if (word->size)
            return (TextWord){word, at + size};
    }
    return text_any_word(source, at);
}

static inline const char *text_skip_spaces(const char *at)
{
    for (;; at += sizeof(Bytes16)) {
        uint32_t others = ~matches16_bits(bytes16_load(at) == ' ') & 0xffff;
        if (others)
            return at + __builtin_ctz(others);
    }
}
