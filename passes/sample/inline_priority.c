/* The strategy for probes and contexts: always the most frequent call next, until the function is too large. */
#include "ir/call.h"
#include "passes/sample/early_inline.h"
#include "passes/sample/probe.h"
#include "support/llvm_order/heap.h"
#include "support/saturate.h"

static bool comes_later(const Candidate *a, const Candidate *b)
{
    if (a->count != b->count)
        return a->count < b->count;
    if (!a->samples || !b->samples)
        return a->samples;
    if (a->samples->body.count != b->samples->body.count)
        return a->samples->body.count > b->samples->body.count;
    return sample_name_guid(a->samples->name) < sample_name_guid(b->samples->name);
}

DEFINE_HEAP(candidates, Candidate, comes_later)

typedef struct {
    EarlyInliner *inliner;
    Loader *loader;
    ARRAY(Candidate) heap;
    uint32_t size_limit;
    uint32_t size, value_limit; /* when the function was last measured */
} Queue;

static void offer(Queue *queue, IrInst *call)
{
    Loader *loader = queue->loader;
    if (ir_is_intrinsic_call(call))
        return;
    FunctionSamples *samples = lookup_callee(&loader->lookup, call);
    if (!samples && !early_is_replayed(queue->inliner, call))
        return;
    Probe probe;
    float share = probe_of(call, &probe) ? probe.factor : 1;
    uint64_t count = samples ? probe_share(lookup_entry_estimate(&loader->lookup, samples), share) : 0;
    ARRAY_PUSH(&loader->scratch, &queue->heap, (Candidate){call, samples, count, share});
    candidates_rise(queue->heap.items, queue->heap.count);
}

static bool follow_up(Queue *queue, const Candidate *candidate, const InlineOutcome *outcome)
{
    if (!outcome) {
        early_decline(queue->inliner, candidate->call, candidate->samples);
        return false;
    }
    ARRAY_EACH (call, &outcome->calls)
        offer(queue, *call);
    return true;
}

/* Each promotion adds a test to the call, so only a few dominant targets are worth it. */
static void inline_indirect(Queue *queue, Candidate candidate)
{
    Loader *loader = queue->loader;
    const SampleInlineOptions *options = queue->inliner->options;
    IndirectCallees callees = lookup_indirect_callees(&loader->lookup, candidate.call, &loader->scratch);
    uint64_t remaining = probe_share(callees.total, candidate.share);
    uint32_t inlined = 0;
    for (size_t i = 0; i < callees.count; i++) {
        candidate.samples = callees.items[i];
        if (loader->options->thinlto_pre_link) {
            early_import(queue->inliner, candidate.call, candidate.samples);
            continue;
        }
        candidate.count = probe_share(lookup_entry_estimate(&loader->lookup, candidate.samples), candidate.share);
        bool minor = saturating_mul(candidate.count, 100) < saturating_mul(callees.total, options->relative_hotness);
        if ((minor && inlined >= options->relative_hotness_skip) ||
            !count_is_hot(&loader->hotness.thresholds, candidate.count))
            break;
        inlined +=
            follow_up(queue, &candidate, early_try_promote(queue->inliner, &candidate, callees.total, &remaining));
    }
}

static void inline_one(Queue *queue, Candidate candidate)
{
    EarlyInliner *inliner = queue->inliner;
    const IrFunction *callee = ir_called_function(candidate.call);
    if (callee == inliner->job->function)
        return;
    if (ir_call_is_indirect(candidate.call))
        inline_indirect(queue, candidate);
    else if (early_can_inline(callee))
        follow_up(queue, &candidate, early_try_inline(inliner, &candidate));
    else if (queue->loader->options->thinlto_pre_link)
        early_import(inliner, candidate.call, lookup_callee(&queue->loader->lookup, candidate.call));
}

static void measure(Queue *queue)
{
    const IrFunction *function = queue->inliner->job->function;
    queue->value_limit = function->value_limit;
    queue->size = 0;
    IR_EACH_BLOCK (block, function)
        IR_EACH_INST (inst, block)
            queue->size += !ir_is_debug_or_probe(inst);
}

/* Every new instruction takes a new id, which bounds the growth without counting again. */
static bool has_room(Queue *queue)
{
    uint32_t created = queue->inliner->job->function->value_limit - queue->value_limit;
    if ((uint64_t)queue->size + created < queue->size_limit)
        return true;
    if (created)
        measure(queue);
    return queue->size < queue->size_limit;
}

void early_inline_by_priority(EarlyInliner *inliner)
{
    const SampleInlineOptions *options = inliner->options;
    Queue queue = {.inliner = inliner, .loader = inliner->loader, .size_limit = UINT32_MAX};
    IR_EACH_BLOCK (block, inliner->job->function)
        IR_EACH_INST (inst, block)
            if (ir_is_call(inst))
                offer(&queue, inst);
    if (queue.heap.count && !inliner->replay && options->least_size_limit != UINT32_MAX) {
        measure(&queue);
        uint64_t grown = (uint64_t)queue.size * options->growth_limit;
        queue.size_limit = (uint32_t)MAX(MIN(grown, options->most_size_limit), options->least_size_limit);
    }
    while (queue.heap.count && !queue.loader->failed && has_room(&queue))
        inline_one(&queue, candidates_take(queue.heap.items, &queue.heap.count));
}
