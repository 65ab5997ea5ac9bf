/* The strategy for line-based profiles: in rounds, inline every profiled call in a block that has a hot one. */
#include "ir/call.h"
#include "passes/sample/early_inline.h"

typedef ARRAY(IrInst *) Calls;

/* Appends the block's candidates backwards. */
static void pick_calls(EarlyInliner *inliner, const IrBlock *block, Calls *picked)
{
    Loader *loader = inliner->loader;
    Calls all = {0}, cheap = {0};
    bool hot = inliner->replay;
    IR_EACH_INST (inst, block) {
        if (!ir_is_call(inst) || ir_is_intrinsic_call(inst))
            continue;
        FunctionSamples *samples = lookup_callee(&loader->lookup, inst);
        if (samples || early_is_replayed(inliner, inst))
            ARRAY_PUSH(&loader->scratch, &all, inst);
        if (!samples)
            continue;
        if (loader->lookup.contexts || samples_entry_estimate(samples, false))
            early_decline(inliner, inst, samples);
        hot |= loader_is_hot_inlinee(loader, inliner->job, samples);
        if (!hot && inliner->options->by_size.on && ir_called_function(inst) && early_is_cheap(inliner, inst))
            ARRAY_PUSH(&loader->scratch, &cheap, inst);
    }
    Calls *chosen = hot ? &all : &cheap;
    ARRAY_EACH (call, chosen)
        if (ir_called_function(*call))
            early_remark(inliner, *call, "InlineAttempt", "previous inlining reattempted for ",
                         hot ? "hotness: '" : "size: '");
    while (chosen->count)
        ARRAY_PUSH(&loader->scratch, picked, ARRAY_POP(chosen));
}

static bool inline_indirect(EarlyInliner *inliner, IrInst *call)
{
    Loader *loader = inliner->loader;
    IndirectCallees callees = lookup_indirect_callees(&loader->lookup, call, &loader->scratch);
    uint64_t remaining = callees.total;
    bool inlined = false;
    for (size_t i = 0; i < callees.count; i++) {
        FunctionSamples *samples = callees.items[i];
        Candidate candidate = {call, samples, lookup_entry_estimate(&loader->lookup, samples), 1};
        if (loader->options->thinlto_pre_link)
            early_import(inliner, call, samples);
        else if (loader_is_hot_inlinee(loader, inliner->job, samples))
            inlined |= early_try_promote(inliner, &candidate, remaining, &remaining) != NULL;
    }
    return inlined;
}

static bool inline_one(EarlyInliner *inliner, IrInst *call)
{
    const IrFunction *callee = ir_called_function(call);
    if (callee == inliner->job->function)
        return false;
    if (ir_call_is_indirect(call))
        return inline_indirect(inliner, call);
    if (early_can_inline(callee))
        return early_try_inline(inliner, &(Candidate){call, early_declined_samples(inliner, call), 0, 1});
    if (inliner->loader->options->thinlto_pre_link)
        early_import(inliner, call, lookup_callee(&inliner->loader->lookup, call));
    return false;
}

void early_inline_hot_blocks(EarlyInliner *inliner)
{
    Calls picked = {0};
    for (bool progress = true; progress && !inliner->loader->failed;) {
        progress = false;
        IR_EACH_BLOCK (block, inliner->job->function)
            pick_calls(inliner, block, &picked);
        /* The last block comes first, but the calls of each block in their order. */
        while (picked.count) {
            IrInst *call = ARRAY_POP(&picked);
            if (inline_one(inliner, call)) {
                early_forget_declined(inliner, call);
                progress = true;
            }
        }
    }
}
