/* A probability as LLVM stores it: a numerator over 2^31. */
#pragma once

#include <stdint.h>

typedef uint32_t Probability;

#define PROBABILITY_ONE (UINT32_C(1) << 31)

/* Rounds to nearest. `part` is at most `whole`, which is not zero. */
static inline Probability probability_of(uint64_t part, uint64_t whole)
{
    if (whole > UINT32_MAX) {
        int excess = 32 - __builtin_clzll(whole);
        part >>= excess;
        whole >>= excess;
    }
    return (Probability)((part * PROBABILITY_ONE + whole / 2) / whole);
}

/* Rounds down. */
static inline uint64_t probability_scale(Probability probability, uint64_t value)
{
    return (uint64_t)((__uint128_t)value * probability >> 31);
}

static inline Probability probability_add(Probability a, Probability b)
{
    return (uint64_t)a + b > PROBABILITY_ONE ? PROBABILITY_ONE : a + b;
}
