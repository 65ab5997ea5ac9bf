#include "pgo/sample/readers.h"

#include "pgo/sample/build.h"
#include "pgo/sample/format.h"
#include "support/input.h"

static uint64_t leading_number(Bytes contents)
{
    Cursor cursor = cursor_over(contents);
    return cursor_uleb(&cursor);
}

static bool is_gcc(Bytes contents)
{
    return bytes_starts_with(contents, BYTES("adcg*704\0"));
}

bool sample_is_profile(Bytes contents)
{
    return leading_number(contents) >> 8 == SAMPLE_MAGIC_STEM >> 8 || is_gcc(contents) ||
           sample_text_is_plausible(contents);
}

static bool is_instrumentation_profile(Bytes contents)
{
    Bytes stem = bytes_first(bytes_after(contents, 2), 5);
    return bytes_starts_with(contents, BYTES("\xfflprof")) || bytes_equal(stem, BYTES("forpl")) ||
           bytes_starts_with(contents, BYTES(":ir")) ||
           bytes_starts_with(contents, BYTES("# IR level Instrumentation"));
}

SampleLocation sample_location_mask(const SampleProfile *profile, const SampleReadOptions *options)
{
    enum { BASE_BITS = 8, BITS_PER_PASS = 6 };
    if (!profile->traits.flow_sensitive)
        return UINT64_MAX;
    uint32_t bits = BASE_BITS + BITS_PER_PASS * MIN(options->discriminator_pass, (uint32_t)SAMPLE_LAST_PASS);
    return sample_location(UINT32_MAX, UINT32_MAX >> (32 - bits));
}

bool sample_profile_settle(SampleProfile *profile)
{
    bool exact = true;
    ARRAY_EACH (function, &profile->functions)
        exact &= samples_settle(&profile->arena, *function);
    return exact;
}

bool sample_read(SampleProfile *profile, Bytes contents, const char *path, const SampleReadOptions *options, Error *err)
{
    uint64_t magic = leading_number(contents);
    bool ok;
    if (magic == SAMPLE_MAGIC_EXTENSIBLE)
        ok = sample_read_extensible(profile, contents, options, err);
    else if (magic == SAMPLE_MAGIC_BINARY)
        ok = sample_read_binary(profile, contents, options, err);
    else if (magic == SAMPLE_MAGIC_COMPACT)
        ok = error_set(err, "the compact binary format ended with LLVM 16; convert it with that llvm-profdata");
    else if (is_gcc(contents))
        ok = sample_read_gcc(profile, contents, err);
    else if (is_instrumentation_profile(contents))
        ok = error_set(err, "this is an instrumentation profile, not a sample profile");
    else
        return sample_read_text(profile, contents, path, options, err);
    return ok || error_prefix(err, "%s", path);
}

bool sample_read_file(SampleProfile *profile, const char *path, const SampleReadOptions *options, Error *err)
{
    Input input;
    if (!input_open(&input, path, err))
        return false;
    bool ok = sample_read(profile, input.contents, input_display_name(path), options, err);
    input_close(&input);
    return ok;
}

void sample_remap_index(const SampleProfile *profile, NameRemapper *remapper)
{
    Arena scratch = {0};
    SampleNameList names = sample_profile_names(profile, false, &scratch);
    ARRAY_EACH (name, &names)
        if (!sample_name_is_hashed(*name))
            remapper_add(remapper, (*name)->text);
    arena_free(&scratch);
}
