#include "tools/profdata/binary_flags.h"

#include "pgo/memory/section.h"

#define AT(field) offsetof(BinaryArgs, field)

static const Option binary_options[] = {
    {"debug-info", NULL, OPTION_LIST, AT(sources.files),
     "the program, or its debug file, for -profile-correlate=debug-info",
     .given = OPTION_GIVEN(BinaryArgs, has_debug_info)},
    {"binary-file", NULL, OPTION_LIST, AT(sources.files), "the unstripped program, for -profile-correlate=binary"},
    {"profiled-binary", NULL, OPTION_LIST, AT(sources.files), "the program, or its debug file, for -fmemory-profile"},
    {"debug-file-directory", NULL, OPTION_LIST, AT(sources.debug_directories),
     "a folder that has these files as .build-id/XX/REST.debug"},
    {"correlate", NULL, OPTION_CHOICE, AT(correlation), "not needed: each raw profile says which kind it is",
     "debug-info|binary"},
    {"max-debug-info-correlation-warnings", NULL, OPTION_U32, AT(max_warnings),
     "not needed: a program gets at most one warning"},
    {"debuginfod", NULL, OPTION_REFUSED, 0, "nothing is fetched from the network; use --debug-file-directory"},
    {0},
};

OptionGroup binary_flags(BinaryArgs *args)
{
    return (OptionGroup){"Programs behind raw profiles", binary_options, args};
}

static const Option memory_format_options[] = {
    {"memprof-version", NULL, OPTION_CHOICE, offsetof(MemoryFormatArgs, version),
     "the version of the memory profile; by default 3, or 4 if 3 would drop data", "0|1|2|3|4",
     .given = OPTION_GIVEN(MemoryFormatArgs, has_version)},
    {"memprof-full-schema", NULL, OPTION_FLAG, offsetof(MemoryFormatArgs, full_schema),
     "keep all statistics, not only the four that the compiler reads"},
    {"memprof-random-hotness", "memprof-random-hotness-seed", OPTION_REFUSED, 0, "it makes up data to test LLVM with"},
    {0},
};

OptionGroup memory_format_flags(MemoryFormatArgs *args)
{
    return (OptionGroup){"Memory profiles", memory_format_options, args};
}

void memory_format_apply(const MemoryFormatArgs *args, MergeOptions *merging, WriteOptions *writing)
{
    writing->has_memory_version = args->has_version;
    writing->memory_version = args->version;
    /* In LLVM, the first versions always have all statistics. */
    merging->keep_all_memory_stats =
        args->full_schema || (args->has_version && args->version < MEMORY_SINCE_STACK_TABLE);
}
