#include "pgo/instr/origin.h"

enum {
    CODE_BITS = 6,
    LARGEST_CODE = 32,
    MASKED_BITS = 60,
    ENOUGH_DIGESTS = 16, /* so many full digests never all have their top four bits clear */
};

static uint32_t version_of(uint32_t release_number, InstrFormat format)
{
    Release release = release_traits(release_number);
    return format == INSTR_FORMAT_RAW ? release.raw_version : release.indexed_version;
}

/* Clang packs the kinds of a function's first ten statements into its hash. Only a longer one gets an MD5 digest, and
 * only for those do the releases differ. */
static bool is_digest(uint64_t hash)
{
    for (; hash; hash >>= CODE_BITS)
        if (hash % (1U << CODE_BITS) - 1 >= LARGEST_CODE)
            return true;
    return false;
}

/* Releases on both sides of the change write the same raw format, so only the hashes themselves can tell. */
static void note_front_end_hashes(ProfileOrigin *origin, const char *name, bool may_be_masked,
                                  const InstrRecord *records, size_t count)
{
    size_t digests = 0;
    bool is_full = false;
    for (size_t i = 0; i < count && !is_full && digests < ENOUGH_DIGESTS; i++) {
        digests += is_digest(records[i].hash);
        is_full = records[i].hash >> MASKED_BITS || (digests && !may_be_masked);
    }
    origin->full_hashes = is_full ? name : NULL;
    origin->masked_hashes = digests && !is_full ? name : NULL;
}

void origin_add_source(ProfileOrigin *origin, const ProfileSourceFormat *source, const InstrRecord *records,
                       size_t count)
{
    uint32_t first = OLDEST_RELEASE, last = NEWEST_RELEASE;
    while (first < NEWEST_RELEASE && version_of(first, source->format) < source->version)
        first++;
    while (last > first && version_of(last, source->format) > source->version)
        last--;
    ProfileOrigin own = {first};
    Release oldest = release_traits(first);
    if (!(source->variant & VARIANT_IR))
        note_front_end_hashes(&own, source->name, release_traits(last).front_end_hash_masked, records, count);
    else if (count && !(source->variant & VARIANT_BYTE_COVERAGE))
        own.placed[release_counter_placement(&oldest)] = source->name;
    origin_add(origin, &own);
}

static void keep_first(const char **name, const char *other)
{
    *name = *name ? *name : other;
}

void origin_add(ProfileOrigin *sum, const ProfileOrigin *more)
{
    if (more->release && (!sum->release || more->release < sum->release))
        sum->release = more->release;
    for (CounterPlacement placement = 0; placement < PLACED_KIND_COUNT; placement++)
        keep_first(&sum->placed[placement], more->placed[placement]);
    keep_first(&sum->full_hashes, more->full_hashes);
    keep_first(&sum->masked_hashes, more->masked_hashes);
}

ProfileOrigin origin_renamed(const ProfileOrigin *origin, const char *name)
{
    ProfileOrigin copy = {origin->release, .full_hashes = origin->full_hashes ? name : NULL,
                          .masked_hashes = origin->masked_hashes ? name : NULL};
    for (CounterPlacement placement = 0; placement < PLACED_KIND_COUNT; placement++)
        copy.placed[placement] = origin->placed[placement] ? name : NULL;
    return copy;
}

const char *counter_placement_name(CounterPlacement placement)
{
    return placement == PLACED_UNTIL_17 ? "LLVM 17 or earlier" : "LLVM 18 or later";
}

bool refuse_format_version(const char *format, uint32_t version, uint32_t oldest, uint32_t newest, Error *err)
{
    if (version < oldest)
        return error_set(err, "%s profile version %u is not supported; this program reads %u to %u", format, version,
                         oldest, newest);
    return error_set(err,
                     "%s profile version %u is not supported: it is from LLVM %d or later, and this program reads "
                     "those up to LLVM %d (version %u)",
                     format, version, NEWEST_RELEASE + 1, NEWEST_RELEASE, newest);
}
