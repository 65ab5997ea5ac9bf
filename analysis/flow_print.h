/* Branch probabilities and block frequencies in the words of the module's release. */
#pragma once

#include "analysis/block_freq.h"
#include "support/buffer.h"

/* "0x40000000 / 0x80000000 = 50.00%" */
void probability_print(Probability probability, Buffer *out);

void branch_probs_print(const BranchProbs *probs, Arena *scratch, Buffer *out);

/* `entry_count` may be NULL. */
void block_freqs_print(const Cfg *cfg, const BlockFreqs *freqs, const uint64_t *entry_count, Buffer *out);
