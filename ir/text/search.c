#include "ir/text/search.h"

#include "support/simd.h"

/* Each step looks at this many bytes, which give the bits of a mask. */
enum { STEP = 32 };

/* For the loops that are the first to read a part of the text: the processor's own prefetching stops at each page. */
static inline void read_ahead(const char *at)
{
    enum { DISTANCE = 2048 };
    prefetch((const void *)((uintptr_t)at + DISTANCE));
}

/* A vector full of each ASCII character. */
#define REPEATED(c) {[0 ... STEP - 1] = (c)}
#define REPEATED_4(c) REPEATED(c), REPEATED((c) + 1), REPEATED((c) + 2), REPEATED((c) + 3)
#define REPEATED_32(c)                                                                                   \
    REPEATED_4(c), REPEATED_4((c) + 4), REPEATED_4((c) + 8), REPEATED_4((c) + 12), REPEATED_4((c) + 16), \
        REPEATED_4((c) + 20), REPEATED_4((c) + 24), REPEATED_4((c) + 28)
typedef char Repeated[STEP];
static _Alignas(STEP) const Repeated repeated[128] = {REPEATED_32(0), REPEATED_32(32), REPEATED_32(64),
                                                      REPEATED_32(96)};

/* Hidden from the compiler, which would build each vector anew at every call. That costs more than a short search. */
static inline const Repeated *repeated_characters(void)
{
    const Repeated *table = repeated;
    __asm__("" : "+r"(table));
    return table;
}

static bool number_reaches(const char *digits, uint32_t least)
{
    uint64_t number = 0;
    for (; char_is_digit(*digits) && number < least; digits++)
        number = number * 10 + (uint64_t)(*digits - '0');
    return number >= least;
}

/* Of a number in decimal: how many digits it has, and its first two. One below 10 counts as 0, which all numbers reach.
 */
typedef struct {
    size_t length;
    unsigned char first, second;
} LeadingDigits;

static LeadingDigits leading_digits(uint32_t number)
{
    if (number < 10)
        return (LeadingDigits){1, '0' - 1, '0'};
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
