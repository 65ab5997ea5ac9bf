/* always-inline: each callee in module order, into all the calls that demand it. */
#include "ir/build.h"
#include "ir/call.h"
#include "passes/inline/session.h"

enum { MANY_USES = 32 };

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

static bool has_many_uses(const IrValue *value)
{
    uint32_t count = 0;
    IR_EACH_USE (use, value)
        if (++count == MANY_USES)
            return true;
    return false;
}

/* Calls are inlined from last to first. If each returns its argument, the result of the one before, ever more uses are
 * handed on. So they move to a stand-in, a cast that does nothing, and only that one use is handed on. */
static IrInst *stand_in_for(IrInst *call, IrInst *stand_in)
{
    if (stand_in) {
        ir_set_operand(stand_in, 0, NULL);
        ir_detach(stand_in);
    } else {
        stand_in = ir_inst_create(call->block->function, OP_BITCAST, call->value.type, NULL, 1);
    }
    ir_replace_uses(&call->value, &stand_in->value);
    ir_set_operand(stand_in, 0, &call->value);
    ir_insert(stand_in, ir_after(call));
    return stand_in;
}

static void dismiss(InlineSession *session, IrInst *stand_in)
{
    IrValue *value = ir_operand(stand_in, 0);
    IR_EACH_USE (use, &stand_in->value)
        global_uses_note_value(&session->uses, value, 1);
    global_uses_note_value(&session->uses, value, -1);
    ir_replace_uses(&stand_in->value, value);
    ir_erase(stand_in);
}

static void inline_sites(InlineSession *session, CallSites sites, bool may_stand_in)
{
    IrInst *stand_in = NULL;
    while (sites.count) {
        CallSite site = ARRAY_POP(&sites);
        if (!session_site_is_live(session, site) || !demands_inlining(site.call))
            continue;
        bool can_have_one = may_stand_in && ir_opcode(site.call) == OP_CALL && !(site.call->flags & IR_MUSTTAIL);
        if (stand_in && (!can_have_one || ir_operand(stand_in, 0) != &site.call->value)) {
            dismiss(session, stand_in);
            stand_in = NULL;
        }
        if (stand_in || (can_have_one && has_many_uses(&site.call->value)))
            stand_in = stand_in_for(site.call, stand_in);
        inline_site(session, site);
    }
    if (stand_in)
        dismiss(session, stand_in);
}

/* Only for such a callee is it certain that the code after a call is kept. */
static bool returns_plainly(const IrFunction *callee)
{
    IR_EACH_BLOCK (block, callee) {
        const IrInst *before = block->last->previous;
        if (before &&
            ((before->flags & IR_MUSTTAIL) || ir_called_intrinsic(before) == INTRINSIC_EXPERIMENTAL_DEOPTIMIZE))
            return false;
    }
    return true;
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
    inline_sites(session, sites, returns_plainly(callee));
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
