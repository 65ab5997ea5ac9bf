#include "support/release.h"

Release release_traits(uint32_t number)
{
    number = MIN(MAX(number, (uint32_t)OLDEST_RELEASE), (uint32_t)NEWEST_RELEASE);
    return (Release){
        .number = number,
#define TRAIT(name, first, last) .name = number >= (first) && number <= (last),
#define TRAIT_VALUE(name, ...) \
    .name = ((const uint8_t[NEWEST_RELEASE - OLDEST_RELEASE + 1]){__VA_ARGS__})[number - OLDEST_RELEASE],
#include "support/traits/all.def"
    };
}
