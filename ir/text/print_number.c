#include "ir/text/float_format.h"
#include "ir/text/float_literal.h"
#include "ir/text/printer.h"
#include "support/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* Divides in place and returns the remainder. `*count` is the number of words in use. */
static uint64_t divide(uint64_t *words, uint32_t *count, uint64_t divisor)
{
    __uint128_t remainder = 0;
    for (uint32_t i = *count; i-- > 0;) {
        remainder = remainder << 64 | words[i];
        words[i] = (uint64_t)(remainder / divisor);
        remainder %= divisor;
    }
    while (*count && words[*count - 1] == 0)
        --*count;
    return (uint64_t)remainder;
}

static void print_wide_integer(Printer *pr, const IrNumber *number)
{
    uint32_t width = number->value.type->width, count = ir_word_count(width);
    bool negative = number->words[count - 1] >> (width - 1) % 64 & 1;
    uint64_t *magnitude = checked_malloc(count * sizeof(uint64_t));
    for (uint32_t i = 0, carry = 1; i < count; i++) {
        magnitude[i] = negative ? ~number->words[i] + carry : number->words[i];
        carry = carry && magnitude[i] == 0;
    }
    if (width % 64)
        magnitude[count - 1] &= (UINT64_C(1) << width % 64) - 1;
    U64Array groups = {0};
    while (count)
        ARRAY_PUSH(NULL, &groups, divide(magnitude, &count, UINT64_C(1000000000000000000)));
    buffer_printf(&pr->text, "%s%" PRIu64, negative ? "-" : "", ARRAY_POP(&groups));
    while (groups.count)
        buffer_printf(&pr->text, "%018" PRIu64, ARRAY_POP(&groups));
    free(groups.items);
    free(magnitude);
}

void print_integer(Printer *pr, const IrNumber *number)
{
    uint32_t width = number->value.type->width;
    if (ir_type_is_int(number->value.type, 1))
        buffer_text(&pr->text, number->words[0] ? "true" : "false");
    else if (width <= 64)
        buffer_signed_decimal(&pr->text, ir_int_signed(&number->value));
    else
        print_wide_integer(pr, number);
}

/* In decimal if six digits give the same number back. */
static void print_double(Printer *pr, uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    char decimal[32];
    snprintf(decimal, sizeof decimal, "%e", value);
    decimal[decimal[0] == '-' ? 2 : 1] = '.'; /* whatever the locale's mark is */
    if (isfinite(value) && float_from_decimal(decimal) == bits)
        buffer_text(&pr->text, decimal);
    else
        buffer_printf(&pr->text, "0x%" PRIX64, bits);
}

void print_float(Printer *pr, const IrNumber *number)
{
    const uint64_t *words = number->words;
    IrTypeKind kind = number->value.type->kind;
    if (pr->module && pr->module->dialect.floats_spelled_in_own_type)
        float_literal_print(number->value.type, (FloatBits)(kind > TYPE_DOUBLE ? words[1] : 0) << 64 | words[0],
                            &pr->text);
    else if (kind == TYPE_FLOAT || kind == TYPE_DOUBLE)
        print_double(pr, float_widen(kind, words[0]));
    else if (kind == TYPE_HALF || kind == TYPE_BFLOAT)
        buffer_printf(&pr->text, "0x%c%04" PRIX64, kind == TYPE_HALF ? 'H' : 'R', words[0]);
    else if (kind == TYPE_X86_FP80)
        buffer_printf(&pr->text, "0xK%04" PRIX64 "%016" PRIX64, words[1], words[0]);
    else
        buffer_printf(&pr->text, "0x%c%016" PRIX64 "%016" PRIX64, kind == TYPE_FP128 ? 'L' : 'M', words[0], words[1]);
}
