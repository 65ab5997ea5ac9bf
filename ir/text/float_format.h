/* Before LLVM 23, text spells half, bfloat and float constants as the double of the same value. */
#pragma once

#include "ir/type.h"

typedef struct {
    int fraction_bits, exponent_bits;
    bool stores_leading_bit;
} FloatFormat;

/* For ppc_fp128, that of the first of its two doubles. */
FloatFormat float_format(IrTypeKind kind);

/* Both take and give bit patterns, and keep a NaN's payload. `kind` is one of those three, or TYPE_DOUBLE. */
uint64_t float_widen(IrTypeKind kind, uint64_t bits);
/* False if the type cannot hold the value exactly. */
bool float_narrow(IrTypeKind kind, uint64_t double_bits, uint64_t *bits);

/* The bits of the double that `text` starts with, whatever the locale. */
uint64_t float_from_decimal(const char *text);
