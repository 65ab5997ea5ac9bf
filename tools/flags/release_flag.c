#include "tools/flags/release_flag.h"

static const Option release_options[] = {
    {"llvm-version", NULL, OPTION_U32, 0, "the LLVM release whose output to match"},
    {0},
};

OptionGroup release_flag(uint32_t *target)
{
    *target = NEWEST_RELEASE;
    return (OptionGroup){"Release", release_options, target};
}

bool release_from_flag(uint32_t number, Release *out, Error *err)
{
    *out = release_traits(number);
    return release_is_supported(number) ||
           error_set(err, "--llvm-version must be from %d to %d", OLDEST_RELEASE, NEWEST_RELEASE);
}
