#include "analysis/scaled.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LARGEST_EXPONENT = 16383, SMALLEST_EXPONENT = -16382, PRINTED_DIGITS = 5 };

static const Scaled largest = {UINT64_MAX, LARGEST_EXPONENT};

/* Rounds up if asked to, and moves what the exponent cannot hold into the digits. */
static Scaled finish(uint64_t digits, int32_t exponent, bool round_up)
{
    if (round_up && ++digits == 0) {
        digits = UINT64_C(1) << 63;
        exponent++;
    }
    if (exponent > LARGEST_EXPONENT) {
        int32_t excess = exponent - LARGEST_EXPONENT;
        return excess > __builtin_clzll(digits) ? largest : scaled_make(digits << excess, LARGEST_EXPONENT);
    }
    if (exponent < SMALLEST_EXPONENT) {
        int32_t lack = SMALLEST_EXPONENT - exponent;
        return lack >= 64 ? scaled_make(0, 0) : scaled_make(digits >> lack, SMALLEST_EXPONENT);
    }
    return scaled_make(digits, exponent);
}

Scaled scaled_multiply(Scaled a, Scaled b)
{
    __uint128_t product = (__uint128_t)a.digits * b.digits;
    uint64_t high = (uint64_t)(product >> 64);
    if (!high)
        return product ? finish((uint64_t)product, a.exponent + b.exponent, false) : scaled_make(0, 0);
    int dropped = 64 - __builtin_clzll(high);
    return finish((uint64_t)(product >> dropped), a.exponent + b.exponent + dropped,
                  (uint64_t)product >> (dropped - 1) & 1);
}

static Scaled normalized(Scaled number)
{
    int shift = __builtin_clzll(number.digits);
    return scaled_make(number.digits << shift, number.exponent - shift);
}

Scaled scaled_divide(Scaled a, Scaled b)
{
    if (!a.digits)
        return a;
    if (!b.digits)
        return largest;
    if ((b.digits & (b.digits - 1)) == 0)
        return finish(a.digits, a.exponent - b.exponent - __builtin_ctzll(b.digits), false);
    a = normalized(a);
    b = normalized(b);
    int shift = a.digits >= b.digits ? 63 : 64;
    __uint128_t dividend = (__uint128_t)a.digits << shift;
    uint64_t quotient = (uint64_t)(dividend / b.digits), rest = (uint64_t)dividend - quotient * b.digits;
    return finish(quotient, a.exponent - b.exponent - shift, rest >= b.digits - rest);
}

bool scaled_less(Scaled a, Scaled b)
{
    if (!a.digits || !b.digits)
        return a.digits < b.digits;
    a = normalized(a);
    b = normalized(b);
    return a.exponent != b.exponent ? a.exponent < b.exponent : a.digits < b.digits;
}

uint64_t scaled_to_integer(Scaled number)
{
    if (number.exponent <= -64 || !number.digits)
        return 0;
    if (number.exponent <= 0)
        return number.digits >> -number.exponent;
    return number.exponent > __builtin_clzll(number.digits) ? UINT64_MAX : number.digits << number.exponent;
}

int32_t scaled_log2(Scaled number)
{
    number = normalized(number);
    return number.exponent + 63 + (int32_t)(number.digits >> 62 & 1);
}

/* Keeps one digit after the point. */
static void trim_zeros(Buffer *out)
{
    while (out->data[out->size - 1] == '0' && out->data[out->size - 2] != '.')
        out->size--;
}

static void print_scientific(Scaled number, Buffer *out)
{
    char text[32];
    long double value = fminl(ldexpl((long double)number.digits, number.exponent), __LDBL_MAX__);
    snprintf(text, sizeof text, "%.*LE", PRINTED_DIGITS - 1, value);
    const char *exponent = strchr(text, 'E');
    buffer_bytes(out, bytes_between(text, exponent));
    trim_zeros(out);
    buffer_printf(out, "E%+ld", strtol(exponent + 1, NULL, 10));
}

/* Drops the last digit, and rounds by it the number that begins at `start`. */
static void round_last_digit(Buffer *out, size_t start)
{
    bool carry = out->data[--out->size] >= '5';
    for (size_t at = out->size; carry && at-- > start;) {
        if (out->data[at] == '.')
            continue;
        carry = out->data[at] == '9';
        out->data[at] = (char)(carry ? '0' : out->data[at] + 1);
    }
    if (carry) {
        buffer_char(out, '0');
        memmove(out->data + start + 1, out->data + start, out->size - start - 1);
        out->data[start] = '1';
    }
}

/* `fraction` counts units of 2^-120. Digits stop early once the rest is within the number's own precision: `error`
 * units of 2^-64, which grows more slowly for the `finer` binary places that the number has beyond those. */
static void print_fraction(__uint128_t fraction, int finer, size_t start, size_t significant, Buffer *out)
{
    uint64_t error = 1;
    size_t places = 0;
    do {
        error *= finer-- > 0 ? 5 : 10;
        fraction *= 10;
        unsigned digit = (unsigned)(fraction >> 120);
        fraction &= ((__uint128_t)1 << 120) - 1;
        buffer_char(out, (char)('0' + digit));
        significant += significant || digit;
        places++;
    } while (error && (uint64_t)(fraction >> 60) << 4 >= error / 2 && (significant <= PRINTED_DIGITS || places < 2));
    if (significant > PRINTED_DIGITS && places > 1)
        round_last_digit(out, start);
    trim_zeros(out);
}

void scaled_print(Scaled number, Buffer *out)
{
    if (!number.digits) {
        BUFFER_LITERAL(out, "0.0");
        return;
    }
    int32_t top = normalized(number).exponent;
    if (top > 0 || top <= -128 || number.exponent <= -120) {
        print_scientific(number, out);
        return;
    }
    size_t start = out->size;
    uint64_t whole = scaled_to_integer(number);
    buffer_decimal(out, whole);
    size_t significant = whole ? out->size - start : 0;
    buffer_char(out, '.');
    __uint128_t fraction = number.exponent < 0 ? (__uint128_t)number.digits << (128 + number.exponent) >> 8 : 0;
    print_fraction(fraction, -64 - number.exponent, start, significant, out);
}
