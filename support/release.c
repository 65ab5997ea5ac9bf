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

bool version_after(Bytes text, Bytes prefix, uint32_t *number)
{
    size_t at = bytes_find(text, prefix);
    if (at == BYTES_NOT_FOUND)
        return false;
    text = bytes_after(text, at + prefix.size);
    uint64_t value;
    bool found = bytes_parse_u64(bytes_split(&text, '.'), 10, &value) && value <= UINT32_MAX;
    *number = found ? (uint32_t)value : 0;
    return found;
}
