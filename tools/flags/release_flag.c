#include "tools/flags/release_flag.h"

#include <errno.h>
#include <stdlib.h>

static const Option release_options[] = {
    {"llvm-version", NULL, OPTION_U32, 0, "the LLVM release whose output to match"},
    {0},
};

OptionGroup release_flag(uint32_t *target)
{
    *target = 0;
    return (OptionGroup){"Release", release_options, target};
}

static bool parse_release(Bytes text, const char *source, uint32_t *number, Error *err)
{
    uint64_t value;
    if (!bytes_parse_u64(text, 10, &value) || value > UINT32_MAX || !release_is_supported((uint32_t)value))
        return error_set(err, "%s must be from %d to %d, not '%.*s'", source, OLDEST_RELEASE, NEWEST_RELEASE,
                         BYTES_ARG(text));
    *number = (uint32_t)value;
    return true;
}

bool release_requested(uint32_t *number, Error *err)
{
    if (*number)
        return release_is_supported(*number) ||
               error_set(err, "--llvm-version must be from %d to %d", OLDEST_RELEASE, NEWEST_RELEASE);
    const char *variable = getenv("PGOKIT_LLVM_VERSION");
    if (variable && *variable)
        return parse_release(bytes_of(variable), "PGOKIT_LLVM_VERSION", number, err);
    const char *dash = strrchr(program_invocation_short_name, '-');
    return !dash || !char_is_digit(dash[1]) ||
           parse_release(bytes_first(bytes_of(dash + 1), strcspn(dash + 1, ".")), "the release in the program's name",
                         number, err);
}

bool release_from_flag(uint32_t number, Release *out, Error *err)
{
    bool ok = release_requested(&number, err);
    *out = release_traits(number ? number : DEFAULT_RELEASE);
    return ok;
}
