#include "ir/text/float_format.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>

enum { DOUBLE_FRACTION = 52, DOUBLE_SPECIAL = 0x7ff };

FloatFormat float_format(IrTypeKind kind)
{
    static const FloatFormat formats[] = {
        [TYPE_HALF] = {10, 5},      [TYPE_BFLOAT] = {7, 8},           [TYPE_FLOAT] = {23, 8},
        [TYPE_DOUBLE] = {52, 11},   [TYPE_X86_FP80] = {63, 15, true}, [TYPE_FP128] = {112, 15},
        [TYPE_PPC_FP128] = {52, 11}};
    return formats[kind];
}

static uint64_t low_bits(uint64_t value, int count)
{
    return value & ((UINT64_C(1) << count) - 1);
}

static uint64_t bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

uint64_t float_widen(IrTypeKind kind, uint64_t bits)
{
    if (kind == TYPE_DOUBLE)
        return bits;
    FloatFormat f = float_format(kind);
    int special = (1 << f.exponent_bits) - 1, exponent = (int)(bits >> f.fraction_bits) & special;
    uint64_t fraction = low_bits(bits, f.fraction_bits), sign = bits >> (f.fraction_bits + f.exponent_bits) << 63;
    if (exponent == special)
        return sign | (uint64_t)DOUBLE_SPECIAL << DOUBLE_FRACTION | fraction << (DOUBLE_FRACTION - f.fraction_bits);
    uint64_t significand = fraction | (uint64_t)(exponent != 0) << f.fraction_bits;
    return sign | bits_of(ldexp((double)significand, MAX(exponent, 1) - special / 2 - f.fraction_bits));
}

bool float_narrow(IrTypeKind kind, uint64_t double_bits, uint64_t *bits)
{
    *bits = double_bits;
    if (kind == TYPE_DOUBLE)
        return true;
    FloatFormat f = float_format(kind);
    int special = (1 << f.exponent_bits) - 1, wide_exponent = (int)(double_bits >> DOUBLE_FRACTION) & DOUBLE_SPECIAL;
    int exponent = wide_exponent == DOUBLE_SPECIAL ? special : wide_exponent - DOUBLE_SPECIAL / 2 + special / 2;
    uint64_t significand = low_bits(double_bits, DOUBLE_FRACTION) | UINT64_C(1) << DOUBLE_FRACTION;
    int shift = DOUBLE_FRACTION - f.fraction_bits + MAX(1 - exponent, 0);
    *bits = double_bits >> 63 << (f.fraction_bits + f.exponent_bits) |
            (uint64_t)MIN(MAX(exponent, 0), special) << f.fraction_bits |
            low_bits(significand >> MIN(shift, 63), f.fraction_bits);
    return float_widen(kind, *bits) == double_bits;
}

uint64_t float_from_decimal(const char *text)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    double value = strtod_l(text, NULL, plain);
    freelocale(plain);
    return bits_of(value);
}
