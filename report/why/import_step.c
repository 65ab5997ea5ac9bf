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

static const char *const hotness_words[] = {
    [CALL_UNKNOWN] = "a call without a count",
    [CALL_COLD] = "a cold call",
    [CALL_NONE] = "an ordinary call",
    [CALL_HOT] = "a hot call",
    [CALL_CRITICAL] = "a call that was inlined when sampled",
};

/* Each kind of call has a flag of its own, which leaves the other kinds as they are. */
static void raise_limit(const ImportVerdict *verdict, const ImportOptions *options, Remedy *remedy)
{
    const char *flag = "import-instr-limit";
    double now = options->instruction_limit, size = (double)verdict->size;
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

CallStep *import_step(const ImportVerdict *verdict, const ImportOptions *options, Arena *arena)
{
    bool imported = verdict->fate == CALLEE_IMPORTED;
    if (verdict->size < 0 || (!imported && verdict->fate != CALLEE_REFUSED))
        return NULL;
    Remedy remedy = {0};
    if (!imported && verdict->failure != IMPORT_FAILED_TOO_LARGE)
        return step_create((CallStep){false, failures[verdict->failure]}, &remedy, arena);
    if (imported && verdict->size > verdict->threshold)
        return step_create((CallStep){true, "it is always_inline"}, &remedy, arena);
    if (!imported)
        raise_limit(verdict, options, &remedy);
    else if (verdict->size)
        remedy_set_number(&remedy, "import-instr-limit",
                          options->instruction_limit * (verdict->size - 1) / verdict->threshold);
    Bytes reason = arena_printf(arena, "%" PRId64 " instruction%s, limit %u for %s", verdict->size,
                                verdict->size == 1 ? "" : "s", verdict->threshold, hotness_words[verdict->hotness]);
    CallStep step = {imported,      reason.data,       .needs_trial = imported, .has_amounts = true,
                     verdict->size, verdict->threshold};
    return step_create(step, &remedy, arena);
}
