#include "analysis/fold/wide.h"

static uint32_t word_count(const Wide *value)
{
    return ir_word_count(value->width);
}

static Wide trimmed(Wide value)
{
    if (value.width % 64)
        value.words[value.width / 64] &= (UINT64_C(1) << value.width % 64) - 1;
    return value;
}

Wide wide_make(uint32_t width, uint64_t value)
{
    return trimmed((Wide){width, {value}});
}

Wide wide_of(const IrValue *number)
{
    Wide value = {ir_type_scalar_bits(number->type)};
    memcpy(value.words, ((const IrNumber *)number)->words, word_count(&value) * sizeof(uint64_t));
    return value;
}

IrValue *wide_constant(IrModule *module, const IrType *type, const Wide *value)
{
    return ir_const_number(module, type, value->words, word_count(value));
}

uint32_t wide_length(const Wide *value)
{
    for (uint32_t i = word_count(value); i--;)
        if (value->words[i])
            return i * 64 + 64 - (uint32_t)__builtin_clzll(value->words[i]);
    return 0;
}

uint32_t wide_trailing_zeros(const Wide *value)
{
    for (uint32_t i = 0; i < word_count(value); i++)
        if (value->words[i])
            return i * 64 + (uint32_t)__builtin_ctzll(value->words[i]);
    return value->width;
}

uint32_t wide_population(const Wide *value)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < word_count(value); i++)
        count += (uint32_t)__builtin_popcountll(value->words[i]);
    return count;
}

int wide_compare(const Wide *a, const Wide *b, bool is_signed)
{
    if (is_signed && wide_is_negative(a) != wide_is_negative(b))
        return wide_is_negative(a) ? -1 : 1;
    for (uint32_t i = word_count(a); i--;)
        if (a->words[i] != b->words[i])
            return a->words[i] < b->words[i] ? -1 : 1;
    return 0;
}

Wide wide_resize(const Wide *value, uint32_t width, bool is_signed)
{
    bool fills = is_signed && wide_is_negative(value);
    Wide source = fills ? wide_not(value) : *value, result = {width};
    memcpy(result.words, source.words, word_count(&result) * sizeof(uint64_t));
    return fills ? wide_not(&result) : trimmed(result);
}

Wide wide_not(const Wide *value)
{
    Wide result = {value->width};
    for (uint32_t i = 0; i < word_count(value); i++)
        result.words[i] = ~value->words[i];
    return trimmed(result);
}

Wide wide_logic(IrOpcode opcode, const Wide *a, const Wide *b)
{
    Wide result = {a->width};
    for (uint32_t i = 0; i < word_count(a); i++) {
        uint64_t x = a->words[i], y = b->words[i];
        result.words[i] = opcode == OP_AND ? x & y : opcode == OP_OR ? x | y : x ^ y;
    }
    return result;
}

static Wide add_with_carry(const Wide *a, const Wide *b, uint64_t flip, __uint128_t carry)
{
    Wide result = {a->width};
    for (uint32_t i = 0; i < word_count(a); i++, carry >>= 64) {
        carry += (__uint128_t)a->words[i] + (b->words[i] ^ flip);
        result.words[i] = (uint64_t)carry;
    }
    return trimmed(result);
}

Wide wide_add(const Wide *a, const Wide *b)
{
    return add_with_carry(a, b, 0, 0);
}

Wide wide_sub(const Wide *a, const Wide *b)
{
    return add_with_carry(a, b, UINT64_MAX, 1);
}

Wide wide_negate(const Wide *value)
{
    Wide zero = {value->width};
    return wide_sub(&zero, value);
}

Wide wide_mul(const Wide *a, const Wide *b)
{
    Wide result = {a->width};
    for (uint32_t i = 0; i < word_count(a); i++) {
        __uint128_t carry = 0;
        for (uint32_t j = 0; i + j < word_count(a); j++, carry >>= 64) {
            carry += (__uint128_t)a->words[i] * b->words[j] + result.words[i + j];
            result.words[i + j] = (uint64_t)carry;
        }
    }
    return trimmed(result);
}

Wide wide_divide(const Wide *a, const Wide *b, Wide *remainder)
{
    if (a->width <= 64) {
        uint64_t dividend = a->words[0], divisor = b->words[0];
        *remainder = wide_make(a->width, dividend % divisor);
        return wide_make(a->width, dividend / divisor);
    }
    Wide quotient = {a->width}, rest = *a;
    for (int shift = (int)wide_length(a) - (int)wide_length(b); shift >= 0; shift--) {
        Wide step = wide_shift_left(b, (uint32_t)shift);
        if (wide_compare(&rest, &step, false) >= 0) {
            rest = wide_sub(&rest, &step);
            wide_set_bit(&quotient, (uint32_t)shift);
        }
    }
    *remainder = rest;
    return quotient;
}

Wide wide_shift_left(const Wide *value, uint32_t count)
{
    Wide result = {value->width};
    uint32_t skip = count / 64, bits = count % 64;
    for (uint32_t i = skip; i < word_count(value); i++) {
        result.words[i] = value->words[i - skip] << bits;
        if (bits && i > skip)
            result.words[i] |= value->words[i - skip - 1] >> (64 - bits);
    }
    return trimmed(result);
}

Wide wide_shift_right(const Wide *value, uint32_t count, bool is_signed)
{
    bool fills = is_signed && wide_is_negative(value);
    Wide source = fills ? wide_not(value) : *value, result = {value->width};
    uint32_t skip = count / 64, bits = count % 64;
    for (uint32_t i = skip; i < word_count(value); i++) {
        result.words[i - skip] = source.words[i] >> bits;
        if (bits && i + 1 < word_count(value))
            result.words[i - skip] |= source.words[i + 1] << (64 - bits);
    }
    return fills ? wide_not(&result) : result;
}
