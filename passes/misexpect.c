#include "passes/misexpect.h"

#include "analysis/probability.h"

#include <inttypes.h>

/* Before weights were tagged, a zero among them showed that they came from a profile. */
static bool are_expectations(BranchWeights weights, const Release *release)
{
    if (release->expectations_are_tagged)
        return weights.is_expected;
    for (uint32_t slot = 0; slot < weights.count; slot++)
        if (!weights.items[slot])
            return false;
    return weights.count > 1;
}

static const MdNode *condition_location(const IrInst *inst)
{
    bool has_condition = ir_opcode(inst) == OP_BR || ir_opcode(inst) == OP_SWITCH;
    const IrInst *condition = has_condition ? ir_as_inst(ir_operand(inst, 0)) : NULL;
    return (condition ? condition : inst)->location;
}

/* The slot that `expected` favours, and the part of `total` that they promise it. */
static uint64_t promised_count(BranchWeights expected, uint64_t total, uint32_t tolerance, uint32_t *favoured)
{
    uint64_t unlikely = UINT32_MAX;
    *favoured = 0;
    for (uint32_t slot = 0; slot < expected.count; slot++) {
        *favoured = expected.items[slot] > expected.items[*favoured] ? slot : *favoured;
        unlikely = MIN(unlikely, expected.items[slot]);
    }
    uint64_t likely = expected.items[*favoured];
    if (!likely)
        return 0;
    uint64_t promised = probability_scale(probability_of(likely, likely + unlikely * (expected.count - 1)), total);
    return tolerance ? (uint64_t)((double)promised * (1.0 - MIN(tolerance, 99) / 100.0)) : promised;
}

void misexpect_check(const MisexpectOptions *options, const Diagnostics *diagnostics, Remarks *remarks,
                     const RemarkPass *pass, const IrInst *inst, BranchWeights weights, Arena *scratch)
{
    const IrFunction *function = inst->block->function;
    const Release *release = &function->global.module->release;
    if (!release->checks_expectations || !(options->warn || remark_is_wanted(pass, REMARK_PASSED)))
        return;
    BranchWeights expected = branch_weights_get(inst, scratch);
    if (!expected.count || expected.count != weights.count || !are_expectations(expected, release))
        return;
    uint32_t favoured;
    uint64_t total = branch_weights_sum(weights),
             promised = promised_count(expected, total, options->tolerance, &favoured);
    uint64_t right = weights.items[favoured];
    if (right >= promised)
        return;

    const char *share =
        arena_printf(scratch, "%.2f%% (%" PRIu64 " / %" PRIu64 ")", (double)right / (double)total * 100, right, total)
            .data;
    const MdNode *location = condition_location(inst);
    RemarkPlace place = remark_place(location);
    if (options->warn)
        diagnostics_printf(diagnostics, SEVERITY_WARNING, "%.*s:%u:%u: %s", BYTES_ARG(place.file), place.line,
                           place.column, share);
    Remark *remark = remark_begin(remarks, pass, REMARK_PASSED, "misexpect", function, location);
    if (!remark)
        return;
    remark_string(remark, "String",
                  arena_printf(scratch,
                               "Potential performance regression from use of the llvm.expect intrinsic: "
                               "Annotation was correct on %s of profiled executions.",
                               share));
    remark_emit(remark);
}
