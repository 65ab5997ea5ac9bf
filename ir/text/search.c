#include "ir/text/search.h"

#include "support/simd.h"

/* Each step looks at this many bytes, which give the bits of a mask. */
enum { STEP = 32 };

/* For the loops that are the first to read a part of the text: the processor's own prefetching stops at each page. */
static inline void read_ahead(const char *at)
{
    enum { DISTANCE = 2048 };
    __builtin_prefetch((const void *)((uintptr_t)at + DISTANCE));
}

static bool number_reaches(const char *digits, uint32_t least)
{
    uint64_t number = 0;
    for (; char_is_digit(*digits) && number < least; digits++)
        number = number * 10 + (uint64_t)(*digits - '0');
    return number >= least;
}

/* Of a number in decimal: how many digits it has, and its first two. With only one, `second` is 0. */
typedef struct {
    size_t length;
    unsigned char first, second;
} LeadingDigits;

static LeadingDigits leading_digits(uint32_t number)
{
    if (number < 10)
        return (LeadingDigits){1, (unsigned char)('0' + number)};
    size_t length = 2;
    for (; number >= 100; number /= 10)
        length++;
    return (LeadingDigits){length, (unsigned char)('0' + number / 10), (unsigned char)('0' + number % 10)};
}

#define NAMED(name) name##_portable
#define TARGET
#define WIDTH 16
#define MASK_OF(matches) matches16_bits(matches)
#include "ir/text/search.def"

#ifdef __x86_64__
#include <sys/platform/x86.h>

typedef char Chars32 __attribute__((vector_size(32)));

#define NAMED(name) name##_avx2
#define TARGET __attribute__((target("avx2")))
#define WIDTH 32
#define MASK_OF(matches) (uint32_t)__builtin_ia32_pmovmskb256((Chars32)(matches))
#include "ir/text/search.def"
#endif

const TextSearches *text_searches(void)
{
#ifdef __x86_64__
    if (CPU_FEATURE_ACTIVE(AVX2))
        return &searches_avx2;
#endif
    return &searches_portable;
}
