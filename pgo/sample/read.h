/* Reads a sample profile in any format. */
#pragma once

#include "pgo/remap/remapper.h"
#include "pgo/sample/profile.h"

enum { SAMPLE_LAST_PASS = 4 };

/* A zeroed one reads everything. */
typedef struct {
    /* If `only_wanted`, an extensible profile decodes just the functions that are named in `wanted`, and of a
     * context-sensitive one the contexts that end in them and all that those call. Other formats are read whole.
     * Pass symbols with the suffix elision policy of each; the profile decides about .__uniq. */
    bool only_wanted;
    const Bytes *wanted;
    const SuffixElision *wanted_elision;
    size_t wanted_count;
    NameRemapper *remapper; /* names that it equates with a wanted one are wanted too; see also sample_remap_index */

    /* Of a flow-sensitive profile's discriminators, keep only the bits of this pass: 0 (base) to SAMPLE_LAST_PASS. */
    uint32_t discriminator_pass;
    bool assume_flow_sensitive; /* -profile-isfs */
    bool skip_flat;             /* leave out the sections of a split profile that hold functions without inlinees */
} SampleReadOptions;

/* Whether `contents` starts like a sample profile. */
bool sample_is_profile(Bytes contents);

/* Both fill a fresh `profile`, which borrows nothing from the input. Errors start with `path`. After a failure, the
 * profile can only be freed. */
bool sample_read(SampleProfile *profile, Bytes contents, const char *path, const SampleReadOptions *options,
                 Error *err);
bool sample_read_file(SampleProfile *profile, const char *path, const SampleReadOptions *options, Error *err);

/* Adds every name in the profile to `remapper`. Then remapper_find gives the profile's spelling of a symbol, for
 * sample_profile_name. Not for hashed names. */
void sample_remap_index(const SampleProfile *profile, NameRemapper *remapper);
