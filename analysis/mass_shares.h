/* Splitting a mass among targets by weight, with LLVM's rounding and order. For block_freq.c. */
#pragma once

#include "support/array.h"

typedef struct {
    uint32_t target;
    uint64_t amount;
} Share;

typedef ARRAY(Share) Shares;

/* The amounts are weights, none of them zero. Merges equal targets, puts them in the order in which they are served,
 * and turns the amounts into parts of `mass` that add up to it. */
void shares_divide(Shares *shares, uint64_t mass, Arena *scratch);

/* The order in which LLVM's hash set of the numbers below `count` lists them. */
uint32_t *shares_hash_order(uint32_t count, Arena *arena);
