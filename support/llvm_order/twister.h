/* The numbers that LLVM draws from std::mt19937, the 32-bit Mersenne Twister. It advances one word at a time. */
#pragma once

#include "support/simd.h"

enum { TWISTER_WORDS = 624, TWISTER_REACH = 397, TWISTER_BATCH = 64 };

/* Seeding is a slow chain, and many users draw few numbers. So each word is seeded when it is first needed. */
typedef struct {
    uint32_t words[TWISTER_WORDS];
    uint32_t next;
    bool is_seeded; /* all of it */
} Twister;

INLINED uint32_t twister_seed_word(uint32_t previous, uint32_t index)
{
    return 1812433253 * (previous ^ previous >> 30) + index;
}

/* Turns each of a batch of seeds into the far word that its first number needs. Their chains overlap. */
INLINED void twister_reach(uint32_t *seeds)
{
    for (uint32_t index = 1; index <= TWISTER_REACH; index++)
        for (size_t i = 0; i < TWISTER_BATCH; i++)
            seeds[i] = twister_seed_word(seeds[i], index);
}

static inline void twister_start(Twister *twister, uint32_t seed, uint32_t far_word)
{
    twister->words[0] = seed;
    twister->words[TWISTER_REACH] = far_word;
    twister->next = 0;
    twister->is_seeded = false;
}

/* From 0 to 1, as std::uniform_real_distribution<float> gives it. */
static inline float twister_fraction(Twister *twister)
{
    uint32_t *words = twister->words;
    uint32_t at = twister->next, following = at + 1 < TWISTER_WORDS ? at + 1 : 0;
    uint32_t far = at + TWISTER_REACH < TWISTER_WORDS ? at + TWISTER_REACH : at + TWISTER_REACH - TWISTER_WORDS;
    twister->next = following;
    twister->is_seeded |= following == TWISTER_REACH;
    if (!twister->is_seeded) {
        words[following] = twister_seed_word(words[at], following);
        if (far > at && far + 1 < TWISTER_WORDS)
            words[far + 1] = twister_seed_word(words[far], far + 1);
    }
    uint32_t joined = (words[at] & 0x80000000) | (words[following] & 0x7fffffff);
    uint32_t bits = words[at] = words[far] ^ joined >> 1 ^ (joined & 1) * 0x9908b0df;
    bits ^= bits >> 11;
    bits ^= bits << 7 & 0x9d2c5680;
    bits ^= bits << 15 & 0xefc60000;
    return (float)(bits ^ bits >> 18) * 0x1p-32F;
}
