#include "report/why/steps.h"

#include <inttypes.h>
#include <math.h>

static const char *const failures[] = {
    [IMPORT_FAILED_NO_SUMMARY] = "no module defines it",
    [IMPORT_FAILED_VARIABLE] = "it is a variable",
    [IMPORT_FAILED_NOT_LIVE] = "the link found it unused",
    [IMPORT_FAILED_INTERPOSABLE] = "it is weak, so the linker may pick another definition",
    [IMPORT_FAILED_LOCAL_ELSEWHERE] = "it is static, and another file of the same name has one too",
    [IMPORT_FAILED_NOT_ELIGIBLE] = "it uses something that cannot leave its module, such as inline assembly",
    [IMPORT_FAILED_NO_INLINE] = "it is noinline",
};

/* Of the module's hottest call of the callee as the link sees it: before it promotes or inlines anything. */
static const char *const hotness_words[] = {
    [CALL_UNKNOWN] = "a call whose count the link does not see", [CALL_COLD] = "a call that looks cold to the link",
    [CALL_NONE] = "a call that does not look hot to the link",   [CALL_HOT] = "a hot call",
    [CALL_CRITICAL] = "a call that was inlined when sampled",
};

/* Each kind of call has a flag of its own, which leaves the other kinds as they are. */
static void raise_limit(const ImportVerdict *verdict, const StepContext *context, Remedy *remedy)
{
    const ImportOptions *options = &context->options->link.import;
    const char *flag = "import-instr-limit";
    double now = options->instruction_limit, size = (double)verdict->size * (context->is_rough ? 1.5 : 1);
    if (verdict->hotness == CALL_COLD) {
        flag = "import-cold-multiplier";
        now = options->cold_multiplier;
    } else if (verdict->hotness >= CALL_HOT) {
        flag = verdict->hotness == CALL_HOT ? "import-hot-multiplier" : "import-critical-multiplier";
        now = verdict->hotness == CALL_HOT ? options->hot_multiplier : options->critical_multiplier;
    }
    if (!options->instruction_limit)
        remedy_set_number(remedy, "import-instr-limit", verdict->size);
    else
        remedy_set_number(remedy, flag,
                          (int64_t)ceil(verdict->threshold ? MIN(now, INT32_MAX) * size / verdict->threshold
                                                           : size / options->instruction_limit));
}

static CallStep by_model(const ImportVerdict *verdict, const char *obstacle, const StepContext *context, Remedy *remedy)
{
    bool imported = verdict->fate == CALLEE_IMPORTED;
    if (!imported && verdict->failure != IMPORT_FAILED_TOO_LARGE) {
        const char *reason =
            obstacle ? inlining_reason_in_words(bytes_of(obstacle), context->arena) : failures[verdict->failure];
        return (CallStep){false, arena_printf(context->arena, "%s" NO_FLAG_HELPS, reason).data};
    }
    if (imported && verdict->size > verdict->threshold)
        return (CallStep){true, "it is always_inline"};
    if (!imported)
        raise_limit(verdict, context, remedy);
    else if (verdict->size)
        remedy_set_number(remedy, "import-instr-limit",
                          context->options->link.import.instruction_limit * (verdict->size - 1) / verdict->threshold);
    Bytes reason =
        arena_printf(context->arena, "%s%" PRId64 " instruction%s, limit %u for %s", context->is_rough ? "about " : "",
                     verdict->size, verdict->size == 1 ? "" : "s", verdict->threshold, hotness_words[verdict->hotness]);
    return (CallStep){
        imported,      reason.data,       .needs_trial = imported || context->is_rough, .has_amounts = true,
        verdict->size, verdict->threshold};
}

CallStep *import_step(const ImportVerdict *verdict, const char *obstacle, Answer was_imported,
                      const StepContext *context)
{
    bool imported = verdict->fate == CALLEE_IMPORTED;
    bool is_weighed = verdict->size >= 0 && (imported || verdict->fate == CALLEE_REFUSED);
    if (verdict->fate == CALLEE_IS_OWN || (!is_weighed && !was_imported))
        return NULL;
    Remedy remedy = {0};
    CallStep step = {was_imported == ANSWER_YES, "the link gave no reason"};
    if (is_weighed && (!was_imported || step.passed == imported))
        step = by_model(verdict, obstacle, context, &remedy);
    step.is_recorded = was_imported;
    return step_create(step, &remedy, context->arena);
}
