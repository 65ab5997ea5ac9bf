/* Deciding about, and inlining, one call. */
#include "passes/sample/early_inline.h"

#include "ir/call.h"
#include "ir/debug.h"
#include "passes/icall/icall.h"
#include "passes/inline/decision.h"
#include "passes/sample/probe.h"
#include "passes/transform/promote_call.h"
#include "support/memory.h"
#include "support/saturate.h"

static const char *pass_name(const SampleOptions *options)
{
    if (!options->inlining.name_phase_in_remarks)
        return "sample-profile-inline";
    return options->thinlto_pre_link ? "prelink-sample-profile" : "main-sample-profile";
}

/* Cheap cold calls get their remarks even if nothing is inlined. */
static bool asks_for_costs(const SampleInlineOptions *options)
{
    return !options->disabled || (options->by_size.on && !options->prioritized.on);
}

EarlyInliner *early_inliner_create(Loader *loader)
{
    EarlyInliner *inliner = ARENA_NEW(&loader->arena, EarlyInliner);
    const SampleInlineOptions *options = inliner->options = &loader->options->inlining;
    if (!replay_open(&options->replay, &inliner->replay, loader->err))
        return NULL;
    if (asks_for_costs(options) && !loader_count_uses(loader, &inliner->uses)) {
        replay_close(inliner->replay);
        return NULL;
    }
    inliner->loader = loader;
    inliner->remarks = remarks_pass(loader->context->remarks, pass_name(loader->options));
    inliner->promotion_remarks = remarks_pass(loader->context->remarks, "pgo-icall-prom");
    inliner->whole_cost_options = options->cost;
    inliner->whole_cost_options.full_cost = true;
    inliner->whole_cost_options.allow_recursive_call = options->recursive.on;
    inliner->whole_cost = cost_model_create(loader->module, &inliner->whole_cost_options, NULL, &inliner->uses);
    inliner->quick_cost = cost_model_create(loader->module, &options->cost, NULL, &inliner->uses);
    inliner->workspace = inline_workspace_create(loader->module, loader->context);
    return inliner;
}

void early_inliner_destroy(EarlyInliner *inliner)
{
    inline_workspace_destroy(inliner->workspace);
    cost_model_destroy(inliner->quick_cost);
    cost_model_destroy(inliner->whole_cost);
    global_uses_free(&inliner->uses);
    replay_close(inliner->replay);
}

bool early_can_inline(const IrFunction *callee)
{
    return callee && ir_has_body(callee) && md_attached(callee->global.attachments, ATTACH_DBG);
}

static bool is_inside(const MdNode *location, const IrFunction *function)
{
    const MdNode *subprogram = md_attached(function->global.attachments, ATTACH_DBG);
    for (int depth = 0; location && depth < SAMPLE_DEPTH_LIMIT; depth++) {
        IrLocation fields = ir_location(location);
        if (ir_scope_subprogram(fields.scope) == subprogram)
            return true;
        location = fields.inlined_at;
    }
    return location;
}

static ReplayAdvice advice_on(const EarlyInliner *inliner, const IrInst *call)
{
    const IrFunction *callee = inliner->replay ? ir_called_function(call) : NULL;
    if (!callee)
        return REPLAY_NO_ADVICE;
    ReplayAdvice advice = replay_advise(inliner->replay, call->block->function, callee->global.name, call->location);
    /* Inlining everything would never finish with a recursive callee. */
    bool may_recur =
        advice == REPLAY_ALWAYS && early_can_inline(callee) && (!call->location || is_inside(call->location, callee));
    return may_recur ? REPLAY_NEVER : advice;
}

static bool advises_inlining(ReplayAdvice advice)
{
    return advice == REPLAY_INLINED || advice == REPLAY_ALWAYS;
}

bool early_is_replayed(const EarlyInliner *inliner, const IrInst *call)
{
    return advises_inlining(advice_on(inliner, call));
}

static InlineCost evaluate(EarlyInliner *inliner, CostModel *model, IrInst *call)
{
    IrFunction *callee = ir_called_function(call);
    if (!ir_has_body(callee) || !loader_load(inliner->loader, callee))
        return inline_cost_fixed(COST_NEVER, NULL);
    return cost_model_evaluate(model, call, callee);
}

bool early_is_cheap(EarlyInliner *inliner, IrInst *call)
{
    InlineCost cost = evaluate(inliner, inliner->quick_cost, call);
    return cost.kind == COST_ALWAYS || (cost.kind == COST_VARIABLE && cost.cost <= inliner->options->cold_threshold);
}

static InlineCost decide(EarlyInliner *inliner, const Candidate *candidate)
{
    const SampleInlineOptions *options = inliner->options;
    ReplayAdvice advice = advice_on(inliner, candidate->call);
    if (advice != REPLAY_NO_ADVICE)
        return advises_inlining(advice) ? inline_cost_fixed(COST_ALWAYS, "previously inlined")
                                        : inline_cost_fixed(COST_NEVER, "not previously inlined");
    bool cold = options->prioritized.on && candidate->count <= inliner->loader->hotness.thresholds.hot;
    if (cold && !options->by_size.on)
        return inline_cost_fixed(COST_NEVER, "cold callsite");
    InlineCost cost = evaluate(inliner, inliner->whole_cost, candidate->call);
    if (cost.kind != COST_VARIABLE)
        return cost;
    const FunctionSamples *samples = candidate->samples;
    if (options->use_preinliner.on && samples && samples->attributes & SAMPLE_SHOULD_BE_INLINED &&
        !(samples->state & SAMPLES_SYNTHETIC))
        return inline_cost_fixed(COST_ALWAYS, "preinliner");
    return inline_cost_variable(cost.cost, cold ? options->cold_threshold : options->hot_threshold);
}

static void note_change(EarlyInliner *inliner)
{
    cost_model_forget(inliner->whole_cost, inliner->job->function);
    cost_model_forget(inliner->quick_cost, inliner->job->function);
}

/* Either part of the call's block may become a new one. Its frequency stays with the part before the call. */
static const InlineOutcome *inline_in_place(EarlyInliner *inliner, IrInst *call)
{
    const SampleJob *job = inliner->job;
    const IrBlock *block = call->block, *above = block->previous;
    const InlineOutcome *outcome = inline_call(inliner->workspace, call, &(InlineRequest){.merge_attributes = true});
    if (job->frequencies) {
        uint64_t frequency = kept_freq(job->frequencies, block);
        kept_freq_set(job->frequencies, block, 0, &inliner->loader->scratch);
        kept_freq_set(job->frequencies, above ? above->next : job->function->first, frequency,
                      &inliner->loader->scratch);
    }
    return outcome;
}

static const InlineOutcome *inline_candidate(EarlyInliner *inliner, const Candidate *candidate)
{
    const InlineOutcome *outcome = inline_in_place(inliner, candidate->call);
    ARRAY_EACH (reference, &outcome->references)
        for (int32_t left = abs(reference->change); left; left--)
            global_uses_note_value(&inliner->uses, reference->constant, reference->change > 0 ? 1 : -1);
    note_change(inliner);
    inliner->changed = true;
    if (inliner->loader->lookup.contexts && candidate->samples)
        candidate->samples->state |= SAMPLES_INLINED;
    Probe probe;
    if (candidate->share < 1)
        ARRAY_EACH (call, &outcome->calls)
            if (probe_of(*call, &probe))
                probe_set_call_factor(*call, probe.factor * candidate->share);
    return outcome;
}

const InlineOutcome *early_try_inline(EarlyInliner *inliner, const Candidate *candidate)
{
    if (inliner->options->disabled)
        return NULL;
    Loader *loader = inliner->loader;
    IrFunction *callee = ir_called_function(candidate->call);
    InlineDecision decision = {.caller = inliner->job->function,
                               .callee = callee,
                               .location = candidate->call->location,
                               .cost = decide(inliner, candidate)};
    if (decision.cost.kind == COST_NEVER) {
        Remark *remark =
            inline_remark_begin(loader->context->remarks, &inliner->remarks, REMARK_ANALYSIS, "InlineFail", &decision);
        if (remark) {
            remark_text(remark, "incompatible inlining");
            remark_emit(remark);
        }
    }
    if (!inline_cost_allows(&decision.cost) || !loader_settle(loader, callee) || inline_call_obstacle(candidate->call))
        return NULL;
    const InlineOutcome *outcome = inline_candidate(inliner, candidate);
    decision.inlined = true;
    decision.samples = candidate->count;
    if (!decision.samples && candidate->samples)
        decision.samples = lookup_entry_estimate(&loader->lookup, candidate->samples);
    inline_remark_inlined(loader->context->remarks, &inliner->remarks, &decision, true);
    return outcome;
}

const InlineOutcome *early_try_promote(EarlyInliner *inliner, const Candidate *candidate, uint64_t total,
                                       uint64_t *remaining)
{
    Loader *loader = inliner->loader;
    uint32_t limit = inliner->options->max_promotions;
    IrFunction *callee = sample_binding_function(loader->binding, candidate->samples->name);
    if (inliner->options->disabled || !early_can_inline(callee) || !sample_is_requested(callee) ||
        callee == inliner->job->function)
        return NULL;
    uint64_t guid = hash_md5(callee->global.name);
    if (call_targets_forbid(candidate->call, guid, limit, &loader->scratch) ||
        promote_call_obstacle(inline_workspace_layout(inliner->workspace), candidate->call, callee))
        return NULL;
    call_targets_mark_promoted(candidate->call, guid, limit, &loader->scratch);
    Candidate direct = *candidate;
    direct.call = icall_promote(candidate->call, callee, candidate->count, *remaining, false);
    Remark *remark = remark_begin(loader->context->remarks, &inliner->promotion_remarks, REMARK_PASSED, "Promoted",
                                  inliner->job->function, candidate->call->location);
    if (remark) {
        icall_describe_promotion(remark, callee, candidate->count, *remaining);
        remark_emit(remark);
    }
    global_uses_note_inst(&inliner->uses, direct.call, 1);
    global_uses_note_value(&inliner->uses, &callee->global.value, 1);
    note_change(inliner);
    *remaining = saturating_sub(*remaining, candidate->count);
    const InlineOutcome *outcome = ir_called_function(direct.call) ? early_try_inline(inliner, &direct) : NULL;
    /* The indirect call keeps its whole share, which later scales the counts of its other targets. */
    if (!outcome)
        probe_set_call_factor(direct.call, total ? (float)candidate->count / (float)total : 1);
    return outcome;
}

void early_import(EarlyInliner *inliner, const IrInst *call, const FunctionSamples *samples)
{
    Loader *loader = inliner->loader;
    const Thresholds *thresholds = &loader->hotness.thresholds;
    bool replayed = early_is_replayed(inliner, call);
    uint64_t hot = thresholds->known ? thresholds->hot : UINT64_MAX;
    if (samples)
        loader_note_imports(loader, inliner->job, samples, replayed ? 0 : hot);
    else if (replayed)
        ARRAY_PUSH(&loader->arena, &inliner->job->imports, hash_md5(ir_called_function(call)->global.name));
}

void early_decline(EarlyInliner *inliner, IrInst *call, FunctionSamples *samples)
{
    Arena *scratch = &inliner->loader->scratch;
    MapValue *place = int_map_put(scratch, &inliner->declined_places, (uintptr_t)call, NULL);
    if (place->number)
        return;
    ARRAY_PUSH(scratch, &inliner->declined, (Candidate){call, samples});
    place->number = inliner->declined.count;
}

FunctionSamples *early_declined_samples(const EarlyInliner *inliner, const IrInst *call)
{
    const MapValue *place = int_map_find(&inliner->declined_places, (uintptr_t)call);
    return place && place->number ? inliner->declined.items[place->number - 1].samples : NULL;
}

void early_forget_declined(EarlyInliner *inliner, const IrInst *call)
{
    MapValue *place = int_map_find(&inliner->declined_places, (uintptr_t)call);
    if (!place || !place->number)
        return;
    inliner->declined.items[place->number - 1].call = NULL;
    place->number = 0;
}

void early_remark(const EarlyInliner *inliner, const IrInst *call, const char *name, const char *text,
                  const char *detail)
{
    const IrFunction *caller = inliner->job->function;
    Remark *remark = remark_begin(inliner->loader->context->remarks, &inliner->remarks, REMARK_ANALYSIS, name, caller,
                                  call->location);
    if (!remark)
        return;
    remark_text(remark, text);
    if (detail)
        remark_text(remark, detail);
    remark_function(remark, "Callee", ir_called_function(call));
    remark_text(remark, "' into '");
    remark_function(remark, "Caller", caller);
    remark_text(remark, "'");
    remark_emit(remark);
}

static void outline_declined(EarlyInliner *inliner)
{
    ARRAY_EACH (declined, &inliner->declined) {
        IrFunction *callee = declined->call ? ir_called_function(declined->call) : NULL;
        if (!callee || !ir_has_body(callee))
            continue;
        early_remark(inliner, declined->call, "NotInline", "previous inlining not repeated: '", NULL);
        if (declined->samples)
            loader_outline(inliner->loader, callee, declined->samples);
    }
}

bool early_inliner_run(EarlyInliner *inliner, SampleJob *job)
{
    inliner->job = job;
    inliner->changed = false;
    memset(&inliner->declined, 0, sizeof inliner->declined);
    inliner->declined_places = (IntMap){0};
    lookup_begin(&inliner->loader->lookup, job->samples);
    if (inliner->options->prioritized.on)
        early_inline_by_priority(inliner);
    else
        early_inline_hot_blocks(inliner);
    /* Contexts are merged later, when their function's turn comes. */
    if (!inliner->loader->lookup.contexts)
        outline_declined(inliner);
    /* Weighing renumbers the blocks. */
    note_change(inliner);
    return inliner->changed;
}
