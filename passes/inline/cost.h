/* What inlining one call would cost, and how much it may cost: LLVM 22's model. */
#pragma once

#include "analysis/global_uses.h"
#include "passes/hotness.h"

/* The comments give LLVM's flags where the names do not. */
typedef struct {
    int32_t threshold; /* -inline-threshold: once given, the size levels and the cold threshold no longer apply */
    int32_t default_threshold, hint_threshold, cold_threshold;
    int32_t hot_call_threshold, locally_hot_call_threshold, cold_call_threshold;
    bool has_threshold, has_cold_threshold, has_locally_hot_call_threshold;
    uint64_t hot_call_relative_frequency;
    int32_t cold_call_relative_frequency;
    int32_t instruction_cost, asm_instruction_cost, memory_access_cost, call_penalty;
    bool cost_benefit, has_cost_benefit;
    int32_t savings_multiplier, profitable_multiplier, size_allowance;
    uint64_t max_stack_size, recursive_max_stack_size;
    bool has_max_stack_size;
    bool full_cost; /* go on counting past the threshold */
    bool allow_recursive_call;
    bool caller_superset_nobuiltin, ignore_target_compatibility, keep_constant_geps, all_viable_calls;
} InlineCostOptions;

InlineCostOptions inline_cost_default_options(void);

/* Taken off the cost of a local function's last use. */
enum { LAST_CALL_BONUS = 15000 };

/* On a call, it multiplies the cost. */
#define COST_MULTIPLIER_ATTRIBUTE "function-inline-cost-multiplier"

#define RECURSIVE_STACK_REASON "recursive and allocates too much stack space"

/* The rule that last set a threshold. */
typedef enum {
    THRESHOLD_DEFAULT,
    THRESHOLD_GIVEN,
    THRESHOLD_UNREACHABLE, /* the call leads to `unreachable`, so no growth is allowed */
    THRESHOLD_MINSIZE,
    THRESHOLD_OPTSIZE,
    THRESHOLD_HINT,
    THRESHOLD_HOT_CALL,
    THRESHOLD_LOCALLY_HOT_CALL,
    THRESHOLD_COLD_CALL,
    THRESHOLD_HOT_CALLEE,
    THRESHOLD_COLD_CALLEE,
    THRESHOLD_ATTRIBUTE, /* "function-inline-threshold" */
} ThresholdRule;

/* "the call site is hot" */
const char *threshold_rule_text(ThresholdRule rule);
/* "hot-callsite-threshold", or NULL if no flag sets that rule's threshold. */
const char *threshold_rule_flag(ThresholdRule rule);

typedef enum { COST_VARIABLE, COST_ALWAYS, COST_NEVER } InlineCostKind;

typedef struct {
    InlineCostKind kind;
    int32_t cost, threshold; /* the remarks show them only for COST_VARIABLE */
    const char *reason;      /* LLVM's words, or NULL; a literal */
    Bytes conflict;          /* with "conflicting attributes": which; lives as long as the module */
    ThresholdRule rule;
    int32_t base_threshold;  /* what `rule` gave, before bonuses */
    int32_t last_call_bonus; /* taken off the cost because the callee would disappear */
    int32_t spare;           /* how far an acceptable cost stays below the threshold, whatever decided; else 0 */
    bool is_partial;         /* counting stopped at the threshold, so the whole cost may be higher */
    bool by_cost_benefit;    /* decided by `cycle_savings` against `size` */
    uint64_t cycle_savings, size;
} InlineCost;

static inline InlineCost inline_cost_fixed(InlineCostKind kind, const char *reason)
{
    InlineCost cost = {kind, kind == COST_ALWAYS ? INT32_MIN : INT32_MAX, 0, reason};
    return cost;
}

static inline InlineCost inline_cost_variable(int32_t amount, int32_t threshold)
{
    InlineCost cost = {COST_VARIABLE, amount, threshold};
    return cost;
}

static inline bool inline_cost_allows(const InlineCost *cost)
{
    return cost->cost < cost->threshold;
}

/* Holds what is known about each function between questions. One thread at a time. */
typedef struct CostModel CostModel;

/* Borrows everything. With a NULL `hotness`, the profile plays no part, as in LLVM's sample loader.
 * `uses` tells which call is a local function's last use. */
CostModel *cost_model_create(IrModule *module, const InlineCostOptions *options, const Hotness *hotness,
                             const GlobalUses *uses);
void cost_model_destroy(CostModel *model);

/* `callee` is what the call would reach, even if it is still indirect. Both bodies must be loaded; those of
 * functions whose address is passed get loaded. Changes no IR. */
InlineCost cost_model_evaluate(CostModel *model, IrInst *call, IrFunction *callee);

/* Hears of each instruction that ends an analysis. `call` is the one `asked` about, or one in its callee that would
 * become a direct call of `callee`. */
typedef struct {
    void (*hear)(void *context, const IrInst *asked, const IrInst *call, const IrFunction *callee, const char *reason);
    void *context;
} ObstacleListener;

void cost_model_listen(CostModel *model, ObstacleListener listener);

/* What the attributes alone say: COST_VARIABLE if they leave it open. */
InlineCost cost_model_check_attributes(CostModel *model, const IrInst *call, const IrFunction *callee);

/* Lets block frequencies play a part. */
void cost_model_use_frequencies(CostModel *model);

/* By block id, on the heap. Computed once, and then kept until cost_model_forget, so whoever edits the body may keep
 * them up to date. Threads may ask about different functions, each with its own `scratch`. */
U64Array *cost_model_frequencies(CostModel *model, IrFunction *function, Arena *scratch);

/* Optional: does now what the first question about a call of the function would. For threads, likewise. */
void cost_model_prepare_callee(CostModel *model, const IrFunction *function, Arena *scratch);

/* From those frequencies and the function's entry count. */
ProfileCount cost_model_block_count(CostModel *model, const IrBlock *block);

/* Like cost_model_forget, but keeps the frequencies. `self_uses_changed` says whether the function may have gained or
 * lost a mention of itself. */
void cost_model_note_edit(CostModel *model, const IrFunction *function, bool self_uses_changed);

/* Call after changing a function's body or attributes. */
void cost_model_forget(CostModel *model, const IrFunction *function);

/* Why a loaded function can never be inlined, in LLVM's words, or NULL. */
const char *inline_obstacle(const IrFunction *function);
/* The same, but only what would make the result wrong: calling itself does not. */
const char *inline_hazard(const IrFunction *function);

static inline bool inline_is_unsplit_coroutine(const IrFunction *function)
{
    return ir_function_has_attr(function, ATTR_PRESPLITCOROUTINE) ||
           attr_find_string(function->attrs.function, BYTES("coroutine.presplit"));
}
