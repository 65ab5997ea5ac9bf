/* For each block the first rule that applies decides: branch weights, block estimates, then its comparison. */
#include "analysis/branch_prob.h"

#include "analysis/block_estimates.h"
#include "analysis/branch_hints.h"
#include "analysis/weights.h"

/* A loop is taken to run this many times for each time it is left. */
enum { ASSUMED_TRIP_COUNT = 31 };

/* One block's slots. */
typedef struct {
    BlockId block;
    uint32_t count;
    const BlockId *target;
    Probability *probability;
} Slots;

static bool is_never_taken(const BlockEstimates *estimates, const Slots *slots, uint32_t slot)
{
    return estimate_of_edge(estimates, estimates->cycle[slots->block], slots->target[slot]) == ESTIMATE_NEVER;
}

static void make_equal(const Slots *slots)
{
    Probability share = slots->count == 1 ? PROBABILITY_ONE : probability_of(1, slots->count);
    for (uint32_t slot = 0; slot < slots->count; slot++)
        slots->probability[slot] = share;
}

/* Turns the weights that stand in the slots into probabilities. Their sum is not zero. */
static void normalize(const Slots *slots, uint64_t sum, uint32_t least_after_scaling)
{
    uint32_t *weight = slots->probability;
    if (sum > UINT32_MAX) {
        uint64_t divisor = sum / UINT32_MAX + 1;
        sum = 0;
        for (uint32_t slot = 0; slot < slots->count; slot++) {
            weight[slot] = (uint32_t)MAX(weight[slot] / divisor, least_after_scaling);
            sum += weight[slot];
        }
    }
    for (uint32_t slot = 0; slot < slots->count; slot++)
        slots->probability[slot] = probability_of(weight[slot], sum);
}

/* Slots that lead only to `unreachable` keep the least probability, and the `live` others share the rest. */
static void starve_dead_slots(const BlockEstimates *estimates, const Slots *slots, uint32_t live)
{
    Probability had = 0, available = PROBABILITY_ONE, *probability = slots->probability;
    for (uint32_t slot = 0; slot < slots->count; slot++) {
        if (is_never_taken(estimates, slots, slot)) {
            probability[slot] = MIN(probability[slot], 1);
            available -= probability[slot];
        } else {
            had = probability_add(had, probability[slot]);
        }
    }
    for (uint32_t slot = 0; slot < slots->count; slot++)
        if (!is_never_taken(estimates, slots, slot))
            probability[slot] =
                had ? (Probability)(((uint64_t)available * probability[slot] + had / 2) / had) : available / live;
}

static bool follow_weights(const BlockEstimates *estimates, const Slots *slots, const IrInst *terminator, Arena *arena)
{
    if (!terminator->attachments)
        return false;
    BranchWeights weights = branch_weights_get(terminator, arena);
    if (weights.count != slots->count)
        return false;
    uint64_t sum = 0;
    uint32_t live = 0;
    for (uint32_t slot = 0; slot < slots->count; slot++) {
        sum += slots->probability[slot] = weights.items[slot];
        live += !is_never_taken(estimates, slots, slot);
    }
    if (sum && live)
        normalize(slots, sum, 0);
    else
        make_equal(slots);
    if (live && live < slots->count)
        starve_dead_slots(estimates, slots, live);
    return true;
}

static uint32_t reduced(uint32_t estimate, uint32_t divisor)
{
    if (estimate == ESTIMATE_NEVER)
        return estimate;
    return MAX((estimate == NO_ESTIMATE ? ESTIMATE_DEFAULT : estimate) / divisor, ESTIMATE_LEAST);
}

static bool follow_estimates(const BlockEstimates *estimates, const Slots *slots, const IrInst *terminator,
                             Arena *arena)
{
    uint32_t cycle = estimates->cycle[slots->block];
    unsigned unlikely =
        cycle < estimates->loops->count ? branch_self_defeating_slots(terminator, estimates->loops, arena) : 0;
    bool any = false;
    uint64_t sum = 0;
    for (uint32_t slot = 0; slot < slots->count; slot++) {
        uint32_t estimate = estimate_of_edge(estimates, cycle, slots->target[slot]);
        if (cycle_is_entered(estimates, estimates->cycle[slots->target[slot]], cycle))
            estimate = reduced(estimate, ASSUMED_TRIP_COUNT);
        if (unlikely && (unlikely >> slot & 1))
            estimate = reduced(estimate, 2);
        any |= estimate != NO_ESTIMATE;
        sum += slots->probability[slot] = estimate == NO_ESTIMATE ? ESTIMATE_DEFAULT : estimate;
    }
    if (!any || sum == 0)
        return false;
    normalize(slots, sum, ESTIMATE_LEAST);
    return true;
}

static bool follow_comparison(const Slots *slots, const IrInst *terminator, const BranchProbOptions *options)
{
    Probability taken = branch_comparison_guess(terminator, !options->ignore_library_calls);
    if (taken == NO_GUESS)
        return false;
    slots->probability[0] = taken;
    slots->probability[1] = PROBABILITY_ONE - taken;
    return true;
}

static Slots slots_of(const BranchProbs *probs, BlockId block)
{
    const Graph *out = &probs->cfg->successors;
    return (Slots){block, graph_degree(out, block), out->target + out->first[block],
                   probs->of_edge + out->first[block]};
}

/* Undecided slots are counted, so that their fraction is rounded only once. */
void branch_probs_sum_by_target(BranchProbs *probs, Arena *scratch)
{
    const Graph *out = &probs->cfg->successors;
    uint32_t *total = ARENA_ZEROED(scratch, uint32_t, out->node_count);
    memcpy(probs->to_target, probs->of_edge, graph_edge_count(out) * sizeof(Probability));
    for (BlockId block = 0; block < out->node_count; block++) {
        uint32_t count = graph_degree(out, block), first = out->first[block];
        if (count < 2 || (count == 2 && out->target[first] != out->target[first + 1]))
            continue;
        bool is_decided = probs->is_decided[block];
        GRAPH_EACH_EDGE (edge, out, block)
            total[out->target[edge]] = probability_add(total[out->target[edge]], is_decided ? probs->of_edge[edge] : 1);
        GRAPH_EACH_EDGE (edge, out, block)
            probs->to_target[edge] =
                is_decided ? total[out->target[edge]] : probability_of(total[out->target[edge]], count);
        GRAPH_EACH_EDGE (edge, out, block)
            total[out->target[edge]] = 0;
    }
}

BranchProbs *branch_probs_create(const Cfg *cfg, Arena *arena)
{
    BranchProbs *probs = ARENA_NEW(arena, BranchProbs);
    probs->cfg = cfg;
    probs->of_edge = ARENA_ARRAY(arena, Probability, graph_edge_count(&cfg->successors));
    probs->to_target = ARENA_ARRAY(arena, Probability, graph_edge_count(&cfg->successors));
    probs->is_decided = ARENA_ZEROED(arena, bool, cfg->block_count);
    return probs;
}

BranchProbs *branch_probs_compute(const Cfg *cfg, const DomTree *dominators, const Loops *loops,
                                  const BranchProbOptions *options, Arena *arena)
{
    BranchProbs *probs = branch_probs_create(cfg, arena);
    BranchProbOptions rules = *options;
    if (!rules.release)
        rules.release = &cfg->function->global.module->release;

    ArenaMark mark = arena_mark(arena);
    BlockEstimates estimates = {0};
    for (BlockId block = 0; block < cfg->block_count; block++) {
        Slots slots = slots_of(probs, block);
        if (slots.count > 1 && cfg_is_reachable(cfg, block)) {
            if (!estimates.loops)
                estimates = block_estimates_compute(cfg, dominators, loops, &rules, arena);
            const IrInst *terminator = cfg->blocks[block]->last;
            probs->is_decided[block] = (takes_branch_weights(terminator, rules.release) &&
                                        follow_weights(&estimates, &slots, terminator, arena)) ||
                                       follow_estimates(&estimates, &slots, terminator, arena) ||
                                       follow_comparison(&slots, terminator, &rules);
        }
        if (slots.count && !probs->is_decided[block])
            make_equal(&slots);
    }
    branch_probs_sum_by_target(probs, arena);
    arena_rewind(arena, mark);
    return probs;
}
