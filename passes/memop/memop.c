#include "passes/memop/memop.h"

#include "analysis/block_freq.h"
#include "analysis/weights.h"
#include "ir/call.h"
#include "ir/clone.h"
#include "ir/constant.h"
#include "passes/instr/edge_split.h"
#include "passes/instr/sites.h"
#include "passes/sweep.h"
#include "passes/transform/surgery.h"
#include "passes/value_profile.h"
#include "support/saturate.h"

#include <inttypes.h>

/* The run-time library counts sizes in this many ranges. Those up to 8, and powers of two, have one to themselves. */
enum { SIZE_RANGES = 22, LARGEST_PLAIN_SIZE = 8 };

typedef struct {
    const MemopOptions *options;
    RemarkPass remarks;
} MemopPass;

typedef struct {
    IrInst *call;
    const char *operation;
    ValueProfile profile;
    uint64_t block_count; /* if the function has an entry count */
} Candidate;

typedef struct {
    uint32_t count;
    ValueCount versions[SIZE_RANGES]; /* with scaled counts */
    uint64_t total, left_over;        /* scaled */
    ValueProfile rest;                /* what the original call keeps */
} Versions;

MemopOptions memop_default_options(void)
{
    return (MemopOptions){.scale_counts = true,
                          .with_memcmp = true,
                          .least_count = 1000,
                          .least_percent = 40,
                          .max_versions = 3,
                          .max_size = 128};
}

static bool is_exact_size(uint64_t size, const MemopOptions *options)
{
    return (size <= LARGEST_PLAIN_SIZE || __builtin_popcountll(size) == 1) && size <= options->max_size;
}

static Versions choose_versions(const Candidate *candidate, const MemopOptions *options, Arena *arena)
{
    const ValueProfile *profile = &candidate->profile;
    Versions chosen = {.total = options->scale_counts ? candidate->block_count : profile->total};
    if (chosen.total < options->least_count || !profile->total)
        return chosen;
    chosen.left_over = chosen.total;
    chosen.rest = (ValueProfile){ARENA_ARRAY(arena, ValueCount, profile->count), 0, profile->total};
    bool is_full = false;
    for (const ValueCount *size = profile->values; size < profile->values + profile->count; size++) {
        uint64_t count =
            options->scale_counts ? saturating_mul(size->count, chosen.total) / profile->total : size->count;
        bool is_exact = is_exact_size(size->value, options);
        /* The sizes come by falling count. */
        is_full |=
            is_exact && (count < options->least_count || count < chosen.left_over * options->least_percent / 100);
        if (is_full || !is_exact) {
            chosen.rest.values[chosen.rest.count++] = *size;
            continue;
        }
        chosen.versions[chosen.count++] = (ValueCount){size->value, count};
        chosen.left_over = saturating_sub(chosen.left_over, count);
        chosen.rest.total = saturating_sub(chosen.rest.total, size->count);
        is_full = chosen.count == options->max_versions;
    }
    return chosen;
}

static IrValue *size_constant(const IrInst *call, uint64_t size)
{
    return ir_const_int(call->block->function->global.module, ir_operand_type(call, SIZE_ARGUMENT), size);
}

/* A switch cannot have the same case twice. */
static bool repeats_a_size(const IrInst *call, const Versions *chosen)
{
    for (uint32_t i = 0; i < chosen->count; i++)
        for (uint32_t earlier = 0; earlier < i; earlier++)
            if (size_constant(call, chosen->versions[i].value) == size_constant(call, chosen->versions[earlier].value))
                return true;
    return false;
}

static void weigh_switch(IrInst *choice, const Versions *chosen)
{
    uint64_t largest = chosen->left_over;
    for (uint32_t i = 0; i < chosen->count; i++)
        largest = MAX(largest, chosen->versions[i].count);
    uint64_t divisor = branch_weight_divisor(largest);
    uint32_t weights[1 + SIZE_RANGES] = {(uint32_t)(chosen->left_over / divisor)};
    for (uint32_t i = 0; i < chosen->count; i++)
        weights[1 + i] = (uint32_t)(chosen->versions[i].count / divisor);
    if (largest)
        branch_weights_set(choice, weights, 1 + chosen->count);
}

/* LLVM first names the new block after the old one, which can use up a number of the function's name suffixes. */
static IrBlock *split_before(IrInst *first, Arena *arena)
{
    return surgery_split_evenly(first, arena_printf(arena, "%.*s.split", BYTES_ARG(first->block->name)));
}

static void add_version(IrInst *call, uint64_t size, IrInst *choice, IrInst *result, Arena *arena)
{
    IrFunction *function = call->block->function;
    IrBlock *block = ir_block_create(function, arena_printf(arena, "MemOP.Case.%" PRIu64, size));
    ir_block_place(block, call->block);
    IrCloner cloner = {function, .scratch = arena};
    IrInst *copy = ir_clone_inst(&cloner, call, NULL);
    ir_clone_operands(&cloner, call, copy);
    ir_set_operand(copy, SIZE_ARGUMENT, size_constant(call, size));
    ir_insert(copy, ir_at_end(block));
    ir_build_br(&(IrBuilder){ir_at_end(block)}, call->block->next);
    ir_add_operand(function, choice, size_constant(call, size));
    ir_add_operand(function, choice, &block->value);
    if (result)
        ir_phi_add(function, result, &copy->value, block);
}

static void make_versions(const Candidate *candidate, const Versions *chosen, Arena *arena)
{
    IrInst *call = candidate->call, *result = NULL;
    IrFunction *function = call->block->function;
    split_before(call, arena);
    IrBlock *merge = split_before(call->next, arena), *fallback = call->block, *head = fallback->previous;
    ir_set_name(function, &merge->value, BYTES("MemOP.Merge"));
    ir_set_name(function, &fallback->value, BYTES("MemOP.Default"));
    IrInst *jump = head->last;
    IrValue *operands[] = {ir_operand(call, SIZE_ARGUMENT), &fallback->value};
    IrInst *choice = ir_build(&(IrBuilder){ir_before(jump)}, OP_SWITCH, jump->value.type, operands, 2, BYTES(""));
    ir_erase(jump);
    if (call->value.type->kind != TYPE_VOID) {
        IrBuilder builder = {ir_ahead_of(merge->first), location_for_code_before(merge->first)};
        result = ir_build(&builder, OP_PHI, call->value.type, NULL, 0, BYTES("MemOP.RVMerge"));
        ir_replace_uses(&call->value, &result->value);
        ir_phi_add(function, result, &call->value, fallback);
    }
    ir_attach(function, call, ATTACH_PROF, NULL);
    value_profile_set(call, VALUE_MEMOP_SIZE, chosen->rest, 0);
    for (uint32_t i = 0; i < chosen->count; i++)
        add_version(call, chosen->versions[i].value, choice, result, arena);
    weigh_switch(choice, chosen);
}

static void describe_versions(Remark *remark, const Candidate *candidate, const Versions *chosen)
{
    remark_text(remark, "optimized ");
    remark_string(remark, "Memop", bytes_of(candidate->operation));
    remark_text(remark, " with count ");
    remark_unsigned(remark, "Count", chosen->total - chosen->left_over);
    remark_text(remark, " out of ");
    remark_unsigned(remark, "Total", chosen->total);
    remark_text(remark, " for ");
    remark_unsigned(remark, "Versions", chosen->count);
    remark_text(remark, " versions");
}

static void optimize_call(const MemopPass *pass, const BodyVisit *visit, const Candidate *candidate, bool has_counts)
{
    Versions chosen = choose_versions(candidate, pass->options, visit->arena);
    if (!chosen.count)
        return;
    if (repeats_a_size(candidate->call, &chosen)) {
        visit_warn(visit, "Invalid Profile Data in Function %.*s: Two identical values in MemOp value counts.",
                   BYTES_ARG(visit->function->global.name));
        return;
    }
    make_versions(candidate, &chosen, visit->arena);
    Remark *remark = remark_begin(visit->remarks, &pass->remarks, REMARK_PASSED, "memopt-opt", visit->function,
                                  candidate->call->location);
    if (!remark)
        return;
    describe_versions(remark, candidate, &chosen);
    if (has_counts) /* LLVM asks for the count of the new block, which has none */
        remark_set_hotness(remark, 0);
    remark_emit(remark);
}

/* As remarks call it; NULL if the instruction is not to be touched. */
static const char *operation_of(const IrInst *inst, const MemopOptions *options)
{
    if (ir_opcode(inst) != OP_CALL || !ir_attached(inst, ATTACH_PROF) || (inst->flags & IR_MUSTTAIL) ||
        !call_has_varying_size(inst, options->with_memcmp))
        return NULL;
    switch (ir_called_intrinsic(inst)) {
    case INTRINSIC_MEMMOVE:
        return NULL;
    case INTRINSIC_MEMCPY:
        return "memcpy";
    case INTRINSIC_MEMSET:
        return "memset";
    case INTRINSIC_NONE:
        return bytes_ends_with(ir_called_function(inst)->global.name, BYTES("bcmp")) ? "bcmp" : "memcmp";
    default:
        return "unknown";
    }
}

static bool optimize_function(void *state, const BodyVisit *visit, Error *err)
{
    (void)err;
    const MemopPass *pass = state;
    IrFunction *function = visit->function;
    uint64_t entry_count = 0;
    bool has_counts = entry_count_get(function, &entry_count);
    if ((pass->options->scale_counts && !has_counts) || ir_function_has_attr(function, ATTR_OPTSIZE) ||
        ir_function_has_attr(function, ATTR_OPTNONE))
        return true;
    ARRAY(Candidate) candidates = {0};
    const uint64_t *freqs = NULL;
    IR_EACH_BLOCK (block, function) {
        IR_EACH_INST (inst, block) {
            const char *operation = operation_of(inst, pass->options);
            if (!operation)
                continue;
            freqs = freqs ? freqs : flow_analyse(function, visit->arena).freqs->of_block;
            ARRAY_PUSH(visit->arena, &candidates,
                       (Candidate){inst, operation,
                                   value_profile_get(inst, VALUE_MEMOP_SIZE, SIZE_RANGES, false, visit->arena),
                                   block_count_from_freq(entry_count, freqs[0], freqs[block_id(block)])});
        }
    }
    ARRAY_EACH (candidate, &candidates)
        optimize_call(pass, visit, candidate, has_counts);
    return true;
}

bool memop_run(IrModule *module, const MemopOptions *options, const PassContext *context, Error *err)
{
    MemopPass pass = {options, remarks_pass(context->remarks, "pgo-memop-opt")};
    return options->disabled ||
           sweep_bodies(module, &(BodySweep){optimize_function, &pass, IR_DEPTH_FULL, THEN_RETIRE}, context, err);
}
