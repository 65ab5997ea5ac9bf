#include "passes/sample/annotation.h"

#include "analysis/weights.h"
#include "ir/call.h"
#include "ir/edit.h"

void annotation_solve(Annotation *annotation, const SampleOptions *options, Arena *scratch)
{
    if (!annotation->has_samples)
        return;
    ArenaMark mark = arena_mark(scratch);
    if (!options->use_inference.on) {
        counts_propagate(&annotation->counts, annotation->entry_count, options->sweep_limit, scratch);
    } else {
        counts_infer(&annotation->counts, &options->flow, scratch);
        if (annotation->counts.block_counts[0])
            annotation->entry_count = annotation->counts.block_counts[0];
    }
    arena_rewind(scratch, mark);
}

static uint32_t fit_weight(uint64_t count)
{
    return (uint32_t)MIN(count, UINT32_MAX);
}

static void drop_prof(IrInst *inst)
{
    if (ir_attached(inst, ATTACH_PROF))
        ir_attach(inst->block->function, inst, ATTACH_PROF, NULL);
}

/* With a count of 0, this marks the calls as never made. */
static void write_call_counts(IrBlock *block, uint64_t count)
{
    uint32_t weight = fit_weight(count);
    MdNode *node = NULL;
    IR_EACH_INST (inst, block) {
        if (ir_opcode(inst) != OP_CALL && ir_opcode(inst) != OP_INVOKE)
            continue;
        const IrFunction *callee = ir_called_function(inst);
        if (count ? callee && !ir_is_intrinsic_call(inst) : !ir_call_is_indirect(inst)) {
            if (!node)
                node = branch_weights_node(block->function->global.module, (BranchWeights){&weight, 1, false});
            ir_attach(block->function, inst, ATTACH_PROF, node);
        } else if (!count) {
            drop_prof(inst);
        }
    }
}

static bool is_marker(const IrInst *inst)
{
    IrIntrinsic intrinsic = ir_called_intrinsic(inst);
    return ir_opcode(inst) == OP_PHI || ir_is_debug_call(inst) || intrinsic == INTRINSIC_PSEUDOPROBE ||
           intrinsic == INTRINSIC_LIFETIME_START || intrinsic == INTRINSIC_LIFETIME_END;
}

static void remark_popular(const BranchRemarks *remarks, const IrInst *branch, const IrBlock *target)
{
    const IrInst *first = target->first;
    while (first->next && is_marker(first))
        first = first->next;
    const IrFunction *function = target->function;
    Remark *remark =
        remark_begin(remarks->remarks, remarks->pass, REMARK_PASSED, "PopularDest", function, first->location);
    if (!remark)
        return;
    remark_text(remark, "most popular destination for conditional branches at ");
    remark_location(remark, "CondBranchesLoc", branch->location);
    uint64_t entries;
    if (remarks->frequencies && entry_count_get(function, &entries))
        remark_set_hotness(remark, block_count_from_freq(entries, kept_freq(remarks->frequencies, function->first),
                                                         kept_freq(remarks->frequencies, target)));
    remark_emit(remark);
}

/* Inference gives one count to all the slots with the same target, so they share it. Propagation leaves many edges at 0
 * for want of knowledge, so none gets less than 1. */
static uint32_t *slot_weights(const BlockCounts *counts, BlockId block, bool inferred, Arena *scratch)
{
    uint32_t slots = graph_degree(&counts->cfg->successors, block), first_edge = counts->edges.first[block];
    const uint32_t *slot_edge = counts->slot_edge + counts->cfg->successors.first[block];
    uint32_t *weights = ARENA_ARRAY(scratch, uint32_t, slots);
    uint32_t *sharers = ARENA_ZEROED(scratch, uint32_t, slots), *served = ARENA_ZEROED(scratch, uint32_t, slots);
    for (uint32_t slot = 0; slot < slots; slot++)
        sharers[slot_edge[slot] - first_edge]++;
    for (uint32_t slot = 0; slot < slots; slot++) {
        uint32_t edge = slot_edge[slot] - first_edge, weight = fit_weight(counts->edge_counts[slot_edge[slot]]);
        weights[slot] = inferred ? weight / sharers[edge] + (served[edge]++ < weight % sharers[edge])
                                 : fit_weight((uint64_t)weight + 1);
    }
    return weights;
}

static void write_branch_weights(const BlockCounts *counts, BlockId block, const SampleOptions *options,
                                 const BranchRemarks *remarks, Arena *scratch)
{
    IrInst *branch = counts->cfg->blocks[block]->last;
    IrOpcode opcode = ir_opcode(branch);
    uint32_t slots = graph_degree(&counts->cfg->successors, block), most = 0;
    if (slots == 1 || (opcode != OP_BR && opcode != OP_SWITCH && opcode != OP_INDIRECTBR))
        return;
    const IrBlock *popular = NULL;
    GRAPH_EACH_EDGE (edge, &counts->edges, block) {
        if (fit_weight(counts->edge_counts[edge]) > most) {
            most = fit_weight(counts->edge_counts[edge]);
            popular = counts->cfg->blocks[counts->edges.target[edge]];
        }
    }
    BranchWeights weights = {slot_weights(counts, block, options->use_inference.on, scratch), slots, false};
    if (remarks)
        misexpect_check(&options->misexpect, remarks->diagnostics, remarks->remarks, remarks->misexpect_pass, branch,
                        weights, scratch);
    uint64_t old_total;
    if (popular && (options->overwrite_weights || !prof_total_weight(branch, &old_total))) {
        branch_weights_set(branch, weights.items, slots);
        if (remarks)
            remark_popular(remarks, branch, popular);
    } else if (options->overwrite_weights) {
        drop_prof(branch);
    }
}

void annotation_write(Annotation *annotation, const SampleOptions *options, const BranchRemarks *remarks,
                      Arena *scratch)
{
    const BlockCounts *counts = &annotation->counts;
    const Cfg *cfg = counts->cfg;
    ArenaMark mark = arena_mark(scratch);
    if (annotation->has_samples)
        entry_count_set_with_imports(cfg->function, annotation->entry_count, annotation->imports.items,
                                     annotation->imports.count);
    const CallTargets *site = annotation->indirect_calls.items;
    size_t sites_left = annotation->indirect_calls.count;
    for (BlockId block = 0; block < cfg->block_count; block++) {
        uint64_t count = counts->block_counts[block];
        if (count || options->overwrite_weights || options->block_accurate)
            write_call_counts(cfg->blocks[block], count);
        for (; sites_left && site->call->block == cfg->blocks[block]; site++, sites_left--) {
            if (count && site->targets.total)
                call_targets_set(site->call, site->targets, options->inlining.max_promotions, scratch);
            else if (options->overwrite_weights)
                drop_prof(site->call);
        }
        write_branch_weights(counts, block, options, remarks, scratch);
    }
    arena_rewind(scratch, mark);
}
