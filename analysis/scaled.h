/* Unsigned floating point with 64 digits that rounds half up, as LLVM's block frequencies do. */
#pragma once

#include "support/buffer.h"

typedef struct Scaled {
    uint64_t digits;
    int32_t exponent; /* of two */
} Scaled;

static inline Scaled scaled_make(uint64_t digits, int32_t exponent)
{
    Scaled number = {digits, exponent};
    return number;
}

/* Both saturate. */
Scaled scaled_multiply(Scaled a, Scaled b);
Scaled scaled_divide(Scaled a, Scaled b);

bool scaled_less(Scaled a, Scaled b);

/* Truncates and saturates. */
uint64_t scaled_to_integer(Scaled number);

/* Rounded by the second digit. `number` is not zero. */
int32_t scaled_log2(Scaled number);

/* In decimal, to five significant digits but with the whole integer part. */
void scaled_print(Scaled number, Buffer *out);
