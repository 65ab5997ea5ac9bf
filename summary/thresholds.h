/* Which counts are hot and which are cold. */
#pragma once

#include "summary/summary.h"
#include "support/error.h"
#include "support/release.h"

typedef struct {
    uint32_t hot_cutoff, cold_cutoff;
    uint64_t hot_count, cold_count; /* replace what the cutoffs give */
    bool has_hot_count, has_cold_count;
    uint32_t large_working_set;
    bool partial_profile; /* treat a sample profile as partial even if it does not say so */
    bool scale_partial_working_set;
    double partial_working_set_factor;
    bool contextless, has_contextless; /* sample profiles: merge contexts before building the summary */
} SummaryOptions;

SummaryOptions summary_default_options(void);

/* Zeroed Thresholds stand for "no profile": nothing is hot and nothing is cold. */
typedef struct {
    bool known;
    uint64_t hot, cold;
    bool large_working_set;
    bool partial_sample_profile;
} Thresholds;

/* Fails if a cutoff in `options` lies beyond the summary's last. */
bool thresholds_compute(const Summary *summary, const SummaryOptions *options, const Release *release, Thresholds *out,
                        Error *err);

/* The smallest count needed to reach `cutoff`, for questions about one percentile. Fails as above. */
bool threshold_at_cutoff(const Summary *summary, uint32_t cutoff, const Release *release, uint64_t *out, Error *err);

static inline bool count_is_hot(const Thresholds *thresholds, uint64_t count)
{
    return thresholds->known && count >= thresholds->hot;
}

static inline bool count_is_cold(const Thresholds *thresholds, uint64_t count)
{
    return thresholds->known && count <= thresholds->cold;
}
