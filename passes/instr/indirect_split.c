#include "passes/instr/indirect_split.h"

#include "ir/build.h"
#include "ir/clone.h"
#include "ir/module.h"
#include "passes/instr/edge_split.h"
#include "passes/transform/surgery.h"
#include "support/saturate.h"

/* What one analysis says about a block. These are indexed by id, and new blocks get ids past the old ones. */
typedef struct {
    uint64_t freq;
    const Probability *slots;
    bool is_decided;
} BlockFlow;

typedef ARRAY(IrBlock *) BlockList;

typedef struct {
    IrFunction *function;
    const Release *release;
    Arena *arena;
    BlockFlow **flows;
    uint32_t flow_count;
    FreshAtoms *atoms;
} Splitter;

typedef struct {
    IrBlock *target, *body, *copy;
    IrBlock *indirect; /* the predecessor that ends in indirectbr */
    BlockList direct;  /* the others, once for each edge */
} Split;

static const Probability certain = PROBABILITY_ONE;

bool has_indirect_branch(const Cfg *cfg)
{
    for (BlockId block = 0; block < cfg->block_count; block++)
        if (ir_opcode(cfg->blocks[block]->last) == OP_INDIRECTBR)
            return true;
    return false;
}

static BlockList indirect_targets(const Cfg *cfg, Arena *arena)
{
    BlockList targets = {0};
    bool *listed = ARENA_ZEROED(arena, bool, cfg->block_count);
    for (BlockId block = 0; block < cfg->block_count; block++) {
        if (ir_opcode(cfg->blocks[block]->last) != OP_INDIRECTBR)
            continue;
        GRAPH_EACH_EDGE (edge, &cfg->successors, block) {
            BlockId target = cfg->successors.target[edge];
            if (!listed[target])
                ARRAY_PUSH(arena, &targets, cfg->blocks[target]);
            listed[target] = true;
        }
    }
    return targets;
}

/* Sorts the predecessors. False if the target does not qualify. */
static bool find_predecessors(const Splitter *s, Split *split)
{
    const IrInst *first = ir_first_non_phi(split->target);
    if (ir_is_eh_pad(first) || (first == split->target->first && !s->release->splits_targets_without_phis))
        return false;
    IR_EACH_USE (use, &split->target->value) {
        IrOpcode opcode = ir_opcode(use->user);
        if (opcode == OP_BR || opcode == OP_SWITCH)
            ARRAY_PUSH(s->arena, &split->direct, use->user->block);
        else if (opcode == OP_INDIRECTBR && !split->indirect)
            split->indirect = use->user->block;
        else
            return false;
    }
    return split->indirect && split->direct.count;
}

static IrInst *add_phi(IrPoint point, const IrInst *like, Bytes name)
{
    IrBuilder builder = {point, NULL};
    return ir_build(&builder, OP_PHI, like->value.type, NULL, 0, name);
}

static Bytes copy_name(const Splitter *s, Bytes name)
{
    return name.size ? arena_printf(s->arena, "%.*s.clone", BYTES_ARG(name)) : name;
}

static void copy_target(const Splitter *s, Split *split)
{
    split->copy = ir_block_create(s->function, copy_name(s, split->target->name));
    ir_block_place(split->copy, NULL);
    IrCloner cloner = {.into = s->function, .scratch = s->arena};
    IR_EACH_INST (inst, split->target) {
        IrInst *copy = ir_clone_inst(&cloner, inst, NULL);
        ir_clone_operands(&cloner, inst, copy);
        ir_clone_records(&cloner, inst, &copy->records);
        ir_set_name(s->function, &copy->value, copy_name(s, inst->name));
        ir_insert(copy, ir_at_end(split->copy));
    }
    ir_clone_finish(&cloner);
    fresh_atoms_assign(s->atoms, split->copy, s->arena);
}

static void redirect(IrInst *terminator, const IrBlock *from, IrBlock *to)
{
    for (uint32_t slot = 0; slot < ir_successor_count(terminator); slot++)
        if (ir_successor(terminator, slot) == from)
            ir_set_successor(terminator, slot, to);
}

static uint64_t freq_of_edges(const BlockFlow *flow, const IrBlock *source, const IrBlock *target)
{
    uint32_t count = ir_successor_count(source->last), matching = 0;
    Probability sum = 0;
    for (uint32_t slot = 0; slot < count; slot++) {
        if (ir_successor(source->last, slot) == target) {
            sum = probability_add(sum, flow->slots[slot]);
            matching++;
        }
    }
    return probability_scale(flow->is_decided ? sum : probability_of(matching, count), flow->freq);
}

/* The body inherits the target's values, the copy gets what the direct edges bring, and the target keeps the rest. */
static void patch_flow(BlockFlow *flow, const Split *split)
{
    BlockFlow *target = &flow[block_id(split->target)];
    flow[block_id(split->body)] = (BlockFlow){target->freq, target->slots, true};
    uint64_t direct = 0;
    ARRAY_EACH (from, &split->direct)
        direct = saturating_add(direct, freq_of_edges(&flow[block_id(*from)], *from, split->copy));
    flow[block_id(split->copy)] = (BlockFlow){direct, &certain, false};
    *target = (BlockFlow){saturating_sub(target->freq, direct), &certain, false};
}

static void remove_incoming(IrInst *phi, uint32_t index, const Release *release)
{
    uint32_t last = phi->operand_count - 1;
    if (release->removed_phi_entry_swapped) {
        ir_set_operand(phi, index, ir_operand(phi, last));
        ir_phi_set_block(phi, index, phi->incoming[last]);
        index = last;
    }
    ir_remove_operand(phi, index);
}

/* Each phi becomes three: one for the indirect edge, its copy for the others, and one that merges them in the body. */
static void divide_phis(const Splitter *s, const Split *split)
{
    IrInst *body_start = split->body->first, *copy = split->copy->first;
    IR_EACH_INST_SAFE (phi, split->target) {
        if (ir_opcode(phi) != OP_PHI)
            break;
        uint32_t index = ir_phi_index(phi, split->indirect);
        remove_incoming(copy, index, s->release);
        IrInst *indirect = add_phi(ir_before(phi), phi, BYTES("ind"));
        ir_phi_add(s->function, indirect, ir_operand(phi, index), split->indirect);
        IrInst *merged = add_phi(ir_ahead_of(body_start), phi, BYTES("merge"));
        ir_phi_add(s->function, merged, &indirect->value, split->target);
        ir_phi_add(s->function, merged, &copy->value, split->copy);
        if (s->release->split_phis_keep_locations)
            indirect->location = merged->location = phi->location;
        ir_replace_uses(&phi->value, &merged->value);
        ir_erase(phi);
        copy = copy->next;
    }
}

static void split_target(const Splitter *s, IrBlock *target)
{
    Split split = {.target = target};
    if (!find_predecessors(s, &split))
        return;
    IrInst *first = ir_first_non_phi(target);
    split.body = ir_block_split(first, BYTES(".split"));
    target->last->location = surgery_plain_location(s->function->global.module, location_for_code_before(first));
    if (s->release->split_leaves_debug_records) {
        target->last->records = first->records;
        first->records = NULL;
        ir_touch(first);
    }
    copy_target(s, &split);
    if (split.indirect == target)
        split.indirect = split.body;
    ARRAY_EACH (from, &split.direct) {
        if (*from == target)
            *from = split.body;
        redirect((*from)->last, target, split.copy);
    }
    for (uint32_t i = 0; i < s->flow_count; i++)
        patch_flow(s->flows[i], &split);
    divide_phis(s, &split);
}

static BlockFlow *flow_by_block(const FlowAnalysis *flow, size_t id_limit, Arena *arena)
{
    BlockFlow *blocks = ARENA_ARRAY(arena, BlockFlow, id_limit);
    for (BlockId block = 0; block < flow->cfg->block_count; block++)
        blocks[block] =
            (BlockFlow){flow->freqs->of_block[block], flow->probs->of_edge + flow->cfg->successors.first[block],
                        flow->probs->is_decided[block]};
    return blocks;
}

/* `former_id` is by block of `cfg`. New blocks are in no loop. */
static FlowAnalysis renumbered(const FlowAnalysis *old, const BlockFlow *blocks, Cfg *cfg, const uint32_t *former_id,
                               Arena *arena)
{
    FlowAnalysis flow = {.cfg = cfg, .probs = branch_probs_create(cfg, arena), .freqs = ARENA_NEW(arena, BlockFreqs)};
    flow.freqs->of_block = ARENA_ARRAY(arena, uint64_t, cfg->block_count);
    flow.freqs->is_irreducible_header = ARENA_ZEROED(arena, bool, cfg->block_count);
    flow.loops = ARENA_COPY(arena, Loops, old->loops, 1);
    flow.loops->items = ARENA_COPY(arena, Loop, old->loops->items, old->loops->count);
    flow.loops->innermost = graph_no_nodes(cfg->block_count, arena);
    for (uint32_t loop = 0; loop < flow.loops->count; loop++)
        flow.loops->items[loop].header = block_id(old->cfg->blocks[old->loops->items[loop].header]);

    for (BlockId block = 0; block < cfg->block_count; block++) {
        uint32_t former = former_id[block];
        flow.freqs->of_block[block] = blocks[former].freq;
        flow.probs->is_decided[block] = blocks[former].is_decided;
        GRAPH_EACH_EDGE (edge, &cfg->successors, block)
            flow.probs->of_edge[edge] = blocks[former].slots[edge - cfg->successors.first[block]];
        if (former < old->cfg->block_count) {
            flow.freqs->is_irreducible_header[block] = old->freqs->is_irreducible_header[former];
            flow.loops->innermost[block] = old->loops->innermost[former];
        }
    }
    branch_probs_sum_by_target(flow.probs, arena);
    return flow;
}

Cfg *indirect_targets_split(FlowAnalysis *flows, uint32_t flow_count, const Release *release, FreshAtoms *atoms,
                            Arena *arena)
{
    IrFunction *function = flows->cfg->function;
    BlockList targets = indirect_targets(flows->cfg, arena);
    Splitter s = {function, release, arena, ARENA_ARRAY(arena, BlockFlow *, flow_count), flow_count, atoms};
    for (uint32_t i = 0; i < flow_count; i++)
        s.flows[i] = flow_by_block(&flows[i], function->block_limit + 2 * targets.count, arena);
    ARRAY_EACH (target, &targets)
        split_target(&s, *target);

    U32Array former_ids = {0};
    IR_EACH_BLOCK (block, function)
        ARRAY_PUSH(arena, &former_ids, block_id(block));
    Cfg *cfg = cfg_build(function, arena);
    for (uint32_t i = 0; i < flow_count; i++)
        flows[i] = renumbered(&flows[i], s.flows[i], cfg, former_ids.items, arena);
    return cfg;
}
