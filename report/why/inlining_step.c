#include "report/why/steps.h"

#include "ir/call.h"

#include <inttypes.h>

/* LLVM's reasons that need putting in other words. */
static const struct {
    const char *reason, *words;
} wordings[] = {
    {"always inline attribute", "the callee is always_inline"},
    {"empty function", "the callee is empty"},
    {"interposable", "the linker may pick another definition of the callee"},
    {"noinline call site attribute", "the call is marked noinline"},
    {"noinline function attribute", "the callee is noinline"},
    {"optnone attribute", "the caller is optnone, as at -O0"},
    {"recursive", "it would unroll a recursion"},
    {"recursive call", "the callee calls itself"},
    {"stacksize", "the callee needs too much stack"},
    {"unavailable definition", "the module has no definition of it"},
    {RECURSIVE_STACK_REASON, "the caller is recursive, and the callee needs too much stack"},
};

static const char *in_plain_words(const char *reason)
{
    for (size_t i = 0; i < COUNT_OF(wordings); i++)
        if (strcmp(reason, wordings[i].reason) == 0)
            return wordings[i].words;
    return reason;
}

static int64_t as_flag_value(__int128_t value)
{
    return (int64_t)MIN(value, INT32_MAX);
}

/* Bonuses multiply what the rule gives, in steps of a quarter, and each is rounded down. */
static int64_t bonus_quarters(const InlineCost *cost)
{
    int64_t base = cost->base_threshold;
    return base > 0 ? MAX((4 * (int64_t)cost->threshold + base / 2) / base, 4) : 4;
}

static int64_t ordinary_threshold(const InlineCostOptions *options)
{
    return options->has_threshold ? options->threshold : options->default_threshold;
}

static void raise_threshold(const InlineDecision *decision, const InlineCostOptions *options, Remedy *remedy)
{
    const InlineCost *cost = &decision->cost;
    int64_t quarters = bonus_quarters(cost);
    int64_t base = as_flag_value((4 * ((int64_t)cost->cost + 1) + quarters - 1) / quarters + (quarters > 4));
    bool for_size =
        ir_function_has_attr(decision->caller, ATTR_OPTSIZE) || ir_function_has_attr(decision->caller, ATTR_MINSIZE);
    const char *flag = threshold_rule_flag(cost->rule);
    if (flag)
        remedy_set_number(remedy, flag, base);
    /* The rules for what is cold or small can only lower the ordinary threshold. */
    bool is_cold = cost->rule == THRESHOLD_COLD_CALL || cost->rule == THRESHOLD_COLD_CALLEE;
    if (!flag || (is_cold && (for_size || base > ordinary_threshold(options))))
        remedy_set_number(remedy, "inline-threshold", base);
}

static void lower_threshold(const InlineCost *cost, const InlineCostOptions *options, Remedy *remedy)
{
    int64_t base = 4 * (int64_t)cost->cost / bonus_quarters(cost);
    const char *flag = threshold_rule_flag(cost->rule);
    if (flag)
        remedy_set_number(remedy, flag, base);
    /* A hint can only raise the ordinary threshold. */
    bool is_hinted = cost->rule == THRESHOLD_HINT || cost->rule == THRESHOLD_HOT_CALLEE;
    if (!flag || (is_hinted && base < ordinary_threshold(options)))
        remedy_set_number(remedy, "inline-threshold", base);
}

static CallStep by_threshold(const InlineDecision *decision, const InlineCostOptions *options, Remedy *remedy,
                             Arena *arena)
{
    const InlineCost *cost = &decision->cost;
    bool has_flag = cost->rule != THRESHOLD_UNREACHABLE && cost->rule != THRESHOLD_ATTRIBUTE;
    if (!decision->inlined && has_flag)
        raise_threshold(decision, options, remedy);
    else if (!decision->inlined)
        remedy_set_switch(remedy, "inline-all-viable-calls", true);
    else if (has_flag && cost->cost > 0)
        lower_threshold(cost, options, remedy);
    Bytes reason = arena_printf(arena, "cost %d%s, threshold %d (%s)", cost->cost,
                                cost->last_call_bonus ? " as the callee's last use" : "", cost->threshold,
                                threshold_rule_text(cost->rule));
    return (CallStep){decision->inlined, reason.data, .has_amounts = true, cost->cost, cost->threshold};
}

static CallStep by_benefit(const InlineDecision *decision, const Thresholds *thresholds, Remedy *remedy, Arena *arena)
{
    const InlineCost *cost = &decision->cost;
    __uint128_t price = (__uint128_t)thresholds->hot * cost->size;
    __uint128_t enough = cost->cycle_savings ? (price + cost->cycle_savings - 1) / cost->cycle_savings : 0;
    if (decision->inlined && enough) {
        remedy_set_number(remedy, "inline-savings-multiplier", as_flag_value((__int128_t)enough - 1));
        remedy_set_number(remedy, "inline-savings-profitable-multiplier", as_flag_value((__int128_t)enough - 1));
    } else if (enough && enough <= INT32_MAX) {
        remedy_set_number(remedy, "inline-savings-multiplier", (int64_t)enough);
    } else {
        remedy_set_switch(remedy, "inline-enable-cost-benefit-analysis", false);
    }
    Bytes reason = arena_printf(arena, "the call is hot, %s saving %" PRIu64 " cycles %s size %" PRIu64,
                                decision->inlined ? "and" : "but", cost->cycle_savings,
                                decision->inlined ? "pays for" : "does not pay for", cost->size);
    return (CallStep){decision->inlined, reason.data};
}

static CallStep by_rule(const InlineDecision *decision, Remedy *remedy, Arena *arena)
{
    const InlineCost *cost = &decision->cost;
    const char *reason = cost->reason ? cost->reason : "a flag leaves this call out";
    if (strcmp(reason, RECURSIVE_STACK_REASON) == 0)
        remedy_set_number(remedy, "recursive-inline-max-stacksize", INT32_MAX);
    else if (strcmp(reason, "stacksize") == 0)
        remedy_set_number(remedy, "inline-max-stacksize", INT32_MAX);
    if (cost->conflict.size)
        reason = arena_printf(arena, "caller and callee differ in %.*s", BYTES_ARG(cost->conflict)).data;
    return (CallStep){decision->inlined, in_plain_words(reason)};
}

static CallStep judge(const InlineDecision *decision, const InlineCostOptions *options, const Thresholds *thresholds,
                      Remedy *remedy, Arena *arena)
{
    const InlineCost *cost = &decision->cost;
    if (decision->failure)
        return (CallStep){false, in_plain_words(decision->failure)};
    if (cost->by_cost_benefit)
        return by_benefit(decision, thresholds, remedy, arena);
    if (cost->kind != COST_VARIABLE)
        return by_rule(decision, remedy, arena);
    if (decision->inlined || !inline_cost_allows(cost))
        return by_threshold(decision, options, remedy, arena);
    return (CallStep){false, "a flag leaves this call out"};
}

/* Whether a higher threshold could let more into it. */
static bool may_grow(const IrFunction *function)
{
    IR_EACH_BLOCK (block, function) {
        IR_EACH_INST (inst, block) {
            const IrFunction *callee = ir_is_call(inst) ? ir_called_function(inst) : NULL;
            if (callee && ir_has_body(callee) && !ir_function_has_attr(callee, ATTR_NOINLINE))
                return true;
        }
    }
    return false;
}

CallStep *inlining_step(const InlineDecision *decision, const InlineCostOptions *options, const Thresholds *thresholds,
                        Arena *arena)
{
    Remedy remedy = {0};
    CallStep step = judge(decision, options, thresholds, &remedy, arena);
    step.needs_trial = remedy.count && (decision->inlined || may_grow(decision->callee));
    return step_create(step, &remedy, arena);
}
