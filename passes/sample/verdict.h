/* Which samples the loader has for a function, or why it passes the function over. */
#pragma once

#include "passes/sample/binding.h"

typedef enum {
    SAMPLE_USE_NO_SAMPLES,
    SAMPLE_USE_APPLIED,
    SAMPLE_USE_NOT_REQUESTED, /* no "use-sample-profile" */
    SAMPLE_USE_AMBIGUOUS,     /* another function has the same name without suffixes, or the same former name */
    SAMPLE_USE_NO_DEBUG_INFO,
    SAMPLE_USE_NO_PROBES,      /* the profile is probe-based, and the module has no probes */
    SAMPLE_USE_OTHER_CHECKSUM, /* and salvaging is off */
    SAMPLE_USE_SALVAGED,       /* another checksum: the samples are placed by the calls that still match */
    SAMPLE_USE_COUNT
} SampleUse;

typedef struct {
    SampleUse use;
    const SampleName *name; /* in the profile; NULL with SAMPLE_USE_NO_SAMPLES */
    uint64_t samples;       /* on its own lines, wherever it was inlined */
} SampleVerdict;

/* For a function with a body. A renamed one gets its former name only once stale_match has run. For the samples
 * themselves, look `name` up in the result of sample_flatten_into. */
SampleVerdict sample_verdict(const SampleBinding *binding, const IrFunction *function);

/* Completes "... because it has". NULL for the first two. */
const char *sample_use_cause(SampleUse use);

/* One warning for all the functions whose samples are not applied as they stand. */
void sample_warn_passed_over(const SampleBinding *binding, const Diagnostics *diagnostics);
