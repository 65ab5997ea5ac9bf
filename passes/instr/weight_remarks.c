#include "passes/instr/weight_remarks.h"

#include "analysis/flow_print.h"
#include "ir/constant.h"
#include "ir/text/write.h"

#include <inttypes.h>

static uint64_t sum_of(BranchWeights weights)
{
    uint64_t sum = 0;
    for (uint32_t slot = 0; slot < weights.count; slot++)
        sum += weights.items[slot];
    return sum;
}

static void report_misexpect(const Turn *turn, const RemarkPass *pass, const IrInst *inst, uint64_t right,
                             uint64_t total)
{
    bool has_condition = ir_opcode(inst) == OP_BR || ir_opcode(inst) == OP_SWITCH;
    const IrInst *condition = has_condition ? ir_as_inst(ir_operand(inst, 0)) : NULL;
    const MdNode *location = (condition ? condition : inst)->location;
    Bytes share = arena_printf(turn->arena, "%.2f%% (%" PRIu64 " / %" PRIu64 ")", (double)right / (double)total * 100,
                               right, total);
    if (turn->options->warn.misexpect) {
        RemarkPlace place = remark_place(location);
        diagnostics_printf(&turn->diagnostics, SEVERITY_WARNING, "%.*s:%u:%u: %s", BYTES_ARG(place.file), place.line,
                           place.column, share.data);
    }
    Remark *remark = remark_begin(turn->remarks, pass, REMARK_PASSED, "misexpect", turn->function, location);
    if (!remark)
        return;
    remark_string(remark, "String",
                  arena_printf(turn->arena,
                               "Potential performance regression from use of the llvm.expect intrinsic: "
                               "Annotation was correct on %s of profiled executions.",
                               share.data));
    remark_emit(remark);
}

void check_expectation(const Turn *turn, const RemarkPass *pass, const IrInst *inst, BranchWeights weights)
{
    const Release *release = &turn->function->global.module->release;
    if (!release->checks_expectations || !(turn->options->warn.misexpect || remark_is_wanted(pass, REMARK_PASSED)))
        return;
    BranchWeights expected = branch_weights_get(inst, turn->arena);
    if (expected.count != weights.count || (release->expectations_are_tagged && !expected.is_expected))
        return;
    uint32_t favoured = 0;
    uint64_t unlikely = UINT32_MAX;
    for (uint32_t slot = 0; slot < expected.count; slot++) {
        favoured = expected.items[slot] > expected.items[favoured] ? slot : favoured;
        unlikely = MIN(unlikely, expected.items[slot]);
    }
    uint64_t likely = expected.items[favoured], total = sum_of(weights);
    if (!likely)
        return;
    uint64_t promised = probability_scale(probability_of(likely, likely + unlikely * (expected.count - 1)), total);
    uint32_t tolerance = MIN(turn->options->warn.misexpect_tolerance, 99);
    if (tolerance)
        promised = (uint64_t)((double)promised * (1.0 - tolerance / 100.0));
    if (weights.items[favoured] < promised)
        report_misexpect(turn, pass, inst, weights.items[favoured], total);
}

/* Such as "sgt_i32_Zero". */
static void describe_comparison(const IrInst *comparison, Buffer *out)
{
    static const char *const predicates[] = {"eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"};
    const IrValue *right = ir_operand(comparison, 1);
    buffer_printf(out, "%s_", predicates[comparison->predicate - ICMP_EQ]);
    ir_type_text(right->type, out);
    if (right->kind == VALUE_INT)
        buffer_text(out, ir_is_zero(right)       ? "_Zero"
                         : ir_is_one(right)      ? "_One"
                         : ir_is_all_ones(right) ? "_MinusOne"
                                                 : "_Const");
}

void remark_probability(const Turn *turn, const RemarkPass *pass, const IrInst *inst, BranchWeights weights,
                        const uint64_t *counts)
{
    const IrInst *comparison = ir_opcode(inst) == OP_BR ? ir_as_inst(ir_operand(inst, 0)) : NULL;
    uint64_t sum = sum_of(weights), divisor = branch_weight_divisor(sum);
    if (!comparison || ir_opcode(comparison) != OP_ICMP || !sum || !remark_is_wanted(pass, REMARK_PASSED))
        return;
    Remark *remark =
        remark_begin(turn->remarks, pass, REMARK_PASSED, "pgo-instrumentation", turn->function, inst->location);
    Buffer text = {0};
    describe_comparison(comparison, &text);
    remark_string(remark, "String", buffer_view(&text));
    remark_text(remark, " is true with probability : ");
    text.size = 0;
    probability_print(probability_of(weights.items[0] / divisor, sum / divisor), &text);
    buffer_printf(&text, " (total count : %" PRIu64 ")", counts[0] + counts[1]);
    remark_string(remark, "String", buffer_view(&text));
    remark_set_hotness(remark, counts[0] + counts[1]);
    remark_emit(remark);
    buffer_free(&text);
}
