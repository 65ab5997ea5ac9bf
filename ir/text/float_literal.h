/* Floating-point literals that are spelled in their own type, as they are from LLVM 23 on:
 *   1.0e-1, -0x1.8p3                       rounded to the nearest, ties to even
 *   +inf, -qnan, +nan(0x12), +snan(0x1)    the payload is what lies below the quiet bit
 *   f0x3F800000                            all the bits */
#pragma once

#include "ir/type.h"
#include "support/arena.h"
#include "support/buffer.h"

typedef __uint128_t FloatBits;

/* `type` is a floating-point type. Returns NULL, or what is wrong with the literal. */
const char *float_literal_parse(const IrType *type, Bytes text, Arena *scratch, FloatBits *bits);

void float_literal_print(const IrType *type, FloatBits bits, Buffer *out);
