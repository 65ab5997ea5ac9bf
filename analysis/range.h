/* Sets of consecutive integers of up to 128 bits. They may wrap around. */
#pragma once

#include "analysis/predicate.h"
#include "ir/module.h"

typedef __uint128_t Bits;

enum { BITS_MAX_WIDTH = 128 };

static inline Bits bits_mask(uint32_t width)
{
    return width >= BITS_MAX_WIDTH ? ~(Bits)0 : ((Bits)1 << width) - 1;
}

static inline Bits bits_sign(uint32_t width)
{
    return bits_mask(width) ^ bits_mask(width) >> 1;
}

static inline __int128_t bits_signed(Bits value, uint32_t width)
{
    return (__int128_t)(value & bits_sign(width) ? value | ~bits_mask(width) : value);
}

/* The bits of a VALUE_INT that is no wider than BITS_MAX_WIDTH. */
Bits bits_of(const IrValue *constant);

typedef struct {
    Bits low, high; /* from `low` up to but not including `high`; if they are equal, everything or nothing */
    uint32_t width;
    bool is_empty;
} Range;

/* Everything, if the two are equal. Both are cut to the width. */
static inline Range range_between(Bits low, Bits high, uint32_t width)
{
    Range range = {low & bits_mask(width), high & bits_mask(width), width, false};
    return range;
}

static inline Range range_full(uint32_t width)
{
    return range_between(0, 0, width);
}

static inline bool range_is_full(Range range)
{
    return range.low == range.high && !range.is_empty;
}

static inline bool range_has(Range range, Bits value)
{
    Bits mask = bits_mask(range.width);
    return !range.is_empty && ((value - range.low) & mask) <= ((range.high - range.low - 1) & mask);
}

/* The values that stand in this relation to some member of `other`. */
Range range_allowed(IrPredicate predicate, Range other);

static inline Range range_satisfying(IrPredicate predicate, Bits constant, uint32_t width)
{
    return range_allowed(predicate, range_between(constant, constant + 1, width));
}

Range range_inverse(Range range);
/* Each gives the smallest range that holds the exact result. */
Range range_intersect(Range a, Range b);
Range range_union(Range a, Range b);
bool range_contains(Range outer, Range inner);

/* Of a range that is not empty. */
Bits range_least(Range range, bool is_signed);
Bits range_greatest(Range range, bool is_signed);

/* Whether the predicate holds for every pair of members. */
bool range_always(IrPredicate predicate, Range left, Range right);

/* Of a `range` attribute or of `!range`. Everything, if that is NULL or cannot be read. */
Range range_of_attr(const Attr *attr, uint32_t width);
Range range_of_node(const MdNode *node, uint32_t width);
Attr range_as_attr(IrModule *module, Range range);
