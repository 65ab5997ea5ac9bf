/* Text spells half, bfloat and float constants as the double of the same value. */
#pragma once

#include "ir/type.h"

/* Both take and give bit patterns, and keep a NaN's payload. `kind` is one of those three, or TYPE_DOUBLE. */
uint64_t float_widen(IrTypeKind kind, uint64_t bits);
/* False if the type cannot hold the value exactly. */
bool float_narrow(IrTypeKind kind, uint64_t double_bits, uint64_t *bits);

/* The bits of the double that `text` starts with, whatever the locale. */
uint64_t float_from_decimal(const char *text);
