#include "passes/discriminator.h"

/* A probe: 3 marker bits, the index, the factor in percent, the type, and whether the index lent its top
 * 3 bits to the plain discriminator. */
enum {
    MARKER = 7,
    INDEX_SHIFT = 3,
    BASE_SHIFT = 16,
    FACTOR_SHIFT = 19,
    FACTOR_MASK = 0x7f,
    WHOLE_FACTOR = 100,
    HAS_BASE = 1 << 28,
};

bool discriminator_is_probe(uint32_t discriminator)
{
    return (discriminator & MARKER) == MARKER && discriminator > MARKER;
}

uint32_t discriminator_probe_index(uint32_t probe)
{
    return probe >> INDEX_SHIFT & (probe & HAS_BASE ? 0x1fff : 0xffff);
}

float discriminator_probe_factor(uint32_t probe)
{
    return (float)(probe >> FACTOR_SHIFT & FACTOR_MASK) / WHOLE_FACTOR;
}

uint32_t discriminator_with_factor(uint32_t probe, float factor)
{
    uint32_t percent = factor < 1 ? (uint32_t)(WHOLE_FACTOR * factor) : WHOLE_FACTOR;
    return (probe & ~((uint32_t)FACTOR_MASK << FACTOR_SHIFT)) | percent << FACTOR_SHIFT;
}

uint32_t discriminator_without_probe(uint32_t probe)
{
    return probe & HAS_BASE ? probe >> BASE_SHIFT & 7 : 0;
}

uint32_t discriminator_base(uint32_t discriminator, bool flow_sensitive)
{
    if (discriminator_is_probe(discriminator))
        return discriminator & HAS_BASE ? discriminator_without_probe(discriminator)
                                        : discriminator_probe_index(discriminator);
    if (flow_sensitive)
        return discriminator & 0xff;
    /* A set low bit means zero. Else five bits follow, and a flag for seven more. */
    if (discriminator & 1)
        return 0;
    uint32_t bits = discriminator >> 1;
    return (bits & 0x20 ? bits >> 1 & 0xfe0 : 0) | (bits & 0x1f);
}
