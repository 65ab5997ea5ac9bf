#include "analysis/range.h"

#include "ir/constant.h"

Bits bits_of(const IrValue *constant)
{
    const uint64_t *words = ((const IrNumber *)constant)->words;
    return constant->type->width > 64 ? (Bits)words[1] << 64 | words[0] : words[0];
}

static Range empty_range(uint32_t width)
{
    return (Range){.width = width, .is_empty = true};
}

Range range_inverse(Range range)
{
    return (Range){range.high, range.low, range.width, range_is_full(range)};
}

Bits range_least(Range range, bool is_signed)
{
    Bits least = is_signed ? bits_sign(range.width) : 0;
    return range_has(range, least) ? least : range.low;
}

Bits range_greatest(Range range, bool is_signed)
{
    Bits mask = bits_mask(range.width), greatest = is_signed ? mask >> 1 : mask;
    return range_has(range, greatest) ? greatest : (range.high - 1) & mask;
}

Range range_allowed(IrPredicate predicate, Range other)
{
    uint32_t width = other.width;
    if (other.is_empty || predicate == ICMP_EQ)
        return other;
    if (predicate == ICMP_NE)
        return ((other.low + 1) & bits_mask(width)) == other.high ? range_inverse(other) : range_full(width);
    bool is_signed = predicate_is_signed(predicate), strict = !predicate_accepts(predicate, 0);
    Bits least = is_signed ? bits_sign(width) : 0;
    Range range = predicate_accepts(predicate, -1)
                      ? range_between(least, range_greatest(other, is_signed) + !strict, width)
                      : range_between(range_least(other, is_signed) + strict, least, width);
    range.is_empty = strict && range.low == range.high;
    return range;
}

/* One less than its size, for a range that is not empty. */
static Bits extent(Range range)
{
    return (range.high - range.low - 1) & bits_mask(range.width);
}

/* The exact intersection: up to two ranges. */
static uint32_t overlap(Range a, Range b, Range parts[2])
{
    if (a.is_empty || b.is_empty)
        return 0;
    if (range_is_full(a) || range_is_full(b) || a.low == b.low) {
        parts[0] = extent(a) < extent(b) ? a : b;
        return 1;
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < 2; i++) {
        Range first = i ? b : a, second = i ? a : b;
        if (!range_has(first, second.low))
            continue;
        Range rest = range_between(second.low, first.high, a.width);
        parts[count++] = extent(rest) < extent(second) ? rest : second;
    }
    return count;
}

Range range_intersect(Range a, Range b)
{
    Range parts[2];
    uint32_t count = overlap(a, b, parts);
    return count == 0 ? empty_range(a.width) : count == 1 ? parts[0] : extent(a) < extent(b) ? a : b;
}

Range range_union(Range a, Range b)
{
    Range gaps[2];
    uint32_t count = overlap(range_inverse(a), range_inverse(b), gaps);
    return count == 0 ? range_full(a.width) : range_inverse(gaps[count == 2 && extent(gaps[1]) > extent(gaps[0])]);
}

bool range_contains(Range outer, Range inner)
{
    Range parts[2];
    return overlap(range_inverse(outer), inner, parts) == 0;
}

bool range_always(IrPredicate predicate, Range left, Range right)
{
    return range_contains(range_inverse(range_allowed(predicate_inverse(predicate), right)), left);
}

Range range_of_attr(const Attr *attr, uint32_t width)
{
    if (!attr)
        return range_full(width);
    Range range =
        range_between(bits_of(ir_const_part(attr->bounds, 0)), bits_of(ir_const_part(attr->bounds, 1)), width);
    range.is_empty = !range.low && !range.high;
    return range;
}

Range range_of_node(const MdNode *node, uint32_t width)
{
    Range range = md_count(node) < 2 ? range_full(width) : empty_range(width);
    for (uint32_t i = 0; i + 1 < md_count(node); i += 2) {
        MdField low = md_at(node, i), high = md_at(node, i + 1);
        if (!md_is_int_constant(low) || !md_is_int_constant(high))
            return range_full(width);
        range = range_union(range, range_between(bits_of(low.value), bits_of(high.value), width));
    }
    return range;
}

Attr range_as_attr(IrModule *module, Range range)
{
    Bits ends[] = {range.is_empty ? 0 : range.low, range.is_empty ? 0 : range.high};
    IrValue *bounds[2];
    for (size_t i = 0; i < COUNT_OF(bounds); i++)
        bounds[i] = ir_const_number(module, ir_type_int(module, range.width),
                                    (uint64_t[]){(uint64_t)ends[i], (uint64_t)(ends[i] >> 64)}, 2);
    return (Attr){.kind = ATTR_RANGE, .bounds = attr_bounds(module, bounds, COUNT_OF(bounds))};
}
