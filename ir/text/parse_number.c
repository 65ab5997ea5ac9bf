#include "ir/text/float_format.h"
#include "ir/text/float_literal.h"
#include "ir/text/parser.h"

/* Converting digits takes quadratic time. */
enum { MOST_DIGITS = 40000 };

bool parse_at_hex_integer(const Parser *p)
{
    const char *at = p->lex.start;
    return p->lex.kind == TOKEN_WORD && (at[0] == 'u' || at[0] == 's') && at[1] == '0' && at[2] == 'x';
}

/* Reads digits into `count` zeroed words, dropping what does not fit. Returns the number of words in use. */
static uint32_t read_words(Parser *p, Bytes digits, unsigned base, uint64_t *words, uint32_t count)
{
    if (digits.size > MOST_DIGITS)
        PARSE_FAIL(p, p->lex.start, "the number is longer than the limit of %d digits", MOST_DIGITS);
    uint32_t used = 0;
    for (size_t i = 0; i < digits.size; i++) {
        uint64_t carry;
        if (!bytes_parse_u64(bytes_make(digits.data + i, 1), base, &carry))
            lex_fail_expected(&p->lex, "a number");
        for (uint32_t w = 0; w < used; w++) {
            __uint128_t product = (__uint128_t)words[w] * base + carry;
            words[w] = (uint64_t)product;
            carry = (uint64_t)(product >> 64);
        }
        if (carry && used < count)
            words[used++] = carry;
    }
    return used;
}

static IrValue *parse_long_integer(Parser *p, const IrType *type)
{
    Lexer *lex = &p->lex;
    bool hex = lex->kind == TOKEN_WORD;
    uint32_t count = ir_word_count(type->width);
    uint64_t *words = ARENA_ZEROED(p->scratch, uint64_t, count);
    uint32_t used = read_words(p, bytes_after(lex->text, hex ? 3 : 0), hex ? 16 : 10, words, count);
    if (hex && lex->text.data[0] == 's' && used) {
        /* The highest set bit is the sign. */
        words[used - 1] |= UINT64_MAX << (63 - __builtin_clzll(words[used - 1]));
        memset(words + used, 0xff, (count - used) * sizeof(uint64_t));
    }
    for (uint32_t w = 0, carry = 1; !hex && lex->is_negative && w < count; w++) {
        words[w] = ~words[w] + carry;
        carry = carry && words[w] == 0;
    }
    return ir_const_number(p->module, type, words, count);
}

IrValue *parse_integer(Parser *p, const IrType *type)
{
    Lexer *lex = &p->lex;
    if (lex->kind != TOKEN_INT && !parse_at_hex_integer(p))
        lex_fail_expected(lex, "a number");
    if (type->kind != TYPE_INT)
        PARSE_FAIL(p, lex->start, "an integer cannot have the type '%s'", parse_type_text(p, type));
    IrValue *value = lex->kind != TOKEN_INT || lex->is_huge || (type->width > 64 && lex->is_negative)
                         ? parse_long_integer(p, type)
                         : ir_const_int(p->module, type, lex->is_negative ? 0 - lex->number : lex->number);
    lex_next(lex);
    return value;
}

static IrTypeKind kind_of_hex_letter(char letter)
{
    static const char letters[] = {
        [TYPE_HALF] = 'H', [TYPE_BFLOAT] = 'R', [TYPE_X86_FP80] = 'K', [TYPE_FP128] = 'L', [TYPE_PPC_FP128] = 'M'};
    const char *found = letter ? memchr(letters, letter, sizeof letters) : NULL;
    return found ? (IrTypeKind)(found - letters) : TYPE_DOUBLE;
}

/* Returns the type that the spelling has. */
static IrTypeKind read_float(Parser *p, uint64_t words[2])
{
    Bytes text = p->lex.text;
    if (!bytes_consume(&text, BYTES("0x"))) {
        words[0] = float_from_decimal(text.data);
        return TYPE_DOUBLE;
    }
    IrTypeKind kind = kind_of_hex_letter(text.data[0]);
    text = bytes_after(text, kind != TYPE_DOUBLE);
    bool two_words = kind > TYPE_DOUBLE;
    /* x86_fp80 starts with its 16 high bits; the 128-bit types start with their low word. */
    size_t split = !two_words ? text.size : kind == TYPE_X86_FP80 ? 4 : text.size >= 16 ? 16 : 0;
    read_words(p, bytes_first(text, split), 16, &words[kind == TYPE_X86_FP80], 1);
    if (two_words)
        read_words(p, bytes_after(text, split), 16, &words[kind != TYPE_X86_FP80], 1);
    return kind;
}

/* All but "0x3FF0000000000000" and its like; and a decimal only in the dialects that round it. */
static bool is_spelled_in_own_type(const Parser *p)
{
    Bytes text = p->lex.text;
    if (bytes_contains(text, BYTES(".")))
        return p->module->dialect.floats_spelled_in_own_type || bytes_contains(text, BYTES("x"));
    return !bytes_starts_with(text, BYTES("0x"));
}

IrValue *parse_float(Parser *p, const IrType *type)
{
    uint64_t words[2] = {0, 0};
    if (ir_type_is_float(type) && is_spelled_in_own_type(p)) {
        FloatBits bits;
        const char *fault = float_literal_parse(type, p->lex.text, p->scratch, &bits);
        if (fault)
            PARSE_FAIL(p, p->lex.start, "%s", fault);
        words[0] = (uint64_t)bits;
        words[1] = (uint64_t)(bits >> 64);
    } else {
        IrTypeKind spelled = read_float(p, words);
        bool narrows = spelled == TYPE_DOUBLE && ir_type_is_float(type) && type->kind <= TYPE_DOUBLE;
        if (narrows ? !float_narrow(type->kind, words[0], &words[0]) : spelled != type->kind)
            PARSE_FAIL(p, p->lex.start, "the type '%s' cannot hold this number exactly%s", parse_type_text(p, type),
                       bytes_contains(p->lex.text, BYTES(".")) ? "; with --llvm-version=23 it is rounded" : "");
    }
    lex_next(&p->lex);
    return ir_const_number(p->module, type, words, 2);
}
