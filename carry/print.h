/* The hashes that shapes hold. They are part of the stored format: changing one, or what goes into one, needs a new
 * SHAPES_VERSION. */
#pragma once

#include "support/bytes.h"

#include <zlib.h>

typedef uint32_t Print;

static inline Print print_mix(Print print, uint32_t value)
{
    print = (print ^ value) * 0x9e3779b1U + 0x7f4a7c15U;
    return print ^ print >> 15;
}

static inline Print print_of_text(Bytes text)
{
    return (Print)crc32_z(0, (const Bytef *)text.data, text.size);
}

static inline uint8_t print_to_byte(Print print)
{
    return (uint8_t)(print_mix(print, 0) >> 24);
}
