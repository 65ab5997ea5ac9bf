#include "pgo/instr/uniformity.h"

#include "support/saturate.h"

static void judge_counts(Uniformity *uniformity, const InstrRecord *record)
{
    memset(uniformity->bits, 0xff, uniformity->size);
    for (uint32_t i = 0; i < record->counter_count; i++)
        if (uniformity->counts[i] < record->counters[i] - record->counters[i] / 10)
            uniformity->bits[i / 8] &= (uint8_t)~(1U << i % 8);
}

Uniformity *uniformity_from_counts(const InstrRecord *record, uint64_t *counts, Arena *arena)
{
    Uniformity *uniformity = ARENA_NEW(arena, Uniformity);
    uniformity->size = (uint32_t)(((uint64_t)record->counter_count + 7) / 8);
    uniformity->bits = arena_alloc(arena, uniformity->size);
    uniformity->counts = counts;
    judge_counts(uniformity, record);
    return uniformity;
}

Uniformity *uniformity_from_bits(Bytes bits, Arena *arena)
{
    Uniformity *uniformity = ARENA_NEW(arena, Uniformity);
    *uniformity = (Uniformity){arena_copy(arena, bits.data, bits.size), (uint32_t)bits.size};
    return uniformity;
}

Uniformity *uniformity_copy(const InstrRecord *record, Arena *arena)
{
    const Uniformity *old = record->uniformity;
    Uniformity *copy = uniformity_from_bits(bytes_make(old->bits, old->size), arena);
    copy->counts = old->counts ? ARENA_COPY(arena, uint64_t, old->counts, record->counter_count) : NULL;
    return copy;
}

void uniformity_scale(InstrRecord *record, uint64_t weight)
{
    uint64_t *counts = record->uniformity->counts;
    for (uint32_t i = 0; counts && i < record->counter_count; i++)
        counts[i] = saturating_mul(counts[i], weight);
}

void uniformity_add(InstrRecord *sum, const InstrRecord *record, uint64_t weight, Arena *arena)
{
    const Uniformity *added = record->uniformity;
    if (!sum->uniformity)
        sum->uniformity = uniformity_from_bits(bytes_make(added->bits, added->size), arena);
    Uniformity *total = sum->uniformity;
    if (added && added->counts && total->counts) {
        for (uint32_t i = 0; i < sum->counter_count; i++)
            total->counts[i] = saturating_add(total->counts[i], saturating_mul(added->counts[i], weight));
        judge_counts(total, sum);
        return;
    }
    total->counts = NULL;
    for (uint32_t i = 0; added && i < MIN(total->size, added->size); i++)
        total->bits[i] &= added->bits[i];
}
