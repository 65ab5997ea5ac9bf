#include "lto/launcher/llvm_flags.h"

/* LLVM's flags that start so are for the thin link. Left to the back ends, they would be ignored. */
static const char THIN_LINK_STARTS[] = "import- thinlto- wholeprogramdevirt-";

static bool is_for_thin_link(const LauncherOptions *options, const char *flag)
{
    return options_find(options->llvm_groups, options->llvm_group_count, flag) ||
           bytes_starts_with_any(bytes_of(flag + strspn(flag, "-")), THIN_LINK_STARTS);
}

static bool parse_number(const char *text, const char *flag, uint64_t largest, uint32_t *out, Error *err)
{
    uint64_t number;
    if (!text)
        return true;
    if (!bytes_parse_u64(bytes_of(text), 10, &number) || number > largest)
        return error_set(err, "%s%s is not supported", flag, text);
    *out = (uint32_t)number;
    return true;
}

bool llvm_flags_apply(LtoFlags *flags, LauncherOptions *options, Arena *arena, Error *err)
{
    StringArray own = {0}, others = {0}, positional = {0};
    bool is_own = false;
    ARRAY_EACH (flag, &flags->llvm_flags) {
        /* A word without a dash is the value of the one before. */
        is_own = **flag == '-' ? is_for_thin_link(options, *flag) : is_own;
        ARRAY_PUSH(arena, is_own ? &own : &others, *flag);
    }
    flags->llvm_flags = others;
    const char *jobs = flags->jobs && strcmp(flags->jobs, "all") == 0 ? "0" : flags->jobs;
    return options_parse(options->llvm_groups, options->llvm_group_count, (int)own.count, (char **)own.items, arena,
                         &positional, err) &&
           parse_number(flags->level, "--lto-O", 3, &options->link.level, err) &&
           parse_number(flags->code_level, "--lto-CGO", 3, &(uint32_t){0}, err) &&
           parse_number(jobs, "--thinlto-jobs=", UINT16_MAX, &options->link.threads, err);
}
