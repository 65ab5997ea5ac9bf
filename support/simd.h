/* Many bytes at a time, through the compiler's portable vectors. */
#pragma once

#include "support/cursor.h"

/* Defines `static void name parameters`, which calls `body` as compiled for the processor's best vector instructions.
 * That must be INLINED. An ifunc would run before the sanitizers are ready, and the compiler's own test asks the
 * processor again, which is slow in a virtual machine. BW comes with VL, whose test in glibc overflows an int. */
#ifdef __x86_64__
#include <sys/platform/x86.h>
#define DEFINE_VECTORISED(name, parameters, arguments, body)                          \
    __attribute__((target("avx512vl,avx512bw"))) static void name##_avx512 parameters \
    {                                                                                 \
        body arguments;                                                               \
    }                                                                                 \
    __attribute__((target("avx2"))) static void name##_avx2 parameters                \
    {                                                                                 \
        body arguments;                                                               \
    }                                                                                 \
    static void name parameters                                                       \
    {                                                                                 \
        if (CPU_FEATURE_ACTIVE(AVX512BW))                                             \
            name##_avx512 arguments;                                                  \
        else if (CPU_FEATURE_ACTIVE(AVX2))                                            \
            name##_avx2 arguments;                                                    \
        else                                                                          \
            body arguments;                                                           \
    }
#else
#define DEFINE_VECTORISED(name, parameters, arguments, body) \
    static void name parameters                              \
    {                                                        \
        body arguments;                                      \
    }
#endif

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
