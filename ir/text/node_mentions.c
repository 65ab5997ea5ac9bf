#include "ir/text/node_mentions.h"

#include "support/simd.h"

static bool number_reaches(const char *digits, uint32_t least)
{
    uint64_t number = 0;
    for (; char_is_digit(*digits) && number < least; digits++)
        number = number * 10 + (uint64_t)(*digits - '0');
    return number >= least;
}

/* Reads into the input's padding. A number is worked out only if it has more digits than `least`, or as many and starts
 * no lower, which few have. */
bool text_may_mention_node_from(Bytes text, uint32_t least)
{
    size_t length = 1;
    uint32_t leading = least;
    for (uint32_t rest = least; rest >= 10; rest /= 10, length++)
        leading = rest;
    const unsigned char first = (unsigned char)('0' + (length > 1 ? leading / 10 : leading));
    const unsigned char second = length > 1 ? (unsigned char)('0' + leading % 10) : 0;
    for (const char *at = text.data, *end = at + text.size; at < end; at += sizeof(Bytes16)) {
        Bytes16 a = bytes16_load(at + 1), b = bytes16_load(at + 2);
        Bytes16 last = bytes16_load(at + length) - '0', beyond = bytes16_load(at + length + 1) - '0';
        Matches16 starts_no_lower = (a > first) | ((a == first) & (b >= second));
        uint32_t found = matches16_bits((bytes16_load(at) == '!') & (last < 10) & (starts_no_lower | (beyond < 10)));
        for (; found; found &= found - 1) {
            const char *digits = at + __builtin_ctz(found) + 1;
            if (digits < end && char_is_digit(*digits) && number_reaches(digits, least))
                return true;
        }
    }
    return false;
}
