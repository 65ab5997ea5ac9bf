#include "report/why/steps.h"

#include "ir/call.h"

#include <inttypes.h>

#define NO_DEFINITION "unavailable definition"

/* By how LLVM's reason starts; the first that fits counts. */
static const struct {
    const char *reason, *words;
} wordings[] = {
    {"always inline", "the callee is always_inline"},
    {"benefit over cost", "the call is hot, and what it saves pays for its size"},
    {"blockaddress used", "the callee takes the address of a label, as for a computed goto"},
    {"byval arguments", "the call copies an argument in another address space"},
    {"conflicting attributes", "caller and callee differ in their target features, sanitizers or the like"},
    {"contains VarArgs", "the callee takes a variable number of arguments (va_start)"},
    {"contains indirect branches", "the callee has a computed goto"},
    {"cost over benefit", "the call is hot, but what it saves does not pay for its size"},
    {"disallowed inlining of", "the callee uses an intrinsic that needs a frame of its own"},
    {"dynamic alloca", "the callee has a variable-length array, or calls alloca"},
    {"empty function", "the callee is empty"},
    {"exposes returns", "the callee calls setjmp, or another function that returns twice"},
    {"incompatible GC", "caller and callee have different garbage collectors"},
    {"incompatible personality", "caller and callee handle exceptions in different ways"},
    {"incompatible strictfp", "only the callee has strict floating point"},
    {"indirect branch", "the callee has a computed goto"},
    {"interposable", "the linker may pick another definition of the callee"},
    {"loader replaceable", "the loader may replace the callee"},
    {"noduplicate", "the callee has a call that may not be copied (noduplicate)"},
    {"noinline call site", "the call is marked noinline"},
    {"noinline function", "the callee is noinline"},
    {"nullptr definitions", "only the callee may use address 0 (-fno-delete-null-pointer-checks)"},
    {"optnone", "the caller is optnone, as at -O0"},
    {RECURSIVE_STACK_REASON, "the caller is recursive, and the callee needs too much stack"},
    {"recursive", "the callee is recursive"},
    {"stacksize", "the callee needs too much stack"},
    {NO_DEFINITION, "the module has no definition of it"},
    {"uninlinable intrinsic", "the callee uses an intrinsic that needs a frame of its own"},
    {"unsplited coroutine", "the callee is a coroutine"},
    {"unsupported operand bundle", "the call has an operand bundle that inlining cannot keep"},
    {"varargs", "the callee takes a variable number of arguments (va_start)"},
};

const char *inlining_reason_in_words(Bytes reason, Arena *arena)
{
    for (size_t i = 0; i < COUNT_OF(wordings); i++)
        if (bytes_starts_with(reason, bytes_of(wordings[i].reason)))
            return wordings[i].words;
    return arena_bytes(arena, reason).data;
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

/* Half as much again covers how the model's costs and savings were seen to differ from the compiler's. */
static __int128_t with_margin(__int128_t amount, const StepContext *context)
{
    return context->is_rough ? amount + amount / 2 + 1 : amount;
}

static void raise_threshold(const InlineDecision *decision, const StepContext *context, Remedy *remedy)
{
    const InlineCostOptions *options = &context->options->inliner.cost;
    const InlineCost *cost = &decision->cost;
    int64_t quarters = bonus_quarters(cost);
    int64_t base =
        as_flag_value((4 * (with_margin(cost->cost, context) + 1) + quarters - 1) / quarters + (quarters > 4));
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

static const char *threshold_text(const char *about, int32_t cost, const char *qualifier, int32_t threshold,
                                  const char *rule, Arena *arena)
{
    return arena_printf(arena, "cost %s%d%s, threshold %d%s%s%s", about, cost, qualifier, threshold, rule ? " (" : "",
                        rule ? rule : "", rule ? ")" : "")
        .data;
}

/* Each inlining takes its count away from the callee's entry, and so from all that is in the callee. */
static const char *rule_words(ThresholdRule rule, const StepContext *context)
{
    if (context->call_is_warm && rule == THRESHOLD_COLD_CALLEE)
        return "inlining elsewhere has used up the callee's count";
    if (context->call_is_warm && rule == THRESHOLD_COLD_CALL)
        return "earlier inlining has used up the call's count";
    return threshold_rule_text(rule);
}

static CallStep by_threshold(const InlineDecision *decision, const StepContext *context, Remedy *remedy)
{
    const InlineCost *cost = &decision->cost;
    bool has_flag = cost->rule != THRESHOLD_UNREACHABLE && cost->rule != THRESHOLD_ATTRIBUTE;
    if (!decision->inlined && has_flag)
        raise_threshold(decision, context, remedy);
    else if (!decision->inlined)
        remedy_set_switch(remedy, "inline-all-viable-calls", true);
    else if (has_flag && cost->cost > 0)
        lower_threshold(cost, &context->options->inliner.cost, remedy);
    const char *reason = threshold_text(context->is_rough ? "about " : "", cost->cost,
                                        cost->last_call_bonus ? " as the callee's last use" : "", cost->threshold,
                                        rule_words(cost->rule, context), context->arena);
    return (CallStep){decision->inlined, reason, .has_amounts = true, cost->cost, cost->threshold};
}

static CallStep by_benefit(const InlineDecision *decision, const StepContext *context, Remedy *remedy)
{
    const InlineCost *cost = &decision->cost;
    __uint128_t price = (__uint128_t)context->thresholds->hot * cost->size;
    __int128_t enough = cost->cycle_savings ? (__int128_t)((price + cost->cycle_savings - 1) / cost->cycle_savings) : 0;
    if (decision->inlined && enough) {
        remedy_set_number(remedy, "inline-savings-multiplier", as_flag_value(enough - 1));
        remedy_set_number(remedy, "inline-savings-profitable-multiplier", as_flag_value(enough - 1));
    } else if (enough && enough <= INT32_MAX) {
        remedy_set_number(remedy, "inline-savings-multiplier", as_flag_value(with_margin(enough, context)));
    } else {
        remedy_set_switch(remedy, "inline-enable-cost-benefit-analysis", false);
    }
    const char *about = context->is_rough ? "about " : "";
    Bytes reason = arena_printf(context->arena, "the call is hot, %s saving %s%" PRIu64 " cycles %s size %" PRIu64,
                                decision->inlined ? "and" : "but", about, cost->cycle_savings,
                                decision->inlined ? "pays for" : "does not pay for", cost->size);
    return (CallStep){decision->inlined, reason.data};
}

static CallStep by_rule(bool inlined, Bytes reason, Bytes conflict, Remedy *remedy, Arena *arena)
{
    if (bytes_equal(reason, BYTES(RECURSIVE_STACK_REASON)))
        remedy_set_number(remedy, "recursive-inline-max-stacksize", INT32_MAX);
    else if (bytes_equal(reason, BYTES("stacksize")))
        remedy_set_number(remedy, "inline-max-stacksize", INT32_MAX);
    const char *words = conflict.size
                            ? arena_printf(arena, "caller and callee differ in %.*s", BYTES_ARG(conflict)).data
                            : inlining_reason_in_words(reason, arena);
    bool is_final = !inlined && !remedy->count && !bytes_equal(reason, BYTES(NO_DEFINITION));
    return (CallStep){inlined, is_final ? arena_printf(arena, "%s" NO_FLAG_HELPS, words).data : words};
}

static CallStep by_model(const InlineDecision *decision, const StepContext *context, Remedy *remedy)
{
    const InlineCost *cost = &decision->cost;
    if (decision->failure)
        return by_rule(false, bytes_of(decision->failure), BYTES(""), remedy, context->arena);
    if (decision->inlined != inline_cost_allows(cost) || (cost->kind != COST_VARIABLE && !cost->reason))
        return (CallStep){decision->inlined,
                          decision->inlined ? "the build gave no reason" : "a flag leaves this call out"};
    if (cost->by_cost_benefit)
        return by_benefit(decision, context, remedy);
    if (cost->kind != COST_VARIABLE)
        return by_rule(decision->inlined, bytes_of(cost->reason), cost->conflict, remedy, context->arena);
    return by_threshold(decision, context, remedy);
}

static bool is_by_benefit(const Decision *recorded)
{
    return bytes_contains(recorded->reason, BYTES("benefit"));
}

/* Whether the model comes to the same end in the same way, so that its reason says more about the recorded one. */
static bool model_explains(const InlineDecision *model, const Decision *recorded)
{
    bool inlined = recorded->kind == DECIDED_INLINED;
    if (!model || model->inlined != inlined || inline_cost_allows(&model->cost) != inlined)
        return false;
    if (recorded->kind == DECIDED_REMAINS)
        return true;
    const InlineCost *cost = &model->cost;
    bool lacks_definition = cost->reason && strcmp(cost->reason, NO_DEFINITION) == 0;
    if (lacks_definition || recorded->kind == DECIDED_UNDEFINED)
        return lacks_definition && recorded->kind == DECIDED_UNDEFINED;
    if (cost->by_cost_benefit)
        return is_by_benefit(recorded) || (!recorded->has_cost && !recorded->reason.size);
    if (cost->kind == COST_VARIABLE)
        return recorded->has_cost || !recorded->reason.size;
    /* The compiler stops counting at the threshold, and so may not get to what rules the call out anyway. */
    return inlined ? !recorded->has_cost && !is_by_benefit(recorded) : true;
}

/* `model` may be NULL. */
static void take_recorded_cost(CallStep *step, const Decision *recorded, const InlineDecision *model,
                               const StepContext *context)
{
    bool has_rule = model && model->cost.kind == COST_VARIABLE && recorded->threshold >= model->cost.base_threshold &&
                    recorded->threshold <= 3 * (int64_t)model->cost.base_threshold;
    const char *qualifier = !step->passed                           ? " or more"
                            : recorded->cost < -LAST_CALL_BONUS / 2 ? " as the callee's last use"
                                                                    : "";
    step->reason = threshold_text("", recorded->cost, qualifier, recorded->threshold,
                                  has_rule ? rule_words(model->cost.rule, context) : NULL, context->arena);
    step->has_amounts = true;
    step->amount = recorded->cost;
    step->limit = recorded->threshold;
}

static CallStep by_record(const Decision *recorded, const InlineDecision *model, const StepContext *context,
                          Remedy *remedy)
{
    const InlineCostOptions *options = &context->options->inliner.cost;
    bool inlined = recorded->kind == DECIDED_INLINED;
    CallStep step = {inlined, inlined ? "the finished code has no such call"
                                      : "the finished code has the call; the model would inline it"};
    if (recorded->has_cost) {
        take_recorded_cost(&step, recorded, model, context);
        const char *flag = model ? threshold_rule_flag(model->cost.rule) : NULL;
        if (!inlined && flag && model->cost.kind == COST_VARIABLE)
            remedy_set_number(remedy, flag,
                              as_flag_value(2 * (__int128_t)MAX(recorded->cost, model->cost.base_threshold)));
    } else if (is_by_benefit(recorded)) {
        step.reason = inlining_reason_in_words(recorded->reason, context->arena);
        if (!inlined)
            remedy_set_number(remedy, "inline-savings-multiplier",
                              as_flag_value(2 * (__int128_t)options->savings_multiplier));
    } else if (recorded->reason.size || recorded->kind == DECIDED_UNDEFINED) {
        step = by_rule(inlined, recorded->reason.size ? recorded->reason : BYTES(NO_DEFINITION), BYTES(""), remedy,
                       context->arena);
    }
    step.is_beyond_model = true;
    return step;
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

CallStep *inlining_step(const InlineDecision *model, const Decision *recorded, const StepContext *context)
{
    Remedy remedy = {0};
    CallStep step;
    if (recorded && !model_explains(model, recorded)) {
        step = by_record(recorded, model, context, &remedy);
    } else {
        step = by_model(model, context, &remedy);
        step.needs_trial = remedy.count && (model->inlined || may_grow(model->callee));
        if (recorded && recorded->has_cost && step.has_amounts)
            take_recorded_cost(&step, recorded, model, context);
    }
    step.is_recorded = recorded != NULL;
    return step_create(step, &remedy, context->arena);
}
