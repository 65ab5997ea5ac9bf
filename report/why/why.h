/* Why one function is hot or cold, and what becomes of the calls from it and to it. */
#pragma once

#include "report/describe.h"
#include "report/why/trials.h"

typedef struct {
    PipelineOptions pipeline;
    uint32_t trials; /* the most extra runs of the passes */
    bool has_trials; /* else as many as are affordable */
} WhyOptions;

typedef struct {
    const char *name;
    bool from_profile; /* else the source has it */
} HeatAttribute;

typedef struct {
    const Survey *survey;
    const SurveyFunction *function;
    const char *program; /* that holds it, if there is a record or a choice; else empty */
    const char *basis;   /* see program_basis */
    LtoMode lto;         /* that took part */
    bool is_dead;        /* that link drops it */

    FunctionHeat heat;
    FunctionCounts counts;
    bool never_ran;
    bool lacks_counts;    /* the profile has only coverage, a mark from supplementing, or nothing but zeros */
    bool has_entry_count; /* in the IR */
    uint64_t entry_count;
    ARRAY(HeatAttribute) attributes;
    Remedy heat_remedy; /* makes it one step warmer; if its entry is hot, not hot */

    uint32_t untargeted_calls; /* through pointers, for which the profile has no target */
    Calls calls, callers;      /* the hottest first */
    Arena arena, *arenas;      /* the second for the workers */
    uint32_t arena_count;
} Explanation;

/* The survey must outlive the result. Free that even after a failure. Of the copies of an inline function, the one that
 * the program keeps is explained. */
bool why_explain(const Survey *survey, const SurveyFunction *function, const WhyOptions *options,
                 const Diagnostics *diagnostics, Explanation *out, Error *err);
void why_free(Explanation *explanation);

/* Lists at most `top` calls, and as many callers. */
void why_print(const Explanation *explanation, size_t top, Page *page);
void why_json(const Explanation *explanation, JsonWriter *json);
