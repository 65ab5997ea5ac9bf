#include "passes/inline/decision.h"

#include "passes/inline/call_site.h"

Remark *inline_remark_begin(Remarks *remarks, const RemarkPass *pass, RemarkKind kind, const char *name,
                            const InlineDecision *decision)
{
    Remark *remark = remark_begin(remarks, pass, kind, name, decision->caller, decision->location);
    if (!remark)
        return NULL;
    if (decision->count.known)
        remark_set_hotness(remark, decision->count.value);
    remark_set_decision(remark, decision);
    return remark;
}

static const char *fixed_cost_text(const InlineCost *cost)
{
    return cost->kind == COST_ALWAYS ? "(cost=always)" : "(cost=never)";
}

void inline_cost_text(const InlineCost *cost, Buffer *out)
{
    if (cost->kind == COST_VARIABLE)
        buffer_printf(out, "(cost=%d, threshold=%d)", cost->cost, cost->threshold);
    else
        buffer_text(out, fixed_cost_text(cost));
    if (cost->reason)
        buffer_printf(out, ": %s", cost->reason);
}

static void add_cost(Remark *remark, const InlineCost *cost)
{
    if (cost->kind == COST_VARIABLE) {
        remark_text(remark, "(cost=");
        remark_signed(remark, "Cost", cost->cost);
        remark_text(remark, ", threshold=");
        remark_signed(remark, "Threshold", cost->threshold);
        remark_text(remark, ")");
    } else {
        remark_text(remark, fixed_cost_text(cost));
    }
    if (cost->reason) {
        remark_text(remark, ": ");
        remark_string(remark, "Reason", bytes_of(cost->reason));
    }
    if (cost->conflict.size) {
        remark_text(remark, ": ");
        remark_string(remark, "Conflict", cost->conflict);
    }
}

static void add_pair(Remark *remark, const InlineDecision *decision, const char *between, const char *after)
{
    remark_text(remark, "'");
    remark_function(remark, "Callee", decision->callee);
    remark_text(remark, between);
    remark_function(remark, "Caller", decision->caller);
    remark_text(remark, after);
}

static void add_call_site(Remark *remark, const MdNode *location)
{
    SiteFrame frame;
    for (SiteWalk walk = {location}; site_walk_next(&walk, &frame);) {
        remark_text(remark, walk.depth > 1 ? " @ " : " at callsite ");
        remark_string(remark, "String", frame.function);
        remark_text(remark, ":");
        remark_unsigned(remark, "Line", frame.line_offset);
        remark_text(remark, ":");
        remark_unsigned(remark, "Column", frame.column);
        if (frame.discriminator) {
            remark_text(remark, ".");
            remark_unsigned(remark, "Disc", frame.discriminator);
        }
    }
    if (location)
        remark_text(remark, ";");
}

void inline_remark_inlined(Remarks *remarks, const RemarkPass *pass, const InlineDecision *decision,
                           bool for_profile_context)
{
    const char *name = decision->cost.kind == COST_ALWAYS ? "AlwaysInline" : "Inlined";
    Remark *remark = inline_remark_begin(remarks, pass, REMARK_PASSED, name, decision);
    if (!remark)
        return;
    add_pair(remark, decision, "' inlined into '", "'");
    if (for_profile_context)
        remark_text(remark, " to match profiling context");
    if (decision->is_mandatory) {
        remark_text(remark, ": always inline attribute");
    } else {
        remark_text(remark, " with ");
        add_cost(remark, &decision->cost);
    }
    add_call_site(remark, decision->location);
    remark_emit(remark);
}

void inline_remark_missed(Remarks *remarks, const RemarkPass *pass, const InlineDecision *decision)
{
    bool never = decision->cost.kind == COST_NEVER;
    const char *name = decision->failure ? "NotInlined" : never ? "NeverInline" : "TooCostly";
    Remark *remark = inline_remark_begin(remarks, pass, REMARK_MISSED, name, decision);
    if (!remark)
        return;
    if (decision->failure) {
        add_pair(remark, decision, decision->is_mandatory ? "' is not AlwaysInline into '" : "' is not inlined into '",
                 "': ");
        remark_string(remark, "Reason", bytes_of(decision->failure));
    } else {
        add_pair(remark, decision, "' not inlined into '",
                 never ? "' because it should never be inlined " : "' because too costly to inline ");
        add_cost(remark, &decision->cost);
    }
    remark_emit(remark);
}
