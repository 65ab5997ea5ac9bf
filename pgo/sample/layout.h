/* Conversions between the layouts of a sample profile. */
#pragma once

#include "pgo/sample/profile.h"

/* Adds one function per name to `flat`, without contexts or inlinees. `flat` shares the names of `profile`. */
void sample_flatten_into(const SampleProfile *profile, SampleProfile *flat);
void sample_flatten(SampleProfile *profile);

/* Adds up the contexts of each function in `merged`, which shares the names of `profile`. Inlinees stay. */
void sample_merge_contexts_into(const SampleProfile *profile, SampleProfile *merged);

/* Turns contexts into inlinees of their callers. With `duplicate_into_base`, each also adds to its function's own
 * profile. */
void sample_nest(SampleProfile *profile, bool duplicate_into_base);

typedef struct {
    uint64_t cold_threshold; /* a context with fewer samples than this is cold */
    bool trim;               /* drop what is cold */
    bool merge;              /* first merge cold contexts that end in the same `frames_kept` frames */
    uint32_t frames_kept;
} SampleTrimming;

void sample_trim_cold_contexts(SampleProfile *profile, const SampleTrimming *trimming);
