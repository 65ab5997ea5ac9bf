#include "passes/instr/function.h"

#include "ir/module.h"
#include "passes/instr/indirect_split.h"
#include "support/cursor.h"

#include <zlib.h>

#define HASH_BITS (HASH_CONTEXT_SENSITIVE - 1)

static Bytes name_with(const IrGlobal *global, const NameOptions *options, char separator, Arena *arena)
{
    bool is_local = ir_linkage_is_local(global->linkage);
    Bytes file = is_local ? name_strip_directories(global->module->source_filename, options) : BYTES("");
    return profile_name(arena, global->name, is_local, file, separator);
}

Bytes instr_profile_name(const IrGlobal *global, const NameOptions *options, Arena *arena)
{
    return name_with(global, options, name_separator(&global->module->release), arena);
}

Bytes instr_legacy_name(const IrGlobal *global, const NameOptions *options, Arena *arena)
{
    bool differs = global->module->release.semicolon_in_local_names && ir_linkage_is_local(global->linkage);
    return differs ? name_with(global, options, LEGACY_NAME_SEPARATOR, arena) : BYTES("");
}

static uint32_t count_critical_edges(const Cfg *cfg)
{
    uint32_t count = 0;
    for (BlockId block = 0; block < cfg->block_count; block++)
        GRAPH_EACH_EDGE (edge, &cfg->successors, block)
            count += cfg_is_critical(cfg, block, cfg->successors.target[edge]);
    return count;
}

static uint32_t checksum(const void *data, size_t size)
{
    return ~(uint32_t)crc32_z(0, data, size);
}

/* Numbers the blocks as they first appear in the edge list, and returns the checksum of the edges' targets. */
static uint32_t number_blocks(InstrFunction *f)
{
    const Graph *out = &f->cfg->successors;
    f->number = graph_no_nodes(out->node_count, f->arena);
    f->number[0] = 1;
    f->edge_count = 2;
    if (graph_degree(out, 0) == 0)
        return UINT32_MAX;

    uint32_t *targets = ARENA_ARRAY(f->arena, uint32_t, graph_edge_count(out)), numbered = 1;
    f->edge_count = 1 + graph_edge_count(out);
    for (BlockId block = 0; block < out->node_count; block++) {
        if (f->number[block] == NO_NODE)
            f->number[block] = ++numbered;
        f->edge_count += graph_degree(out, block) == 0;
        GRAPH_EACH_EDGE (edge, out, block) {
            if (f->number[out->target[edge]] == NO_NODE)
                f->number[out->target[edge]] = ++numbered;
            store_le32(&targets[edge], f->number[out->target[edge]]);
        }
    }
    return checksum(targets, graph_edge_count(out) * sizeof(uint32_t));
}

static uint32_t coverage_checksum(const InstrFunction *f)
{
    uint64_t *blocks = ARENA_ARRAY(f->arena, uint64_t, f->coverage->counted.count);
    for (size_t i = 0; i < f->coverage->counted.count; i++)
        store_le64(&blocks[i], f->coverage->counted.items[i]);
    return checksum(blocks, f->coverage->counted.count * sizeof(uint64_t));
}

static void compute_hash(InstrFunction *f)
{
    uint64_t shape = number_blocks(f), kind = f->options->context_sensitive ? HASH_CONTEXT_SENSITIVE : 0;
    uint64_t selects = f->sites.selects.count, calls = f->sites.values[VALUE_CALL_TARGET].count;
    uint64_t totals[] = {htole64(selects), htole64(calls), htole64(f->sites.values[VALUE_MEMOP_SIZE].count),
                         htole64(f->coverage ? coverage_checksum(f) : f->edge_count)};
    f->hash = ((((uint64_t)checksum(totals, sizeof totals) << 28) + shape) & HASH_BITS) | kind;
    f->old_hash = ((selects << 56 | calls << 48 | (uint64_t)f->edge_count << 32 | shape) & HASH_BITS) | kind;
    if (f->options->old_hash)
        f->hash = f->old_hash;
}

/* Releases judge branches alike, but for funclets and for the weights on callbr. */
static bool probabilities_may_differ(const InstrFunction *f)
{
    for (BlockId block = 0; block < f->cfg->block_count; block++)
        if (ir_opcode(f->cfg->blocks[block]->last) == OP_CALLBR)
            return true;
    return f->sites.has_funclets;
}

const FlowAnalysis *instr_function_flow(InstrFunction *function, uint32_t which)
{
    FlowAnalysis *flow = &function->flows[which];
    if (flow->cfg)
        return flow;
    BranchProbOptions options = function->prob_options;
    options.release = &function->placements->releases[which];
    if (function->flows[0].cfg && !probabilities_may_differ(function)) {
        *flow = function->flows[0];
        flow->freqs = block_freqs_rescaled(flow->freqs, flow->cfg, options.release, function->arena);
    } else {
        *flow = flow_of_cfg(function->cfg, &options, function->arena);
    }
    return flow;
}

/* LLVM analyses the function first and patches the results, so they cannot be put off. */
static void split_indirect_targets(InstrFunction *f)
{
    for (uint32_t which = 0; which < f->placements->count; which++)
        instr_function_flow(f, which);
    f->cfg = indirect_targets_split(f->flows, f->placements->count, &f->placements->releases[0], &f->atoms, f->arena);
    f->sites = sites_find(f->cfg, f->options, f->arena);
}

InstrFunction *instr_function_open(IrFunction *function, const PlanOptions *options, const Placements *placements,
                                   const BranchProbOptions *prob_options, Arena *arena)
{
    Cfg *cfg = cfg_build(function, arena);
    if (placements->releases[0].instrumentation_size_limits &&
        graph_edge_count(&cfg->successors) > options->critical_edge_limit &&
        count_critical_edges(cfg) > options->critical_edge_limit)
        return NULL;

    InstrFunction *f = ARENA_ARRAY(arena, InstrFunction, 1);
    *f =
        (InstrFunction){.function = function, .options = options, .placements = placements, .arena = arena, .cfg = cfg};
    if (prob_options)
        f->prob_options = *prob_options;
    f->sites = sites_find(cfg, options, arena);
    if (options->block_coverage)
        f->coverage = block_coverage_plan(cfg, options->entry_first, arena);
    else if (has_indirect_branch(cfg))
        split_indirect_targets(f);

    f->name = instr_profile_name(&function->global, &options->names, arena);
    f->legacy_name = instr_legacy_name(&function->global, &options->names, arena);
    compute_hash(f);
    return f;
}
