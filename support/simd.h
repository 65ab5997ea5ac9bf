/* Sixteen bytes at a time, through the compiler's portable vectors. */
#pragma once

#include "support/cursor.h"

typedef unsigned char Bytes16 __attribute__((vector_size(16)));
typedef signed char Matches16 __attribute__((vector_size(16))); /* what comparing gives: all bits set where true */

static inline Bytes16 bytes16_load(const void *at)
{
    Bytes16 bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

/* Bit i is set if byte i matched. */
static inline uint32_t matches16_bits(Matches16 matches)
{
#ifdef __SSE2__
    typedef char Chars16 __attribute__((vector_size(16)));
    return (uint32_t)__builtin_ia32_pmovmskb128((Chars16)matches);
#else
    const uint64_t tops = 0x8080808080808080, gather = 0x0002040810204081;
    return (uint32_t)((load_le64(&matches) & tops) * gather >> 56 |
                      (load_le64((const char *)&matches + 8) & tops) * gather >> 56 << 8);
#endif
}
