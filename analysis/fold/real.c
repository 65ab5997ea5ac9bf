#include "analysis/fold/real.h"

/* An exact product of two fp128 numbers has 226 digits; sums and quotients keep more than that. */
enum { DIGITS = WIDE_MAX_BITS, KEPT_DIGITS = 384, QUIET_BIT = 127 };

typedef struct {
    uint32_t precision, exponent_bits;
    bool stores_leading_bit;
} Format;

static const Format formats[] = {
    [TYPE_HALF] = {11, 5},    [TYPE_BFLOAT] = {8, 8},           [TYPE_FLOAT] = {24, 8},
    [TYPE_DOUBLE] = {53, 11}, [TYPE_X86_FP80] = {64, 15, true}, [TYPE_FP128] = {113, 15},
};

bool real_supports(const IrType *type)
{
    return ir_type_is_float(type) && type->kind != TYPE_PPC_FP128;
}

static Real special(RealClass class_, bool negative)
{
    return (Real){class_, negative, 0, {DIGITS}};
}

static Real finite_real(bool negative, int32_t exponent, Wide digits)
{
    return (Real){wide_length(&digits) ? REAL_FINITE : REAL_ZERO, negative, exponent, digits};
}

static Wide low_bits(const Wide *value, uint32_t count)
{
    Wide low = wide_resize(value, count, false);
    return wide_resize(&low, DIGITS, false);
}

/* The exponent of the last digit of a subnormal number. */
static int32_t least_exponent(const Format *format)
{
    return 3 - (1 << (format->exponent_bits - 1)) - (int32_t)format->precision;
}

Real real_of(const IrValue *constant)
{
    const Format *format = &formats[constant->type->kind];
    uint32_t fraction_bits = format->precision - 1, largest = (1U << format->exponent_bits) - 1;
    Wide bits = wide_of(constant), digits = low_bits(&bits, fraction_bits);
    bool negative = wide_is_negative(&bits);
    uint32_t biased = wide_shift_right(&bits, fraction_bits + format->stores_leading_bit, false).words[0] & largest;
    if (biased == largest) {
        Wide payload = wide_shift_left(&digits, QUIET_BIT + 1 - fraction_bits);
        return (Real){wide_length(&digits) ? REAL_NAN : REAL_INFINITE, negative, 0, payload};
    }
    if (format->stores_leading_bit ? wide_bit(&bits, fraction_bits) : biased != 0)
        wide_set_bit(&digits, fraction_bits);
    return finite_real(negative, least_exponent(format) + (biased ? (int32_t)biased - 1 : 0), digits);
}

/* The digits of `value` once the last one has this exponent. */
static Wide digits_at(const Real *value, int32_t exponent, RealRounding rounding)
{
    if (exponent <= value->exponent)
        return wide_shift_left(&value->digits, (uint32_t)(value->exponent - exponent));
    uint32_t dropped = (uint32_t)(exponent - value->exponent);
    Wide kept = wide_shift_right(&value->digits, dropped, false);
    uint32_t zeros = wide_trailing_zeros(&value->digits);
    bool half = dropped <= DIGITS && wide_bit(&value->digits, dropped - 1), inexact = zeros < dropped;
    bool grows = rounding == ROUND_HALF_EVEN   ? half && (zeros < dropped - 1 || wide_bit(&kept, 0))
                 : rounding == ROUND_HALF_AWAY ? half
                                               : inexact && rounding == (value->negative ? ROUND_DOWN : ROUND_UP);
    Wide carry = wide_make(DIGITS, grows);
    return wide_add(&kept, &carry);
}

/* The exponent just above the first digit. */
static int32_t magnitude(const Real *value)
{
    return value->exponent + (int32_t)wide_length(&value->digits);
}

IrValue *real_constant(IrModule *module, const IrType *type, const Real *value)
{
    const Format *format = &formats[type->kind];
    uint32_t fraction_bits = format->precision - 1, largest = (1U << format->exponent_bits) - 1;
    uint32_t biased = value->class_ == REAL_ZERO ? 0 : largest;
    Wide digits = {DIGITS};
    if (value->class_ == REAL_NAN) {
        digits = wide_shift_right(&value->digits, QUIET_BIT + 1 - fraction_bits, false);
    } else if (value->class_ == REAL_FINITE) {
        int32_t exponent = MAX(magnitude(value) - (int32_t)format->precision, least_exponent(format));
        digits = digits_at(value, exponent, ROUND_HALF_EVEN);
        if (wide_length(&digits) > format->precision) {
            digits = wide_shift_right(&digits, 1, false);
            exponent++;
        }
        biased = wide_bit(&digits, fraction_bits) ? MIN((uint32_t)(exponent - least_exponent(format)) + 1, largest) : 0;
        digits = biased == largest ? wide_make(DIGITS, 0) : low_bits(&digits, fraction_bits);
    }
    if (format->stores_leading_bit && biased)
        wide_set_bit(&digits, fraction_bits);
    Wide top = wide_make(DIGITS, (uint64_t)value->negative << format->exponent_bits | biased);
    top = wide_shift_left(&top, fraction_bits + format->stores_leading_bit);
    digits = wide_logic(OP_OR, &digits, &top);
    return wide_constant(module, type, &digits);
}

Real real_quiet(const Real *value)
{
    Real result = *value;
    if (result.class_ == REAL_NAN)
        wide_set_bit(&result.digits, QUIET_BIT);
    return result;
}

Real real_nan(void)
{
    Real nan = special(REAL_NAN, false);
    return real_quiet(&nan);
}

Real real_from_integer(const Wide *value, bool is_signed)
{
    bool negative = is_signed && wide_is_negative(value);
    Wide digits = negative ? wide_negate(value) : *value;
    return finite_real(negative, 0, wide_resize(&digits, DIGITS, false));
}

bool real_to_integer(const Real *value, uint32_t width, bool is_signed, Wide *result)
{
    if (value->class_ >= REAL_INFINITE || (value->class_ == REAL_FINITE && magnitude(value) > (int32_t)width))
        return false;
    Wide digits = digits_at(value, 0, ROUND_TO_ZERO);
    if (value->negative)
        digits = wide_negate(&digits);
    *result = wide_resize(&digits, width, false);
    Wide back = wide_resize(result, DIGITS, is_signed);
    return wide_compare(&back, &digits, false) == 0;
}

static int compare_magnitudes(const Real *a, const Real *b)
{
    if (a->class_ != REAL_FINITE || b->class_ != REAL_FINITE)
        return (int)a->class_ - (int)b->class_;
    if (magnitude(a) != magnitude(b))
        return magnitude(a) - magnitude(b);
    int32_t exponent = MIN(a->exponent, b->exponent);
    Wide x = digits_at(a, exponent, ROUND_TO_ZERO), y = digits_at(b, exponent, ROUND_TO_ZERO);
    return wide_compare(&x, &y, false);
}

Outcome real_compare(const Real *a, const Real *b)
{
    if (a->class_ == REAL_NAN || b->class_ == REAL_NAN)
        return OUTCOME_UNORDERED;
    if (a->class_ == REAL_ZERO && b->class_ == REAL_ZERO)
        return OUTCOME_EQUAL;
    int order = a->negative != b->negative ? 1 : compare_magnitudes(a, b);
    return order == 0 ? OUTCOME_EQUAL : (order > 0) != a->negative ? OUTCOME_GREATER : OUTCOME_LESS;
}

static Real add(const Real *a, const Real *b)
{
    int order = compare_magnitudes(a, b);
    if (order == 0 && a->negative != b->negative)
        return a->class_ == REAL_INFINITE ? real_nan() : special(REAL_ZERO, false);
    const Real *larger = order >= 0 ? a : b, *smaller = order >= 0 ? b : a;
    if (larger->class_ != REAL_FINITE || smaller->class_ != REAL_FINITE)
        return *larger;
    int32_t exponent = magnitude(larger) - KEPT_DIGITS;
    Wide x = digits_at(larger, exponent, ROUND_TO_ZERO), y = digits_at(smaller, exponent, ROUND_TO_ZERO);
    if (smaller->exponent + (int32_t)wide_trailing_zeros(&smaller->digits) < exponent)
        wide_set_bit(&y, 0); /* stands for the digits that were dropped */
    return finite_real(larger->negative, exponent, a->negative == b->negative ? wide_add(&x, &y) : wide_sub(&x, &y));
}

static Real multiply(const Real *a, const Real *b)
{
    bool negative = a->negative != b->negative;
    if (a->class_ == REAL_INFINITE || b->class_ == REAL_INFINITE)
        return a->class_ == REAL_ZERO || b->class_ == REAL_ZERO ? real_nan() : special(REAL_INFINITE, negative);
    return finite_real(negative, a->exponent + b->exponent, wide_mul(&a->digits, &b->digits));
}

static Real divide(const Real *a, const Real *b)
{
    bool negative = a->negative != b->negative;
    if (a->class_ != REAL_FINITE || b->class_ != REAL_FINITE)
        return a->class_ == b->class_ ? real_nan()
                                      : special(a->class_ > b->class_ ? REAL_INFINITE : REAL_ZERO, negative);
    Wide dividend = wide_shift_left(&a->digits, KEPT_DIGITS), rest;
    Wide quotient = wide_divide(&dividend, &b->digits, &rest);
    if (wide_length(&rest))
        wide_set_bit(&quotient, 0);
    return finite_real(negative, a->exponent - b->exponent - KEPT_DIGITS, quotient);
}

static Real remainder_of(const Real *a, const Real *b)
{
    if (a->class_ == REAL_INFINITE || b->class_ == REAL_ZERO)
        return real_nan();
    if (compare_magnitudes(a, b) < 0)
        return *a;
    int32_t exponent = MIN(a->exponent, b->exponent), pending = a->exponent - exponent;
    Wide divisor = digits_at(b, exponent, ROUND_TO_ZERO), rest = a->digits;
    do {
        int32_t step = MIN(pending, KEPT_DIGITS);
        Wide dividend = wide_shift_left(&rest, (uint32_t)step);
        wide_divide(&dividend, &divisor, &rest);
        pending -= step;
    } while (pending);
    return finite_real(a->negative, exponent, rest);
}

Real real_binary(IrOpcode opcode, const Real *a, const Real *b)
{
    if (a->class_ == REAL_NAN || b->class_ == REAL_NAN)
        return real_quiet(a->class_ == REAL_NAN ? a : b);
    switch (opcode) {
    case OP_FADD:
        return add(a, b);
    case OP_FSUB: {
        Real opposite = *b;
        opposite.negative = !b->negative;
        return add(a, &opposite);
    }
    case OP_FMUL:
        return multiply(a, b);
    case OP_FDIV:
        return divide(a, b);
    default:
        return remainder_of(a, b);
    }
}

Real real_round(const Real *value, RealRounding rounding)
{
    if (value->class_ != REAL_FINITE || value->exponent >= 0)
        return real_quiet(value);
    return finite_real(value->negative, 0, digits_at(value, 0, rounding));
}

RealClassBit real_classify(const IrValue *constant)
{
    Real value = real_of(constant);
    if (value.class_ == REAL_NAN)
        return wide_bit(&value.digits, QUIET_BIT) ? CLASS_QUIET_NAN : CLASS_SIGNALING_NAN;
    bool is_normal = wide_length(&value.digits) == formats[constant->type->kind].precision;
    uint32_t steps_from_zero = value.class_ == REAL_ZERO ? 0 : value.class_ == REAL_INFINITE ? 3 : 1 + is_normal;
    return value.negative ? CLASS_NEGATIVE_ZERO >> steps_from_zero : CLASS_POSITIVE_ZERO << steps_from_zero;
}
