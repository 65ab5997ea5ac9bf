/* The passes' decisions in words, each with the flags that would reverse it. The results live in `arena`. */
#pragma once

#include "lto/thin_link.h"
#include "passes/icall/icall.h"
#include "passes/inline/decision.h"
#include "report/why/calls.h"

/* About target number `rank` of a call. */
CallStep *promotion_step(const IcallTarget *targets, uint32_t rank, const IcallOptions *options,
                         const Thresholds *thresholds, Arena *arena);

/* NULL unless the link weighed importing a function that some module defines. */
CallStep *import_step(const ImportVerdict *verdict, const ImportOptions *options, Arena *arena);

CallStep *inlining_step(const InlineDecision *decision, const InlineCostOptions *options, const Thresholds *thresholds,
                        Arena *arena);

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
