/* The bottom-up inliner. For each SCC it lists the calls, and works through the list while inlining appends the calls
 * that it copies. So every function of a cycle gets one round before any gets a second. */
#include "analysis/call_graph.h"
#include "analysis/weights.h"
#include "ir/call.h"
#include "passes/inline/advice.h"
#include "passes/inline/import_stats.h"
#include "passes/transform/promote_call.h"

#include <inttypes.h>

/* The callees through which a call came to be where it is, the latest first. */
typedef struct Origin {
    const IrFunction *callee;
    const struct Origin *earlier;
    const IrInst *call;
} Origin;

typedef struct {
    CallSite site;
    const Origin *origin;
} Candidate;

typedef struct {
    InlineSession session;
    Adviser adviser;
    CallGraph *graph;
    ImportStats *stats;
    IntMap split_from; /* function and SCC, where inlining into that function has split that SCC */

    /* Of the current visit. */
    Arena arena;
    CallScc *scc;
    ARRAY(Candidate) candidates;
    IrFunctionArray inlined; /* into the current caller */
    IrFunctionArray dead, unused_in_comdats;
} Inliner;

InlinerOptions inliner_default_options(void)
{
    return (InlinerOptions){
        .cost = inline_cost_default_options(),
        .replay = {.format = SITE_LINE_COLUMN_DISCRIMINATOR},
        .intra_scc_multiplier = 2,
        .deferral_scale = 2,
    };
}

static uint64_t split_key(const IrFunction *function, const CallScc *scc)
{
    return (uint64_t)function->global.value.id << 32 | scc->id;
}

/* On a worker, while the body is in its cache: what the walk, which runs on one thread, will need to know. */
static void prepare_body(void *context, IrFunction *function, size_t index, uint32_t worker)
{
    InlineSession *session = context;
    session_scan_body(session, function, index, worker);
    bool has_candidate = false;
    ARRAY_EACH (call, &session_function(session, function)->calls)
        has_candidate |= session_function(session, ir_called_function(*call))->is_defined;
    Arena *scratch = &session->workers[worker].scratch;
    if (has_candidate && !ir_function_has_attr(function, ATTR_OPTNONE))
        cost_model_frequencies(session->model, function, scratch);
    cost_model_prepare_callee(session->model, function, scratch);
}

static bool is_watched(const Inliner *inliner, const IrInst *call)
{
    const InlineListener *listener = &inliner->adviser.options->listener;
    return listener->hear && listener->watches(listener->context, call->block->function, ir_called_function(call));
}

static ProfileCount count_for_listener(Inliner *inliner, const IrInst *call)
{
    ProfileCount of_block = cost_model_block_count(inliner->session.model, call->block);
    ProfileCount own = hotness_call_count(&inliner->session.hotness, call, of_block);
    return own.known ? own : of_block;
}

static void tell_listener(const Inliner *inliner, Candidate candidate, const InlineDecision *decision)
{
    const InlineListener *listener = &inliner->adviser.options->listener;
    listener->hear(listener->context, candidate.site.call, candidate.origin ? candidate.origin->call : NULL, decision);
}

static void tell_never(Inliner *inliner, Candidate candidate, const char *reason)
{
    const IrInst *call = candidate.site.call;
    if (!is_watched(inliner, call))
        return;
    InlineDecision decision = session_consider(&inliner->session, call);
    decision.count = count_for_listener(inliner, call);
    decision.cost = inline_cost_fixed(COST_NEVER, reason);
    tell_listener(inliner, candidate, &decision);
}

/* The decision itself stays that of a run without a listener. */
static void tell_refusal(Inliner *inliner, Candidate candidate, InlineDecision decision)
{
    InlineSession *session = &inliner->session;
    if (decision.cost.is_partial) {
        session->cost_options.full_cost = true;
        IrInst *call = candidate.site.call;
        InlineCost whole = cost_model_evaluate(session->model, call, ir_called_function(call));
        session->cost_options.full_cost = false;
        if (!inline_cost_allows(&whole))
            decision.cost = whole;
    }
    tell_listener(inliner, candidate, &decision);
}

static void list_candidates(Inliner *inliner, IrFunction *caller)
{
    CallList calls = session_direct_calls(&inliner->session, caller);
    ARRAY_EACH (call, &calls) {
        Candidate candidate = {{*call, caller}};
        if (ir_has_body(ir_called_function(*call))) {
            ARRAY_PUSH(&inliner->arena, &inliner->candidates, candidate);
            continue;
        }
        adviser_report_undefined(&inliner->adviser, *call);
        tell_never(inliner, candidate, "unavailable definition");
    }
}

/* Whether inlining could go on for ever, within this visit or across visits. */
static bool would_unroll_recursion(Inliner *inliner, Candidate candidate, const IrFunction *callee)
{
    for (const Origin *origin = candidate.origin; origin; origin = origin->earlier) {
        if (origin->callee == callee) {
            adviser_annotate(&inliner->adviser, candidate.site.call, "recursive", NULL);
            call_add_attr(candidate.site.call, (Attr){ATTR_NOINLINE});
            return true;
        }
    }
    if (call_graph_scc(inliner->graph, callee) != inliner->scc ||
        !int_map_find(&inliner->split_from, split_key(candidate.site.caller, inliner->scc)))
        return false;
    adviser_annotate(&inliner->adviser, candidate.site.call, "recursive SCC split", NULL);
    return true;
}

static InlineRequest request_for(Inliner *inliner, const IrInst *call, IrFunction *callee)
{
    InlineSession *session = &inliner->session;
    Arena *scratch = &session->workers[0].scratch;
    InlineRequest request = {0};
    if (session->has_hotness)
        request.call_count =
            hotness_call_count(&session->hotness, call, cost_model_block_count(session->model, call->block)).value;
    const U64Array *inner = cost_model_frequencies(session->model, callee, scratch);
    /* A function that is inlined into itself must not see its own table grow. */
    bool is_own = callee == call->block->function;
    request.callee_frequencies = (InlineFrequencies){
        is_own ? ARENA_COPY(&inliner->arena, uint64_t, inner->items, inner->count) : inner->items, inner->count};
    request.caller_frequencies = cost_model_frequencies(session->model, call->block->function, scratch);
    return request;
}

static void add_copied_call(Inliner *inliner, IrInst *call, const Origin *origin, int64_t multiplier)
{
    InlineSession *session = &inliner->session;
    const IrValue *pointer = ir_callee(call);
    if (!ir_called_function(call) && promote_call_by_vtable(inline_workspace_layout(session->workspace), call)) {
        global_uses_note_value(&session->uses, pointer, -1);
        global_uses_note_value(&session->uses, ir_callee(call), 1);
    }
    const IrFunction *callee = ir_called_function(call);
    Candidate candidate = {{call, call->block->function}, origin};
    if (callee && !ir_has_body(callee) && !bytes_starts_with(callee->global.name, BYTES("llvm.")))
        tell_never(inliner, candidate, "unavailable definition");
    if (!callee || !ir_has_body(callee))
        return;
    ARRAY_PUSH(&inliner->arena, &inliner->candidates, candidate);
    /* Each further step round another cycle costs more, or the whole cycle would be unrolled here. */
    const CallScc *cycle = call_graph_scc(inliner->graph, origin->callee);
    if (cycle == inliner->scc || cycle != call_graph_scc(inliner->graph, callee))
        return;
    multiplier = MAX(MIN(multiplier * inliner->adviser.options->intra_scc_multiplier, INT32_MAX), INT32_MIN);
    Bytes text = arena_printf(&inliner->arena, "%" PRId64, multiplier);
    call_add_attr(call, (Attr){ATTR_STRING, .key = BYTES(COST_MULTIPLIER_ATTRIBUTE), .text = text});
}

/* Its body goes at once, which may leave other functions with a single caller. */
static void discard(Inliner *inliner, IrFunction *function)
{
    session_discard(&inliner->session, function);
    ARRAY_PUSH(&inliner->arena, &inliner->dead, function);
}

static void discard_if_unused(Inliner *inliner, IrFunction *callee)
{
    if (!session_is_unused(&inliner->session, callee) || call_graph_is_library(inliner->graph, callee))
        return;
    if (callee->global.comdat && !ir_linkage_is_local(callee->global.linkage))
        ARRAY_PUSH(&inliner->arena, &inliner->unused_in_comdats, callee);
    else
        discard(inliner, callee);
}

static bool has_allowance(const Inliner *inliner)
{
    const uint64_t *allowance = inliner->adviser.options->listener.allowance;
    return !allowance || *allowance;
}

static bool is_to_be_inlined(const Inliner *inliner, IrInst *call, InlineDecision *decision)
{
    const InlineListener *listener = &inliner->adviser.options->listener;
    bool is_recommended = adviser_recommends(&inliner->adviser, call, decision);
    if (!listener->judge)
        return is_recommended;
    return listener->judge(listener->context, call, decision, is_recommended) &&
           (is_recommended || (decision->callee != decision->caller && !inline_hazard(decision->callee)));
}

static void try_candidate(Inliner *inliner, Candidate candidate)
{
    IrInst *call = candidate.site.call;
    IrFunction *callee = ir_called_function(call);
    if (would_unroll_recursion(inliner, candidate, callee)) {
        tell_never(inliner, candidate, "recursive");
        return;
    }
    InlineDecision decision = session_consider(&inliner->session, call);
    bool watched = is_watched(inliner, call);
    ProfileCount count = watched ? count_for_listener(inliner, call) : decision.count;
    if (!is_to_be_inlined(inliner, call, &decision)) {
        decision.count = count;
        if (watched)
            tell_refusal(inliner, candidate, decision);
        return;
    }
    int32_t multiplier = 1;
    attr_as_int(ir_call_string_attr(call, BYTES(COST_MULTIPLIER_ATTRIBUTE)), &multiplier);
    const InlineOutcome *outcome =
        session_inline(&inliner->session, call, request_for(inliner, call, callee), &decision);
    decision.count = count;
    if (watched)
        tell_listener(inliner, candidate, &decision);
    if (!outcome) {
        if (!decision.is_mandatory)
            adviser_annotate(&inliner->adviser, call, decision.failure, &decision.cost);
        return;
    }
    uint64_t *allowance = inliner->adviser.options->listener.allowance;
    if (allowance)
        *allowance -= MIN(*allowance, callee->value_limit);
    if (inliner->stats)
        import_stats_record(inliner->stats, candidate.site.caller, callee);
    ARRAY_PUSH(&inliner->arena, &inliner->inlined, callee);
    Origin *origin = ARENA_ARRAY(&inliner->arena, Origin, 1);
    *origin = (Origin){callee, candidate.origin, call};
    for (size_t i = outcome->calls.count; i-- > 0;)
        add_copied_call(inliner, outcome->calls.items[i], origin, multiplier);
    discard_if_unused(inliner, callee);
}

/* Brings the graph up to date after a run of candidates in one caller. */
static void leave_caller(Inliner *inliner, const IrFunction *caller)
{
    if (!inliner->inlined.count)
        return;
    const CallScc *old = inliner->scc;
    inliner->scc = call_graph_update(inliner->graph, caller);
    bool was_split = inliner->scc != old || old->queued_at;
    ARRAY_EACH (callee, &inliner->inlined)
        if (was_split && call_graph_scc(inliner->graph, *callee) == old)
            int_set_add(&inliner->session.arena, &inliner->split_from, split_key(caller, old));
    inliner->inlined.count = 0;
    cost_model_forget(inliner->session.model, caller);
}

static void work_through_candidates(Inliner *inliner)
{
    const IrFunction *current = NULL;
    for (size_t i = 0; i < inliner->candidates.count && has_allowance(inliner); i++) {
        Candidate candidate = inliner->candidates.items[i];
        const IrFunction *caller = candidate.site.caller;
        if (session_function(&inliner->session, caller)->is_dead)
            continue;
        if (caller != current)
            leave_caller(inliner, current);
        current = caller;
        /* A caller that has been split off gets a visit of its own. */
        if (call_graph_scc(inliner->graph, caller) == inliner->scc)
            try_candidate(inliner, candidate);
    }
    leave_caller(inliner, current);
}

static void visit_scc(Inliner *inliner, CallScc *scc)
{
    arena_reset(&inliner->arena);
    inliner->scc = scc;
    inliner->candidates = (__typeof__(inliner->candidates)){0};
    inliner->inlined = inliner->dead = inliner->unused_in_comdats = (IrFunctionArray){0};
    IrFunctionArray members = call_graph_members(inliner->graph, scc, &inliner->arena);
    ARRAY_EACH (member, &members)
        list_candidates(inliner, *member);
    work_through_candidates(inliner);

    session_keep_whole_comdats(&inliner->session, &inliner->unused_in_comdats);
    ARRAY_EACH (function, &inliner->unused_in_comdats)
        discard(inliner, *function);
    ARRAY_EACH (function, &inliner->dead)
        call_graph_mark_dead(inliner->graph, *function);
}

static void run_rounds(Inliner *inliner, CallScc *scc)
{
    const InlineRounds *rounds = &inliner->adviser.options->rounds;
    size_t done = 0;
    do {
        inliner->adviser.round = rounds->count ? rounds->items[done] : ROUND_BY_COST;
        visit_scc(inliner, scc);
        scc = inliner->scc;
    } while (++done < rounds->count && !scc->is_dead);
}

static void walk(Inliner *inliner, const Diagnostics *diagnostics)
{
    const InlinerOptions *options = inliner->adviser.options;
    session_end_scan(&inliner->session);
    adviser_start(&inliner->adviser);
    if (options->import_stats != IMPORT_STATS_NONE)
        inliner->stats = import_stats_create(inliner->session.module);
    for (CallScc *scc; has_allowance(inliner) && (scc = call_graph_next(inliner->graph));)
        run_rounds(inliner, scc);
    if (inliner->stats && inliner->scc)
        import_stats_show(inliner->stats, options->import_stats == IMPORT_STATS_VERBOSE, diagnostics);
}

bool inliner_run(IrModule *module, const InlinerOptions *options, const SummaryOptions *summary, PassContext *context,
                 Error *err)
{
    Replay *replay;
    if (!replay_open(&options->replay, &replay, err))
        return false;
    Inliner inliner = {.adviser = {&inliner.session, options, replay}};
    if (session_open(&inliner.session, module, options, summary, context, err))
        inliner.graph = call_graph_build(module, prepare_body, &inliner.session, err);
    bool loaded = inliner.graph != NULL;
    if (loaded)
        walk(&inliner, context->diagnostics);
    import_stats_destroy(inliner.stats);
    call_graph_destroy(inliner.graph);
    session_close(&inliner.session);
    arena_free(&inliner.arena);
    replay_close(replay);
    return loaded;
}
