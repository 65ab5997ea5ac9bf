/* The numbers that LLVM draws from std::mt19937, the 32-bit Mersenne Twister. It advances one word at a time. */
#pragma once

#include "support/bytes.h"

enum { TWISTER_WORDS = 624, TWISTER_REACH = 397 };

typedef struct {
    uint32_t words[TWISTER_WORDS];
    uint32_t next;
    uint32_t seeded; /* the last word that is; seeding is slow, and many users draw few numbers */
} Twister;

static inline void twister_start(Twister *twister, uint32_t seed)
{
    twister->words[0] = seed;
    twister->next = twister->seeded = 0;
}

/* From 0 to 1, as std::uniform_real_distribution<float> gives it. */
static inline float twister_fraction(Twister *twister)
{
    uint32_t *words = twister->words;
    uint32_t needed = MIN(twister->next + TWISTER_REACH, TWISTER_WORDS - 1);
    for (uint32_t i = twister->seeded + 1, word = words[i - 1]; i <= needed; i++)
        words[i] = word = 1812433253 * (word ^ word >> 30) + i;
    twister->seeded = MAX(twister->seeded, needed);
    uint32_t at = twister->next, following = twister->next = (at + 1) % TWISTER_WORDS;
    uint32_t joined = (words[at] & 0x80000000) | (words[following] & 0x7fffffff);
    uint32_t bits = words[at] = words[(at + TWISTER_REACH) % TWISTER_WORDS] ^ joined >> 1 ^ (joined & 1) * 0x9908b0df;
    bits ^= bits >> 11;
    bits ^= bits << 7 & 0x9d2c5680;
    bits ^= bits << 15 & 0xefc60000;
    return (float)(bits ^ bits >> 18) * 0x1p-32F;
}
