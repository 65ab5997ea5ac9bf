/* always-inline: each callee in module order, into all the calls that demand it. */
#include "ir/call.h"
#include "passes/inline/session.h"

static bool demands_inlining(const IrInst *call)
{
    return ir_call_has_attr(call, ATTR_ALWAYSINLINE) && !attr_has(call->call->attrs.function, ATTR_NOINLINE);
}

static void inline_site(InlineSession *session, CallSite site)
{
    InlineDecision decision = session_consider(session, site.call);
    decision.cost = inline_cost_fixed(COST_ALWAYS, "always inline attribute");
    InlineRequest request = {.call_count = hotness_call_count(&session->hotness, site.call, (ProfileCount){0}).value};
    if (session_inline(session, site.call, request, &decision))
        cost_model_forget(session->model, site.caller);
}

/* False if the callee cannot be inlined anywhere. */
static bool inline_everywhere(InlineSession *session, const IrFunction *callee)
{
    CallSites sites = session_function(session, callee)->callers;
    bool is_demanded = ir_function_has_attr(callee, ATTR_ALWAYSINLINE);
    ARRAY_EACH (site, &sites)
        is_demanded = is_demanded || (session_site_is_live(session, *site) && demands_inlining(site->call));
    if (!is_demanded || inline_is_unsplit_coroutine(callee) || inline_obstacle(callee))
        return false;
    while (sites.count) {
        CallSite site = ARRAY_POP(&sites);
        if (session_site_is_live(session, site) && demands_inlining(site.call))
            inline_site(session, site);
    }
    return true;
}

static void inline_all(InlineSession *session)
{
    IrFunctionArray in_comdats = {0};
    for (size_t i = 0; i < session->module->functions.count; i++) {
        IrFunction *callee = session->module->functions.items[i];
        if (!ir_has_body(callee) || callee->global.removed || !inline_everywhere(session, callee) ||
            !ir_function_has_attr(callee, ATTR_ALWAYSINLINE) || !session_is_unused(session, callee))
            continue;
        if (callee->global.comdat)
            ARRAY_PUSH(&session->arena, &in_comdats, callee);
        else
            session_discard(session, callee);
    }
    session_keep_whole_comdats(session, &in_comdats);
    ARRAY_EACH (function, &in_comdats)
        session_discard(session, *function);
}

bool always_inliner_run(IrModule *module, const InlinerOptions *options, const SummaryOptions *summary,
                        PassContext *context, Error *err)
{
    context->summary_required = true;
    InlineSession session;
    bool loaded = session_open(&session, module, options, summary, context, err) &&
                  ir_module_each_body(module, session_scan_body, &session, err);
    if (loaded) {
        session_end_scan(&session);
        session_index_calls(&session);
        inline_all(&session);
    }
    session_close(&session);
    return loaded;
}
