/* On a GPU, LLVM 23 also counts how often all lanes of a wave reach a counter together. Raw profiles hold those counts;
 * indexed ones hold only the verdict, a bit for each counter. */
#pragma once

#include "pgo/instr/record.h"

struct Uniformity {
    uint8_t *bits;    /* set if at least nine in ten visits were uniform; the spare bits of the last byte are set too */
    uint32_t size;    /* in bytes */
    uint64_t *counts; /* one for each counter of the record; NULL unless every run in the sum came with them */
};

/* Borrows `counts`, which belong to the record's counters. */
Uniformity *uniformity_from_counts(const InstrRecord *record, uint64_t *counts, Arena *arena);
Uniformity *uniformity_from_bits(Bytes bits, Arena *arena);

Uniformity *uniformity_copy(const InstrRecord *record, Arena *arena);

/* These follow the same change to the counters. Where only verdicts are known, a counter stays uniform if all agree. */
void uniformity_scale(InstrRecord *record, uint64_t weight);
void uniformity_add(InstrRecord *sum, const InstrRecord *record, uint64_t weight, Arena *arena);
