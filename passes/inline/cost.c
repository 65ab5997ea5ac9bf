/* The decisions that need no counting. */
#include "ir/call.h"
#include "passes/inline/simulation.h"

InlineCostOptions inline_cost_default_options(void)
{
    return (InlineCostOptions){
        .threshold = 225,
        .default_threshold = 225,
        .hint_threshold = 325,
        .cold_threshold = 45,
        .hot_call_threshold = 3000,
        .locally_hot_call_threshold = 525,
        .cold_call_threshold = 45,
        .hot_call_relative_frequency = 60,
        .cold_call_relative_frequency = 2,
        .instruction_cost = 5,
        .call_penalty = 25,
        .savings_multiplier = 8,
        .profitable_multiplier = 8, /* LLVM's flag shows 4, which counts only if it is given */
        .size_allowance = 100,
        .max_stack_size = UINT64_MAX,
        .recursive_max_stack_size = 1024,
        .caller_superset_nobuiltin = true,
    };
}

static const char *call_obstacle(const IrFunction *function, const IrInst *call)
{
    if (ir_called_function(call) == function)
        return "recursive call";
    if (ir_opcode(call) == OP_CALL && ir_call_has_attr(call, ATTR_RETURNS_TWICE) &&
        !ir_function_has_attr(function, ATTR_RETURNS_TWICE))
        return "exposes returns-twice attribute";
    switch (ir_called_intrinsic(call)) {
    case INTRINSIC_ICALL_BRANCH_FUNNEL:
        return "disallowed inlining of @llvm.icall.branch.funnel";
    case INTRINSIC_LOCALESCAPE:
        return "disallowed inlining of @llvm.localescape";
    case INTRINSIC_VA_START:
        return "contains VarArgs initialized with va_start";
    default:
        return NULL;
    }
}

static const char *find_obstacle(const IrFunction *function, bool allow_recursion)
{
    IR_EACH_BLOCK (block, function) {
        if (ir_opcode(block->last) == OP_INDIRECTBR)
            return "contains indirect branches";
        if (function->block_addresses && ir_block_address(block))
            return "blockaddress used outside of callbr";
        IR_EACH_INST (inst, block) {
            if (!ir_is_call(inst) || (allow_recursion && ir_called_function(inst) == function))
                continue;
            const char *obstacle = call_obstacle(function, inst);
            if (obstacle)
                return obstacle;
        }
    }
    return NULL;
}

const char *inline_obstacle(const IrFunction *function)
{
    return find_obstacle(function, false);
}

const char *inline_hazard(const IrFunction *function)
{
    return find_obstacle(function, true);
}

static const char *remembered_obstacle(CostModel *model, const IrFunction *function)
{
    FunctionFacts *facts = model_facts(model, function);
    if (!facts->has_obstacle)
        facts->obstacle = inline_obstacle(function);
    facts->has_obstacle = true;
    return facts->obstacle;
}

static bool copies_into_other_address_space(const CostModel *model, const IrInst *call)
{
    for (uint32_t i = 0; i < call->call->argument_count; i++) {
        const IrType *type = ir_operand(call, i)->type;
        if (type->kind == TYPE_POINTER && type->address_space != model->layout.alloca_address_space &&
            ir_call_argument_attr(call, i, ATTR_BYVAL))
            return true;
    }
    return false;
}

static bool is_interposable(const CostModel *model, const IrGlobal *global)
{
    return ir_linkage_is_interposable(global->linkage) ||
           (model->has_semantic_interposition && !ir_is_dso_local(global));
}

static const char *forbidding_attribute(const CostModel *model, const IrInst *call, const IrFunction *callee)
{
    const IrFunction *caller = call->block->function;
    if (ir_function_has_attr(caller, ATTR_OPTNONE))
        return "optnone attribute";
    if (ir_function_has_attr(callee, ATTR_NULL_POINTER_IS_VALID) &&
        !ir_function_has_attr(caller, ATTR_NULL_POINTER_IS_VALID))
        return "nullptr definitions incompatible";
    if (is_interposable(model, &callee->global))
        return "interposable";
    if (ir_function_has_attr(callee, ATTR_NOINLINE))
        return "noinline function attribute";
    if (ir_call_has_attr(call, ATTR_NOINLINE))
        return "noinline call site attribute";
    if (attr_find_string(callee->attrs.function, BYTES("loader-replaceable")))
        return "loader replaceable function attribute";
    return NULL;
}

InlineCost cost_model_check_attributes(CostModel *model, const IrInst *call, const IrFunction *callee)
{
    if (inline_is_unsplit_coroutine(callee))
        return inline_cost_fixed(COST_NEVER, "unsplited coroutine call");
    if (copies_into_other_address_space(model, call))
        return inline_cost_fixed(COST_NEVER, "byval arguments without alloca address space");
    if (ir_call_has_attr(call, ATTR_ALWAYSINLINE)) {
        const char *obstacle = attr_has(call->call->attrs.function, ATTR_NOINLINE) ? "noinline call site attribute"
                                                                                   : remembered_obstacle(model, callee);
        return obstacle ? inline_cost_fixed(COST_NEVER, obstacle)
                        : inline_cost_fixed(COST_ALWAYS, "always inline attribute");
    }
    Bytes conflict = model_find_conflict(model, call->block->function, callee);
    const char *reason = conflict.size ? "conflicting attributes" : forbidding_attribute(model, call, callee);
    InlineCost cost = reason ? inline_cost_fixed(COST_NEVER, reason) : inline_cost_variable(0, 0);
    cost.conflict = conflict;
    return cost;
}

InlineCost cost_model_evaluate(CostModel *model, IrInst *call, IrFunction *callee)
{
    arena_reset(&model->scratch);
    InlineCost cost = cost_model_check_attributes(model, call, callee);
    if (cost.kind != COST_VARIABLE)
        return cost;
    if (model->options->all_viable_calls && !remembered_obstacle(model, callee))
        return inline_cost_fixed(COST_ALWAYS, "Inlining forced by -inline-all-viable-calls");
    return simulate_inlining(model, call, callee, NULL);
}
