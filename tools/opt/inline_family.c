/* Call promotion and inlining, and the remarks of all passes. */
#include "tools/flags/inline_flags.h"
#include "tools/flags/summary_flags.h"
#include "tools/opt/family.h"

typedef struct {
    RemarkOptions remark_options;
    SummaryOptions summary;
    IcallOptions icall;
    InlinerOptions inliner;
    Remarks *remarks;
    Arena *arena;
} InlineState;

static void *create(Arena *arena, OptionGroups *groups)
{
    InlineState *state = ARENA_NEW(arena, InlineState);
    state->arena = arena;
    ARRAY_PUSH(arena, groups, icall_flags(&state->icall));
    ARRAY_PUSH(arena, groups, inliner_flags(&state->inliner));
    ARRAY_PUSH(arena, groups, inline_cost_flags(&state->inliner.cost));
    ARRAY_PUSH(arena, groups, remark_flags(&state->remark_options));
    ARRAY_PUSH(arena, groups, summary_flags(&state->summary));
    ARRAY_PUSH(arena, groups, name_flags(&state->icall.names));
    return state;
}

static bool start(void *opaque, PassContext *context, Error *err)
{
    InlineState *state = opaque;
    bool opened = remarks_open(&state->remark_options, context->diagnostics, NULL, &state->remarks, err);
    context->remarks = state->remarks;
    return opened;
}

static bool finish(void *opaque, bool succeeded, Error *err)
{
    return remarks_close(((InlineState *)opaque)->remarks, succeeded, err);
}

static bool promote_calls(void *opaque, IrModule *module, PassContext *context, Error *err)
{
    const InlineState *state = opaque;
    return icall_run(module, &state->icall, &state->summary, context, err);
}

/* The last pass of a walk runs all of its rounds. */
static bool add_round(InlineState *state, InlineRound round, IrModule *module, PassContext *context, Error *err)
{
    ARRAY_PUSH(state->arena, &state->inliner.rounds, round);
    if (context->walk_continues)
        return true;
    bool ok = inliner_run(module, &state->inliner, &state->summary, context, err);
    state->inliner.rounds.count = 0;
    return ok;
}

static bool inline_by_cost(void *opaque, IrModule *module, PassContext *context, Error *err)
{
    return add_round(opaque, ROUND_BY_COST, module, context, err);
}

static bool inline_mandatory(void *opaque, IrModule *module, PassContext *context, Error *err)
{
    return add_round(opaque, ROUND_ONLY_MANDATORY, module, context, err);
}

static bool inline_always(void *opaque, IrModule *module, PassContext *context, Error *err)
{
    const InlineState *state = opaque;
    return always_inliner_run(module, &state->inliner, &state->summary, context, err);
}

static bool require_summary(void *opaque, IrModule *module, PassContext *context, Error *err)
{
    (void)opaque, (void)module, (void)err;
    context->summary_required = true;
    return true;
}

static const PassEntry passes[] = {
    {"pgo-icall-prom", "turn the hot targets of indirect calls into guarded direct calls", promote_calls},
    {"require<profile-summary>", "let a later inliner tell hot calls from cold ones", require_summary},
    {"inline", "inline by cost, from callees up to callers", inline_by_cost, .walks_sccs = true},
    {"inline<only-mandatory>", "inline only alwaysinline calls, in that order", inline_mandatory, .walks_sccs = true},
    {"always-inline", "inline alwaysinline calls, in module order", inline_always},
    {0},
};

const PassFamily inline_family = {passes, create, start, finish};
