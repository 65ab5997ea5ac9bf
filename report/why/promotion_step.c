#include "report/why/steps.h"

#include <inttypes.h>

enum { TARGET_OBSTACLES = ICALL_UNKNOWN_TARGET | ICALL_DECLARED_TARGET | ICALL_INCOMPATIBLE };

static int64_t percent_of(uint64_t part, uint64_t whole)
{
    return whole ? (int64_t)((__uint128_t)MIN(part, whole) * 100 / whole) : 100;
}

static const char *calls_in_words(const StepContext *context)
{
    return context->follows_compile ? "the calls that the compile left" : "the calls";
}

static const char *refusal(const IcallTarget *targets, uint32_t rank, const StepContext *context)
{
    const IcallOptions *options = &context->options->icall;
    const Thresholds *thresholds = context->thresholds;
    Arena *arena = context->arena;
    const IcallTarget *target = &targets[rank];
    unsigned found = target->obstacles;
    uint64_t total = targets->remaining;
    if (found & ICALL_INCOMPATIBLE)
        return arena_printf(arena, "its type does not fit the call: %s", target->mismatch).data;
    if (found & ICALL_COLD)
        return arena_printf(arena, "the call is cold: count %" PRIu64 ", cold threshold %" PRIu64, total,
                            thresholds->cold)
            .data;
    if (found & ICALL_NOT_HOT)
        return arena_printf(arena, "the call is not hot: count %" PRIu64 ", hot threshold %" PRIu64, total,
                            thresholds->hot)
            .data;
    if (found & ICALL_SMALL_IN_TOTAL)
        return arena_printf(arena, "it gets %" PRId64 "%% of %s, and needs %u%%", percent_of(target->count, total),
                            calls_in_words(context), options->total_percent)
            .data;
    if (found & ICALL_SMALL_IN_REMAINDER)
        return arena_printf(arena, "it gets %" PRId64 "%% of the calls%s, and needs %u%%",
                            percent_of(target->count, target->remaining), rank ? " that hotter targets leave" : "",
                            options->remaining_percent)
            .data;
    if (found & ICALL_BELOW_MINIMUM)
        return arena_printf(arena, "its count is below %u", options->minimum_count).data;
    if (found & ICALL_BEYOND_LIMIT)
        return arena_printf(arena, "it is target %u, and a call promotes at most %u", rank + 1, options->max_promotions)
            .data;
    if (found)
        return "the module has no definition of it";
    return rank ? "a hotter target of the call was not promoted" : "a flag leaves this call out";
}

/* The targets before it must pass too. */
static void remove_obstacles(const IcallTarget *targets, uint32_t rank, Remedy *remedy)
{
    const IcallTarget *target = &targets[rank];
    uint64_t total = targets->remaining;
    unsigned found = target->obstacles, earlier = 0;
    int64_t least_share = percent_of(target->count, target->remaining);
    for (uint32_t i = 0; i < rank; i++) {
        earlier |= targets[i].obstacles;
        least_share = MIN(least_share, percent_of(targets[i].count, targets[i].remaining));
    }
    if (found & ICALL_COLD)
        remedy_set_number(remedy, "profile-summary-cold-count", (int64_t)total - 1);
    if (found & ICALL_NOT_HOT)
        remedy_set_switch(remedy, "icp-allow-hot-only", false);
    if (found & ICALL_SMALL_IN_TOTAL)
        remedy_set_number(remedy, "icp-total-percent-threshold", percent_of(target->count, total));
    if ((found | earlier) & ICALL_SMALL_IN_REMAINDER)
        remedy_set_number(remedy, "icp-remaining-percent-threshold", least_share);
    if (found & ICALL_BELOW_MINIMUM)
        remedy_set_number(remedy, "icp-minimum-count-threshold", (int64_t)target->count);
    if (found & ICALL_BEYOND_LIMIT)
        remedy_set_number(remedy, "icp-max-prom", rank + 1);
    if (found & ICALL_DECLARED_TARGET)
        remedy_set_switch(remedy, "icp-allow-decls", true);
    if (earlier & TARGET_OBSTACLES)
        remedy_set_switch(remedy, "icp-allow-candidate-skip", true);
}

CallStep *promotion_step(const IcallTarget *targets, uint32_t rank, Answer was_promoted, const StepContext *context)
{
    const IcallTarget *target = &targets[rank];
    uint64_t total = targets->remaining;
    int64_t share = percent_of(target->count, total);
    CallStep step = {was_promoted ? was_promoted == ANSWER_YES : target->direct != NULL, .is_recorded = was_promoted};
    Remedy remedy = {0};
    if (step.passed)
        step.reason = arena_printf(context->arena, "it gets %" PRId64 "%% of %s", share, calls_in_words(context)).data;
    else if (target->direct)
        step.reason = "the build gave no reason";
    else
        step.reason = refusal(targets, rank, context);
    if (step.passed && target->direct && share < 100)
        remedy_set_number(&remedy, "icp-total-percent-threshold", share + 1);
    else if (step.passed && target->direct)
        remedy_set_number(&remedy, "icp-max-prom", rank);
    else if (!step.passed && !target->direct && total &&
             !(target->obstacles & (ICALL_UNKNOWN_TARGET | ICALL_INCOMPATIBLE)))
        remove_obstacles(targets, rank, &remedy);
    return step_create(step, &remedy, context->arena);
}
