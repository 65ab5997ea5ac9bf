/* What the formats of profiles tell about the LLVM releases that made them. Text tells nothing. */
#pragma once

#include "pgo/instr/format.h"
#include "pgo/instr/record.h"
#include "support/error.h"
#include "support/release.h"

/* LLVM 18 rescaled block frequencies, which moves IR counters to other edges without changing a function's hash.
 * Front-end counters and byte coverage do not follow frequencies, and so have neither placement. */
typedef enum { PLACED_UNTIL_17, PLACED_SINCE_18, PLACED_KIND_COUNT } CounterPlacement;

/* Of one file or of a sum. A zeroed one knows nothing. Each name is that of the first file of its kind, or NULL; it is
 * borrowed from whoever named the file. */
typedef struct {
    uint32_t release; /* the oldest that could have made one of the files */
    const char *placed[PLACED_KIND_COUNT];
    const char *full_hashes, *masked_hashes; /* front-end hashes from before and after Release.front_end_hash_masked */
} ProfileOrigin;

typedef struct {
    const char *name;
    InstrFormat format; /* raw or indexed */
    uint32_t version;
    uint64_t variant;
} ProfileSourceFormat;

void origin_add_source(ProfileOrigin *origin, const ProfileSourceFormat *source, const InstrRecord *records,
                       size_t count);
void origin_add(ProfileOrigin *sum, const ProfileOrigin *more);

/* A copy that names `name` in place of each file. */
ProfileOrigin origin_renamed(const ProfileOrigin *origin, const char *name);

static inline CounterPlacement release_counter_placement(const Release *release)
{
    return release->frequencies_fill_54_bits ? PLACED_SINCE_18 : PLACED_UNTIL_17;
}

/* "LLVM 17 or earlier" or "LLVM 18 or later". */
const char *counter_placement_name(CounterPlacement placement);

static inline bool origin_mixes_placements(const ProfileOrigin *origin)
{
    return origin->placed[PLACED_UNTIL_17] && origin->placed[PLACED_SINCE_18];
}

/* The error for a version of the "raw" or "indexed" format that is outside `oldest` to `newest`. */
bool refuse_format_version(const char *format, uint32_t version, uint32_t oldest, uint32_t newest, Error *err);
