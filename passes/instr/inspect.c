#include "passes/instr/inspect.h"

#include "analysis/flow_print.h"
#include "ir/constant.h"
#include "ir/describe.h"

#include <inttypes.h>

static void dump(const BodyVisit *visit, Buffer *text)
{
    if (text->size)
        diagnostics_emit(&visit->diagnostics, SEVERITY_DUMP, buffer_view(text));
    buffer_free(text);
}

static void print_freqs_with_own_count(const FlowAnalysis *flow, Buffer *out)
{
    uint64_t count;
    block_freqs_print(flow->cfg, flow->freqs, entry_count_get(flow->cfg->function, &count) ? &count : NULL, out);
}

static bool print_analysis(void *is_freq, const BodyVisit *visit, Error *err)
{
    (void)err;
    const IrFunction *function = visit->function;
    const Release *release = &function->global.module->release;
    if (!release->printers_show_optnone && attr_has(function->attrs.function, ATTR_OPTNONE))
        return true;
    FlowAnalysis flow = flow_analyse(visit->function, visit->arena);
    Buffer text = {0};
    if (*(bool *)is_freq) {
        buffer_printf(&text, "Printing analysis results of BFI for function '%.*s':\n",
                      BYTES_ARG(function->global.name));
        print_freqs_with_own_count(&flow, &text);
    } else {
        buffer_printf(&text, "Printing analysis %s for function '%.*s':\n",
                      release->probability_printer_named ? "'Branch Probability Analysis'" : "results of BPI",
                      BYTES_ARG(function->global.name));
        branch_probs_print(flow.probs, visit->arena, &text);
    }
    dump(visit, &text);
    return true;
}

static bool run_printer(IrModule *module, const PassContext *context, bool is_freq, Error *err)
{
    return sweep_bodies(module, &(BodySweep){print_analysis, &is_freq, IR_DEPTH_FULL, THEN_RETIRE}, context, err);
}

bool print_branch_probs_run(IrModule *module, const PassContext *context, Error *err)
{
    return run_printer(module, context, false, err);
}

bool print_block_freqs_run(IrModule *module, const PassContext *context, Error *err)
{
    return run_printer(module, context, true, err);
}

static bool is_chosen(const InstrJob *job, bool is_on, const char *name)
{
    return is_on && (!name || !*name || bytes_equal(job->body.function->global.name, bytes_of(name)));
}

static bool prints_probs(const InstrJob *job)
{
    return is_chosen(job, job->options->inspect.print_probs, job->options->inspect.probs_function);
}

static bool prints_freqs(const InstrJob *job)
{
    return is_chosen(job, job->options->inspect.print_freqs, job->options->inspect.freqs_function);
}

void inspect_first_flow(const InstrJob *job, const Release *release)
{
    if (!prints_probs(job) && !prints_freqs(job))
        return;
    FlowAnalysis flow =
        flow_of_cfg(cfg_build(job->body.function, job->body.arena), &(BranchProbOptions){release}, job->body.arena);
    Buffer text = {0};
    if (prints_probs(job))
        branch_probs_print(flow.probs, job->body.arena, &text);
    if (prints_freqs(job))
        print_freqs_with_own_count(&flow, &text);
    dump(&job->body, &text);
}

void inspect_hash(const InstrJob *job, const InstrFunction *function)
{
    const char *traced = job->options->inspect.traced_hashes;
    const IrGlobal *global = &job->body.function->global;
    if (traced && strcmp(traced, "-") != 0 && (!*traced || bytes_contains(global->name, bytes_of(traced))))
        diagnostics_printf(&job->body.diagnostics, SEVERITY_DUMP, "Funcname=%.*s, Hash=%" PRIu64 " in building %.*s\n",
                           BYTES_ARG(global->name), function->hash, BYTES_ARG(global->module->source_filename));
}

/* The outside is 0, and split edges follow the blocks. NO_NODE for a block that is not in the plan. */
static uint32_t node_number(const InstrPlan *plan, uint32_t node)
{
    return node < plan->outside ? plan->function->number[node] : node == plan->outside ? 0 : node;
}

static void print_raw_nodes(const Annotated *annotated, Buffer *out)
{
    const InstrCounts *counts = annotated->counts;
    const InstrPlan *plan = counts->plan;
    uint32_t listed = 1;
    for (uint32_t i = 0; i + 1 < plan->node_count; i++)
        listed += node_number(plan, counts->layout[i]) != NO_NODE;
    buffer_printf(out, "  Number of Basic Blocks: %u\n  BB: FakeNode  Index=0\n", listed);
    for (uint32_t i = 0; i + 1 < listed; i++) {
        uint32_t node = counts->layout[i];
        buffer_printf(out, "  BB: %.*s  Index=%u  Count=%" PRIu64 "\n", BYTES_ARG(annotated->blocks[node]->name),
                      node_number(plan, node), counts->of_node[node]);
    }
}

static void print_raw_counts(const Annotated *annotated, Buffer *out)
{
    const InstrPlan *plan = annotated->counts->plan;
    buffer_printf(out, "Dump Function %.*s Hash: %" PRIu64 "\t\n", BYTES_ARG(plan->function->name),
                  plan->function->hash);
    print_raw_nodes(annotated, out);
    buffer_printf(out, "  Number of Edges: %u (*: Instrument, C: CriticalEdge, -: Removed)\n", plan->edge_count);
    for (uint32_t i = 0; i < plan->edge_count; i++) {
        const PlanEdge *edge = &plan->edges[i];
        buffer_printf(out, "  Edge %u: %u-->%u%c%c%c  W=%" PRIu64, i, node_number(plan, edge->source),
                      node_number(plan, edge->target), edge->is_removed ? '-' : ' ', edge->in_tree ? ' ' : '*',
                      edge->is_critical ? 'c' : ' ', edge->weight);
        if (!edge->is_removed)
            buffer_printf(out, "  Count=%" PRIu64, annotated->counts->of_edge[i]);
        buffer_char(out, '\n');
    }
}

static void print_new_probs(const InstrJob *job, const Annotated *annotated, Buffer *out)
{
    if (prints_probs(job))
        branch_probs_print(annotated->flow.probs, job->body.arena, out);
}

static void print_new_freqs(const Annotated *annotated, bool is_wanted, Buffer *out)
{
    if (is_wanted)
        block_freqs_print(annotated->flow.cfg, annotated->flow.freqs, &annotated->entry_count, out);
}

static bool checks_estimates(const InstrOptions *options)
{
    return options->fix_entry_count || options->inspect.verify_freqs || options->inspect.verify_hot_freqs;
}

/* LLVM prints an analysis each time that it computes one, and so does this. */
void inspect_counts(const InstrJob *job, const Annotated *annotated)
{
    const InspectOptions *options = &job->options->inspect;
    Bytes name = job->body.function->global.name;
    Buffer text = {0};
    if (is_chosen(job, options->view_counts, options->viewed_function)) {
        print_new_probs(job, annotated, &text);
        print_new_freqs(annotated, prints_freqs(job), &text);
        buffer_printf(&text, "pgo-view-counts: %.*s\n", BYTES_ARG(name));
        print_new_freqs(annotated, true, &text);
    }
    if (is_chosen(job, options->view_raw_counts, options->viewed_function)) {
        buffer_printf(&text, "pgo-view-raw-counts: %.*s\n", BYTES_ARG(name));
        print_raw_counts(annotated, &text);
    }
    if (checks_estimates(job->options))
        print_new_probs(job, annotated, &text);
    print_new_freqs(annotated, job->options->fix_entry_count && prints_freqs(job), &text);
    dump(&job->body, &text);
}

/* NULL if the estimate is close enough; else what to add to the remark. */
static const char *how_estimate_strays(const InspectOptions *options, const Thresholds *thresholds, uint64_t count,
                                       uint64_t estimate)
{
    if (options->verify_hot_freqs) {
        if (count_is_hot(thresholds, count) && !count_is_hot(thresholds, estimate))
            return "raw-Hot to BFI-nonHot";
        return count_is_cold(thresholds, count) && count_is_hot(thresholds, estimate) ? "raw-Cold to BFI-Hot" : NULL;
    }
    uint64_t larger = MAX(count, estimate), difference = larger - MIN(count, estimate);
    return larger >= options->verify_cutoff && difference > count / 100 * options->verify_percent ? "" : NULL;
}

static Remark *begin_verify_remark(const InstrJob *job, const Annotated *annotated, const RemarkPass *pass,
                                   const IrBlock *block)
{
    Remark *remark = remark_begin(job->body.remarks, pass, REMARK_ANALYSIS, "bfi-verify", job->body.function,
                                  md_attached(job->body.function->global.attachments, ATTACH_DBG));
    remark_set_hotness(remark, annotated_estimate(annotated, block));
    return remark;
}

static void remark_on_block(Remark *remark, const IrBlock *block, uint64_t count, uint64_t estimate, const char *how)
{
    remark_text(remark, "BB ");
    remark_string(remark, "Block", block->name);
    remark_text(remark, " Count=");
    remark_unsigned(remark, "Count", count);
    remark_text(remark, " BFI_Count=");
    remark_unsigned(remark, "Count", estimate);
    if (*how) {
        remark_text(remark, " (");
        remark_text(remark, how);
        remark_text(remark, ")");
    }
    remark_emit(remark);
}

static void remark_on_function(Remark *remark, uint32_t blocks, uint32_t executed, uint32_t strays)
{
    remark_text(remark, "In Func ");
    remark_string(remark, "Function", remark->function->global.name);
    remark_text(remark, ": Num_of_BB=");
    remark_unsigned(remark, "Count", blocks);
    remark_text(remark, ", Num_of_non_zerovalue_BB=");
    remark_unsigned(remark, "Count", executed);
    remark_text(remark, ", Num_of_mis_matching_BB=");
    remark_unsigned(remark, "Count", strays);
    remark_emit(remark);
}

void inspect_estimates(const InstrJob *job, const Annotated *annotated, const RemarkPass *pass,
                       const Thresholds *thresholds)
{
    if (!checks_estimates(job->options))
        return;
    Buffer text = {0};
    print_new_freqs(annotated, prints_freqs(job), &text);
    dump(&job->body, &text);
    if (!remark_is_wanted(pass, REMARK_ANALYSIS))
        return;

    const InstrCounts *counts = annotated->counts;
    uint32_t blocks = 0, executed = 0, strays = 0;
    for (; blocks + 1 < counts->plan->node_count && node_number(counts->plan, counts->layout[blocks]) != NO_NODE;
         blocks++) {
        const IrBlock *block = annotated->blocks[counts->layout[blocks]];
        uint64_t count = counts->of_node[counts->layout[blocks]], estimate = annotated_estimate(annotated, block);
        const char *how = how_estimate_strays(&job->options->inspect, thresholds, count, estimate);
        executed += count != 0;
        strays += how != NULL;
        if (how)
            remark_on_block(begin_verify_remark(job, annotated, pass, block), block, count, estimate, how);
    }
    if (strays)
        remark_on_function(begin_verify_remark(job, annotated, pass, job->body.function->first), blocks, executed,
                           strays);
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

void inspect_probability(const InstrJob *job, const RemarkPass *pass, const IrInst *inst, BranchWeights weights,
                         const uint64_t *counts)
{
    const IrInst *comparison = ir_opcode(inst) == OP_BR ? ir_as_inst(ir_operand(inst, 0)) : NULL;
    uint64_t sum = branch_weights_sum(weights), divisor = branch_weight_divisor(sum);
    if (!job->options->inspect.remark_probabilities || !comparison || ir_opcode(comparison) != OP_ICMP || !sum ||
        !remark_is_wanted(pass, REMARK_PASSED))
        return;
    Remark *remark =
        remark_begin(job->body.remarks, pass, REMARK_PASSED, "pgo-instrumentation", job->body.function, inst->location);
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
