#include "passes/inline/advice.h"

#include "ir/call.h"
#include "ir/edit.h"

void call_add_attr(IrInst *call, Attr attr)
{
    call->call->attrs.function = attr_add(call->block->function->global.module, call->call->attrs.function, attr);
    ir_touch(call);
}

void adviser_annotate(const Adviser *adviser, IrInst *call, const char *reason, const InlineCost *cost)
{
    if (!adviser->options->remark_attribute)
        return;
    Buffer text = {0};
    buffer_printf(&text, "%s%s", reason ? reason : "", reason && cost ? "; " : "");
    if (cost)
        inline_cost_text(cost, &text);
    call_add_attr(call, (Attr){ATTR_STRING, .key = BYTES("inline-remark"), .text = buffer_view(&text)});
    buffer_free(&text);
}

void adviser_report_undefined(const Adviser *adviser, IrInst *call)
{
    static const char reason[] = "unavailable definition";
    InlineSession *session = adviser->session;
    adviser_annotate(adviser, call, reason, NULL);
    if (!remark_is_wanted(&session->pass, REMARK_MISSED))
        return;
    InlineDecision decision = session_consider(session, call);
    decision.cost = inline_cost_fixed(COST_NEVER, reason);
    Remark *remark = inline_remark_begin(session->remarks, &session->pass, REMARK_MISSED, "NoDefinition", &decision);
    remark->is_verbose = true;
    remark_function(remark, "Callee", decision.callee);
    remark_text(remark, " will not be inlined into ");
    remark_function(remark, "Caller", decision.caller);
    remark_text(remark, " because its definition is unavailable");
    remark_emit(remark);
}

static void report_obstacle(void *context, const IrInst *asked, const IrInst *call, const IrFunction *callee,
                            const char *reason)
{
    const Adviser *adviser = context;
    Remark *remark = remark_begin(adviser->session->remarks, &adviser->cost_pass, REMARK_MISSED, "NeverInline",
                                  call->block->function, call->location);
    if (!remark)
        return;
    /* LLVM takes the count from the frequencies of the function that it was asked about, which may lack the block. */
    bool is_in_caller = call->block->function == asked->block->function;
    ProfileCount count = session_consider(adviser->session, is_in_caller ? call : asked).count;
    if (count.known)
        remark_set_hotness(remark, is_in_caller ? count.value : 0);
    bool is_about_stack = strcmp(reason, RECURSIVE_STACK_REASON) == 0;
    remark_function(remark, "Callee", callee);
    remark_text(remark, is_about_stack ? " is " : " has uninlinable pattern (");
    remark_string(remark, "InlineResult", bytes_of(reason));
    remark_text(remark, is_about_stack ? ". Cost is not fully computed" : ") and cost is not fully computed");
    remark_emit(remark);
}

void adviser_start(Adviser *adviser)
{
    InlineSession *session = adviser->session;
    cost_model_use_frequencies(session->model);
    if (adviser->options->deferral)
        session_index_calls(session);
    /* LLVM's cost model has its own word on an obstacle, but only when the inliner's missed remarks are shown. */
    adviser->cost_pass = remarks_pass(session->remarks, "inline-cost");
    if (remark_is_shown(&session->pass, REMARK_MISSED))
        cost_model_listen(session->model, (ObstacleListener){report_obstacle, adviser});
}

/* Whether growing by `cost` would keep the caller out of its own callers, where it would do more good. */
static bool is_better_deferred(const Adviser *adviser, IrFunction *caller, int64_t cost)
{
    InlineSession *session = adviser->session;
    bool is_local = ir_linkage_is_local(caller->global.linkage);
    if (cost <= 0 || (!is_local && caller->global.linkage != LINKAGE_LINKONCE_ODR))
        return false;
    int64_t lost_cost = 0, lost_calls = 0, acceptable_calls = 0;
    for (CallSites sites = session_function(session, caller)->callers; sites.count;) {
        CallSite site = ARRAY_POP(&sites);
        if (!session_site_is_live(session, site))
            continue;
        InlineCost outer = cost_model_evaluate(session->model, site.call, caller);
        acceptable_calls += inline_cost_allows(&outer);
        if (inline_cost_allows(&outer) && outer.kind == COST_VARIABLE && (int64_t)outer.threshold - outer.cost < cost) {
            lost_cost += outer.cost;
            lost_calls++;
        }
    }
    /* With a single use, the cost above has the bonus already. */
    if (is_local && acceptable_calls > 1 && acceptable_calls == global_use_count(&session->uses, &caller->global))
        lost_cost -= LAST_CALL_BONUS;
    int64_t scale = adviser->options->deferral_scale;
    return lost_calls && (scale < 0 ? lost_cost < cost : lost_cost + cost * lost_calls < cost * scale);
}

static void report_deferral(const InlineSession *session, const InlineDecision *decision)
{
    Remark *remark =
        inline_remark_begin(session->remarks, &session->pass, REMARK_MISSED, "IncreaseCostInOtherContexts", decision);
    if (!remark)
        return;
    remark_text(remark, "Not inlining. Cost of inlining '");
    remark_function(remark, "Callee", decision->callee);
    remark_text(remark, "' increases the cost of inlining '");
    remark_function(remark, "Caller", decision->caller);
    remark_text(remark, "' in other contexts");
    remark_emit(remark);
}

static bool cost_recommends(const Adviser *adviser, IrInst *call, InlineDecision *decision)
{
    InlineSession *session = adviser->session;
    decision->cost = cost_model_evaluate(session->model, call, ir_called_function(call));
    if (!inline_cost_allows(&decision->cost)) {
        inline_remark_missed(session->remarks, &session->pass, decision);
        adviser_annotate(adviser, call, NULL, &decision->cost);
        return false;
    }
    if (!adviser->options->deferral || !is_better_deferred(adviser, call->block->function, decision->cost.cost))
        return true;
    report_deferral(session, decision);
    adviser_annotate(adviser, call, "deferred", NULL);
    return false;
}

bool adviser_recommends(const Adviser *adviser, IrInst *call, InlineDecision *decision)
{
    if (adviser->round == ROUND_ONLY_MANDATORY) {
        decision->is_mandatory = true;
        decision->cost = cost_model_check_attributes(adviser->session->model, call, decision->callee);
        return decision->cost.kind == COST_ALWAYS && decision->callee != decision->caller;
    }
    ReplayAdvice advice =
        replay_advise(adviser->replay, decision->caller, decision->callee->global.name, call->location);
    if (advice == REPLAY_NO_ADVICE)
        return cost_recommends(adviser, call, decision);
    if (advice != REPLAY_INLINED && advice != REPLAY_ALWAYS)
        return false;
    decision->cost =
        inline_cost_fixed(COST_ALWAYS, advice == REPLAY_INLINED ? "previously inlined" : "AlwaysInline Fallback");
    decision->failure = inline_hazard(decision->callee);
    return true;
}
