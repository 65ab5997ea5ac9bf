#include "passes/instr/annotate.h"

#include "analysis/weights.h"
#include "passes/instr/edge_split.h"
#include "passes/instr/inspect.h"
#include "passes/value_profile.h"
#include "support/saturate.h"

/* Large enough that every covered block gets a part of it. */
enum { COVERED_ENTRY_COUNT = 10000 };

static void set_weights(const InstrJob *job, const AnnotateContext *context, IrInst *inst, const uint64_t *counts,
                        uint32_t slot_count, uint64_t largest)
{
    uint64_t divisor = branch_weight_divisor(largest);
    BranchWeights weights = {ARENA_ARRAY(job->body.arena, uint32_t, slot_count), slot_count};
    for (uint32_t slot = 0; slot < slot_count; slot++)
        weights.items[slot] = (uint32_t)(divisor == 1 ? counts[slot] : counts[slot] / divisor);
    misexpect_check(&job->options->misexpect, &job->body.diagnostics, job->body.remarks, &context->misexpect_remarks,
                    inst, weights, job->body.arena);
    branch_weights_set(inst, weights.items, slot_count);
    inspect_probability(job, &context->remarks, inst, weights, counts);
}

static void annotate_selects(const InstrJob *job, const AnnotateContext *context, const InstrCounts *counts)
{
    const SiteList *selects = &counts->plan->function->sites.selects;
    for (size_t i = 0; i < selects->count; i++) {
        uint64_t largest = MAX(counts->of_select[i][0], counts->of_select[i][1]);
        if (largest)
            set_weights(job, context, selects->items[i].inst, counts->of_select[i], 2, largest);
    }
}

static void annotate_branches(const InstrJob *job, const AnnotateContext *context, const InstrCounts *counts)
{
    const InstrPlan *plan = counts->plan;
    const Cfg *cfg = plan->function->cfg;
    uint64_t *largest = ARENA_ZEROED(job->body.arena, uint64_t, plan->node_count);
    for (uint32_t i = 0; i < plan->edge_count; i++)
        largest[plan->edges[i].source] = MAX(largest[plan->edges[i].source], counts->of_edge[i]);

    for (BlockId block = 0; block < cfg->block_count; block++) {
        uint32_t slot_count = graph_degree(&cfg->successors, block);
        if (slot_count < 2 || !counts->of_node[block] || !takes_branch_weights(cfg->blocks[block]->last, plan->release))
            continue;
        if (largest[block] || !plan->release->warns_of_zero_weights)
            set_weights(job, context, cfg->blocks[block]->last, counts->of_cfg_edge + cfg->successors.first[block],
                        slot_count, largest[block]);
        else
            visit_warn(&job->body, "Profile in %.*s partially ignored, possibly due to the lack of a return path.",
                       BYTES_ARG(job->body.function->global.name));
    }
}

static void annotate_values(const InstrJob *job, const SiteList *sites, const InstrRecord *record, ValueKind kind)
{
    static const char *const kind_names[] = {
        [VALUE_CALL_TARGET] = "indirect call target",
        [VALUE_MEMOP_SIZE] = "memory intrinsic functions size",
        [VALUE_VTABLE] = "The profiled address point of the vtable",
    };
    if (record->site_count[kind] != sites->count) {
        visit_warn(
            &job->body,
            "Inconsistent number of value sites for %s profiling in \"%.*s\", possibly due to the use of a stale "
            "profile.",
            kind_names[kind], BYTES_ARG(job->body.function->global.name));
        return;
    }
    for (size_t i = 0; i < sites->count; i++) {
        const ValueSite *site = &record_sites(record, kind)[i];
        ValueProfile profile = {site->values, site->count};
        for (uint32_t v = 0; v < site->count; v++)
            profile.total = saturating_add(profile.total, site->values[v].count);
        value_profile_set(sites->items[i].inst, kind, profile, job->options->value_limit[kind]);
    }
}

static void annotate_all_values(const InstrJob *job, Sites *sites, const InstrRecord *record)
{
    const InstrOptions *options = job->options;
    annotate_values(job, &sites->values[VALUE_CALL_TARGET], record, VALUE_CALL_TARGET);
    annotate_values(job, &sites->values[VALUE_MEMOP_SIZE], record, VALUE_MEMOP_SIZE);
    if (!job->body.function->global.module->release.vtable_profiles)
        return;
    if (options->profile_vtables || (record->site_count[VALUE_VTABLE] && options->value_limit[VALUE_VTABLE]))
        sites_add_vtables(sites, job->body.arena);
    annotate_values(job, &sites->values[VALUE_VTABLE], record, VALUE_VTABLE);
}

/* Targets of indirectbr count too: duplicating the branch later is likely to make headers of them. */
static void annotate_irreducible_headers(const InstrCounts *counts)
{
    const InstrFunction *function = counts->plan->function;
    const Cfg *cfg = function->cfg;
    if (!function->flows[0].cfg)
        return;
    for (BlockId block = 0; block < cfg->block_count; block++) {
        if (function->flows[0].freqs->is_irreducible_header[block])
            irreducible_weight_set(cfg->blocks[block], counts->of_node[block]);
        if (ir_opcode(cfg->blocks[block]->last) == OP_INDIRECTBR)
            GRAPH_EACH_EDGE (edge, &cfg->successors, block)
                irreducible_weight_set(cfg->blocks[cfg->successors.target[edge]],
                                       counts->of_node[cfg->successors.target[edge]]);
    }
}

/* Scales the entry count so that the estimates which follow from it add up to the real counts. */
static uint64_t corrected_entry_count(const Annotated *annotated)
{
    const InstrCounts *counts = annotated->counts;
    double real = 0, estimated = 0;
    for (uint32_t place = 0; place + 1 < counts->plan->node_count; place++) {
        real += (double)counts->of_node[counts->layout[place]];
        estimated += (double)annotated_estimate(annotated, annotated->blocks[counts->layout[place]]);
    }
    double scale = real / estimated;
    if (real == 0 || (scale > 0.999 && scale < 1.001))
        return annotated->entry_count;
    double scaled = 0.5 + (double)counts->of_node[0] * scale;
    uint64_t corrected = scaled >= 0x1p64 ? LARGEST_COUNT : MAX((uint64_t)scaled, 1);
    return corrected == counts->of_node[0] ? annotated->entry_count : corrected;
}

static FlowAnalysis flow_from_weights(const InstrFunction *function, bool has_new_blocks)
{
    BranchProbOptions options = function->prob_options;
    options.release = &function->placements->releases[0];
    options.ignore_library_calls = true;
    FlowAnalysis flow = function->flows[0];
    if (has_new_blocks || !flow.dominators)
        return flow_of_cfg(cfg_build(function->function, function->arena), &options, function->arena);
    flow.probs = branch_probs_compute(flow.cfg, flow.dominators, flow.loops, &options, function->arena);
    flow.freqs = block_freqs_compute(flow.probs, flow.loops, options.release, function->arena);
    return flow;
}

uint64_t annotate_counts(const InstrJob *job, const AnnotateContext *context, const InstrCounts *counts,
                         const InstrRecord *record)
{
    InstrFunction *function = counts->plan->function;
    Annotated annotated = {counts, plan_split_edges(counts->plan), .entry_count = counts->entry};
    annotate_selects(job, context, counts);
    annotate_branches(job, context, counts);
    if (!job->options->no_value_profiles)
        annotate_all_values(job, &function->sites, record);
    annotate_irreducible_headers(counts);

    bool corrects = job->options->fix_entry_count && function->cfg->walk.count > 1;
    if (!corrects && !inspects_annotation(job))
        return annotated.entry_count;
    annotated.flow = flow_from_weights(function, plan_split_count(counts->plan) > 0);
    inspect_counts(job, &annotated);
    if (corrects)
        annotated.entry_count = corrected_entry_count(&annotated);
    inspect_estimates(job, &annotated, &context->remarks, &context->thresholds);
    return annotated.entry_count;
}

/* A block that calls exit is covered though none of its successors is; the estimates cannot show that. */
static void verify_coverage(const InstrJob *job, const InstrFunction *function, const bool *covered,
                            uint64_t entry_count)
{
    const uint64_t *freqs = flow_from_weights(function, false).freqs->of_block;
    uint32_t wrong = 0;
    for (BlockId block = 0; block < function->cfg->block_count; block++)
        wrong += covered[block] != (block_count_from_freq(entry_count, freqs[0], freqs[block]) != 0);
    if (wrong)
        visit_warn(&job->body, "Found inconsistent block coverage for function %.*s in %u blocks.",
                   BYTES_ARG(job->body.function->global.name), wrong);
}

uint64_t annotate_coverage(const InstrJob *job, const InstrFunction *function, const InstrRecord *record)
{
    const Graph *out = &function->cfg->successors;
    const bool *covered = block_coverage_infer(function->coverage, record->counters, job->body.arena);
    uint32_t *weights = ARENA_ARRAY(job->body.arena, uint32_t, graph_edge_count(out));
    for (BlockId block = 0; block < out->node_count; block++) {
        GRAPH_EACH_EDGE (edge, out, block)
            weights[edge] = covered[out->target[edge]] || !covered[block];
        if (graph_degree(out, block) > 1)
            branch_weights_set(function->cfg->blocks[block]->last, weights + out->first[block],
                               graph_degree(out, block));
    }
    uint64_t entry_count = covered[0] ? COVERED_ENTRY_COUNT : 0;
    if (job->options->inspect.verify_freqs)
        verify_coverage(job, function, covered, entry_count);
    return entry_count;
}
