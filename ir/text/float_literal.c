#include "ir/text/float_literal.h"

#include "ir/text/float_format.h"
#include "support/array.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* The work grows with the square of these. No type reaches 2 to the power of LARGEST_POWER. */
enum { LONGEST_LITERAL = 20000, LARGEST_POWER = 16500 };

static const char malformed[] = "this is not a floating-point number";
static const char out_of_range[] = "the number is out of its type's range";

static FloatBits bit(int position)
{
    return (FloatBits)1 << position;
}

/* `fraction` may have the leading bit, which only x86_fp80 keeps. */
static FloatBits pack(FloatFormat f, bool negative, uint32_t exponent, FloatBits fraction)
{
    FloatBits leading = f.stores_leading_bit && exponent ? bit(f.fraction_bits) : 0;
    FloatBits high = (FloatBits)negative << f.exponent_bits | exponent;
    return high << (f.fraction_bits + f.stores_leading_bit) | leading | (fraction & (bit(f.fraction_bits) - 1));
}

static uint32_t special_exponent(FloatFormat f)
{
    return (1U << f.exponent_bits) - 1;
}

static bool parse_hex(Bytes digits, FloatBits *value)
{
    *value = 0;
    for (size_t i = 0; i < digits.size; i++) {
        uint64_t digit;
        if (*value >> 124 || !bytes_parse_u64(bytes_make(digits.data + i, 1), 16, &digit))
            return false;
        *value = *value << 4 | digit;
    }
    return digits.size > 0;
}

static const char *parse_special(FloatFormat f, bool negative, Bytes text, FloatBits *bits)
{
    FloatBits quiet = bit(f.fraction_bits - 1), fraction = 0;
    bool signals = bytes_consume(&text, BYTES("snan(0x"));
    if (signals || bytes_consume(&text, BYTES("nan(0x"))) {
        if (!parse_hex(bytes_split(&text, ')'), &fraction) || fraction >= quiet || (signals && !fraction))
            return "the type has no such NaN";
        fraction |= signals ? 0 : quiet;
    } else if (bytes_equal(text, BYTES("qnan"))) {
        fraction = quiet;
    } else if (!bytes_equal(text, BYTES("inf"))) {
        return malformed;
    }
    *bits = pack(f, negative, special_exponent(f), fraction);
    return NULL;
}

/* A natural number: its words, lowest first, and no zero at the top. */
typedef U64Array Natural;

static void multiply_add(Natural *n, uint64_t factor, uint64_t carry, Arena *arena)
{
    ARRAY_EACH (word, n) {
        __uint128_t product = (__uint128_t)*word * factor + carry;
        *word = (uint64_t)product;
        carry = (uint64_t)(product >> 64);
    }
    if (carry)
        ARRAY_PUSH(arena, n, carry);
}

/* `base` is at most 5. */
static void multiply_by_power(Natural *n, uint64_t base, int64_t power, Arena *arena)
{
    while (power > 0) {
        uint64_t factor = 1;
        for (; power > 0 && factor < UINT64_MAX / 5; power--)
            factor *= base;
        multiply_add(n, factor, 0, arena);
    }
}

static int64_t bit_length(const Natural *n)
{
    return (int64_t)n->count * 64 - __builtin_clzll(ARRAY_LAST(n));
}

static bool is_less(const Natural *a, const Natural *b)
{
    size_t i = a->count;
    if (i != b->count)
        return i < b->count;
    while (i > 0 && a->items[i - 1] == b->items[i - 1])
        i--;
    return i > 0 && a->items[i - 1] < b->items[i - 1];
}

static void subtract(Natural *a, const Natural *b)
{
    __uint128_t borrow = 0;
    for (size_t i = 0; i < a->count; i++) {
        __uint128_t difference = (__uint128_t)a->items[i] - (i < b->count ? b->items[i] : 0) - borrow;
        a->items[i] = (uint64_t)difference;
        borrow = difference >> 127;
    }
    while (a->count && !ARRAY_LAST(a))
        a->count--;
}

/* numerator / denominator * 2 to the power of `twos` */
typedef struct {
    Natural numerator, denominator;
    int64_t twos;
} Ratio;

static const char *parse_ratio(Bytes text, Arena *arena, Ratio *x)
{
    uint64_t base = bytes_consume(&text, BYTES("0x")) ? 16 : 10, digit, power = 0;
    int64_t places = 0;
    for (bool after_point = false; text.size; text = bytes_after(text, 1)) {
        if (text.data[0] == '.' && !after_point) {
            after_point = true;
        } else if (bytes_parse_u64(bytes_first(text, 1), (unsigned)base, &digit)) {
            multiply_add(&x->numerator, base, digit, arena);
            places += after_point;
        } else {
            break;
        }
    }
    bool has_power = text.size && (text.data[0] | 0x20) == (base == 16 ? 'p' : 'e');
    text = bytes_after(text, has_power);
    bool shrinks = !bytes_consume(&text, BYTES("+")) && bytes_consume(&text, BYTES("-"));
    if (has_power ? !bytes_parse_u64(text, 10, &power) : text.size || base == 16)
        return malformed;
    if (power > LARGEST_POWER + 4 * LONGEST_LITERAL)
        return out_of_range;
    x->twos = (shrinks ? -(int64_t)power : (int64_t)power) - places * (base == 16 ? 4 : 1);
    ARRAY_PUSH(arena, &x->denominator, 1);
    if (base == 10)
        multiply_by_power(x->twos > 0 ? &x->numerator : &x->denominator, 5, llabs(x->twos), arena);
    return NULL;
}

/* Long division, one bit at a time. */
static const char *round_ratio(FloatFormat f, bool negative, Ratio *x, Arena *arena, FloatBits *bits, bool *is_exact)
{
    Natural *rest = &x->numerator, *divisor = &x->denominator;
    int64_t excess = bit_length(rest) - bit_length(divisor), exponent = x->twos + excess + special_exponent(f) / 2;
    multiply_by_power(excess > 0 ? divisor : rest, 2, llabs(excess), arena);
    if (is_less(rest, divisor)) {
        multiply_add(rest, 2, 0, arena);
        exponent--;
    }
    /* A subnormal number has fewer bits. One more decides the rounding. */
    FloatBits quotient = 0;
    for (int64_t i = f.fraction_bits + 2 + MIN(exponent - 1, (int64_t)0); i > 0; i--) {
        quotient = quotient << 1 | !is_less(rest, divisor);
        if (quotient & 1)
            subtract(rest, divisor);
        multiply_add(rest, 2, 0, arena);
    }
    *is_exact = !(quotient & 1) && !rest->count;
    quotient = (quotient >> 1) + ((quotient & 1) && (rest->count || (quotient & 2)));
    exponent = MAX(exponent - 1, (int64_t)0) + (int64_t)(quotient >> f.fraction_bits);
    if (!quotient || exponent >= special_exponent(f))
        return out_of_range;
    *bits = pack(f, negative, (uint32_t)exponent, quotient);
    return NULL;
}

const char *float_literal_parse(const IrType *type, Bytes text, Arena *scratch, FloatBits *bits)
{
    if (bytes_consume(&text, BYTES("f0x")))
        return text.size * 4 == ir_type_scalar_bits(type) && parse_hex(text, bits)
                   ? NULL
                   : "the digits do not fill the type exactly";
    if (text.size > LONGEST_LITERAL)
        return "the number is longer than the limit of 20000 digits";
    FloatFormat f = float_format(type->kind);
    bool negative = !bytes_consume(&text, BYTES("+")) && bytes_consume(&text, BYTES("-")), is_exact = true;
    if (!text.size || !char_is_digit(text.data[0]))
        return parse_special(f, negative, text, bits);
    Ratio x = {0};
    *bits = pack(f, negative, 0, 0);
    const char *fault = parse_ratio(text, scratch, &x);
    if (!fault && x.numerator.count)
        fault = round_ratio(f, negative, &x, scratch, bits, &is_exact);
    /* LLVM prints no other in decimal. */
    return fault || is_exact || type->kind != TYPE_PPC_FP128 ? fault
                                                             : "a ppc_fp128 that is no double must be spelled f0x...";
}

/* If six digits give the same number back. */
static bool print_decimal(const IrType *type, FloatBits bits, Buffer *out)
{
    uint64_t wide = float_widen(type->kind, (uint64_t)bits);
    double value;
    memcpy(&value, &wide, sizeof value);
    char text[32];
    Bytes decimal = bytes_make(text, (size_t)snprintf(text, sizeof text, "%.5e", value));
    size_t point = text[0] == '-' ? 2 : 1, digits_end = point + 6;
    text[point] = '.'; /* whatever the locale's mark is */
    Arena scratch = {0};
    FloatBits read_back;
    bool same = !float_literal_parse(type, decimal, &scratch, &read_back) && read_back == bits;
    arena_free(&scratch);
    if (same)
        buffer_printf(out, "%.*s0%s", (int)digits_end, text, text + digits_end);
    return same;
}

static void print_hex(FloatBits bits, int digits, Buffer *out)
{
    if (bits >> 64 || digits > 16)
        buffer_printf(out, "%0*" PRIX64 "%016" PRIX64, MAX(digits - 16, 0), (uint64_t)(bits >> 64), (uint64_t)bits);
    else
        buffer_printf(out, "%0*" PRIX64, digits, (uint64_t)bits);
}

void float_literal_print(const IrType *type, FloatBits bits, Buffer *out)
{
    FloatFormat f = float_format(type->kind);
    FloatBits quiet = bit(f.fraction_bits - 1), payload = bits & (quiet - 1);
    bool negative = bits & pack(f, true, 0, 0);
    if (bits == pack(f, negative, special_exponent(f), bits)) {
        buffer_char(out, negative ? '-' : '+');
        if (!payload)
            return buffer_text(out, bits & quiet ? "qnan" : "inf");
        buffer_text(out, bits & quiet ? "nan(0x" : "snan(0x");
        print_hex(payload, 0, out);
        buffer_char(out, ')');
    } else if (type->kind > TYPE_DOUBLE || !print_decimal(type, bits, out)) {
        buffer_text(out, "f0x");
        print_hex(bits, (int)ir_type_scalar_bits(type) / 4, out);
    }
}
