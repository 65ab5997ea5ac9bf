/* The passes' decisions in words, each with the flags that would reverse it. The results live in the context's arena.
 */
#pragma once

#include "report/why/build.h"
#include "report/why/calls.h"
#include "report/why/facts.h"

typedef struct {
    const PipelineOptions *options;
    const Thresholds *thresholds;
    bool is_rough; /* the real amounts differ from the model's, so a remedy leaves a margin */
    Arena *arena;
    bool follows_compile; /* which has taken the targets that it promoted out of their calls */
    bool call_is_warm;    /* the count that is shown beside the call is above the cold threshold */
} StepContext;

/* Each takes the model's decision, and what the build recorded. The record wins. */

/* About target number `rank` of a call. */
CallStep *promotion_step(const IcallTarget *targets, uint32_t rank, Answer was_promoted, const StepContext *context);

/* NULL if neither the link nor the record weighed importing it. `obstacle` is inline_hazard's, and may be NULL. */
CallStep *import_step(const ImportVerdict *verdict, const char *obstacle, Answer was_imported,
                      const StepContext *context);

/* Either decision may be NULL. */
CallStep *inlining_step(const InlineDecision *model, const Decision *recorded, const StepContext *context);

/* LLVM's reason for not inlining, with the construct named. */
const char *inlining_reason_in_words(Bytes reason, Arena *arena);

#define NO_FLAG_HELPS "; no flag changes that"

/* For those three. */

static inline void remedy_set_number(Remedy *remedy, const char *name, int64_t value)
{
    remedy_set(remedy, (FlagValue){name, value, false});
}

static inline void remedy_set_switch(Remedy *remedy, const char *name, bool on)
{
    remedy_set(remedy, (FlagValue){name, on, true});
}

static inline CallStep *step_create(CallStep step, const Remedy *remedy, Arena *arena)
{
    step.remedy = remedy->count ? ARENA_COPY(arena, Remedy, remedy, 1) : NULL;
    return ARENA_COPY(arena, CallStep, &step, 1);
}
