#include "pgo/instr/audience.h"

#include "pgo/instr/indexed.h"
#include "pgo/memory/sum.h"

static uint32_t indexed_version_needed(const InstrProfile *profile, bool as_text)
{
    uint32_t version = profile->variant & VARIANT_TEMPORAL ? INDEXED_SINCE_TRACES : 0;
    ARRAY_EACH (record, &profile->records) {
        if (record->uniformity && !as_text)
            return INDEXED_SINCE_UNIFORMITY;
        if (record->site_count[VALUE_VTABLE])
            version = INDEXED_SINCE_VTABLES;
        else if (record->bitmap_size)
            version = MAX(version, (uint32_t)INDEXED_SINCE_BITMAPS);
    }
    return version;
}

static bool holds_variant(const Release *release, uint64_t variant, bool as_text)
{
    return (!(variant & VARIANT_LOOP_ENTRIES) || release->loop_entry_profiles) &&
           (!(variant & VARIANT_BYTE_COVERAGE) || !as_text || release->text_byte_coverage);
}

static bool holds_memory(const Release *release, const MemorySum *memory, bool as_text)
{
    return !memory || as_text || (memory_sum_has_extras(memory) ? release->memory_summary : release->memory_profiles);
}

uint32_t instr_profile_own_release(const InstrProfile *profile, bool as_text)
{
    const ProfileOrigin *origin = &profile->origin;
    /* Later releases read the default one's format to the same effect, and more tools know it. */
    Release release =
        release_traits(origin->release ? MIN(origin->release, (uint32_t)DEFAULT_RELEASE) : DEFAULT_RELEASE);
    bool needs_mask = origin->masked_hashes && !origin->full_hashes &&
                      release.raw_version == release_traits(DEFAULT_RELEASE).raw_version;
    uint32_t version = indexed_version_needed(profile, as_text);
    while (release.indexed_version < version || !holds_variant(&release, profile->variant, as_text) ||
           !holds_memory(&release, profile->memory_sum, as_text) || (needs_mask && !release.front_end_hash_masked))
        release = release_traits(release.number + 1);
    return release.number;
}

static bool check_placement(const ProfileOrigin *origin, const Release *release, Error *err)
{
    CounterPlacement foreign = !release_counter_placement(release);
    return !origin->placed[foreign] ||
           error_set(err,
                     "%s is from %s, and LLVM %u would take its counters for those of other edges; "
                     "--rekey-to=IR moves them, and --ignore-placement writes them as they are",
                     origin->placed[foreign], counter_placement_name(foreign), release->number);
}

bool instr_choose_audience(const InstrProfile *profile, uint32_t requested, bool ignore_placement,
                           WriteOptions *options, const Diagnostics *diagnostics, Error *err)
{
    const ProfileOrigin *origin = &profile->origin;
    options->release = release_traits(requested ? requested : instr_profile_own_release(profile, options->as_text));
    if (options->as_text) {
        if (origin->placed[PLACED_UNTIL_17] && !requested)
            diagnostics_printf(diagnostics, SEVERITY_NOTE,
                               "text does not record the release; give --llvm-version=%u when you merge it again",
                               origin->release);
        return true;
    }
    if (!requested && origin->masked_hashes && !options->release.front_end_hash_masked)
        diagnostics_printf(diagnostics, SEVERITY_NOTE,
                           "the output is for LLVM %u, but %s seems to be from 22 or later, whose "
                           "-fprofile-instr-use finds its larger functions only with --llvm-version=22",
                           options->release.number, origin->masked_hashes);
    return ignore_placement || check_placement(origin, &options->release, err);
}
