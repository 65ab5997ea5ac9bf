/* What both inliners keep about the module while they change it. */
#pragma once

#include "passes/inline/decision.h"
#include "passes/inline/inliner.h"
#include "passes/transform/inline_call.h"

/* The call is gone if its caller is dead or it is in no block. */
typedef struct {
    IrInst *call;
    IrFunction *caller;
} CallSite;

typedef ARRAY(CallSite) CallSites;

typedef ARRAY(IrInst *) CallList;

typedef struct {
    CallList calls;    /* see session_direct_calls */
    CallSites callers; /* after session_index_calls: one for each use, in the opposite order to LLVM's list */
    bool has_calls_listed, is_defined, is_dead;
} SessionFunction;

typedef struct {
    Arena arena, scratch;
    ARRAY(const IrValue *) mentions; /* on the heap */
    uint64_t size;
} SessionWorker;

typedef struct {
    IrModule *module;
    Remarks *remarks;
    RemarkPass pass;
    Hotness hotness;
    bool has_hotness;
    InlineCostOptions cost_options;
    GlobalUses uses;
    CostModel *model;
    InlineWorkspace *workspace;

    Arena arena;
    SessionFunction *functions; /* by id; there are none for declarations that inlining adds */
    uint32_t function_limit;
    uint32_t *comdat_members;
    bool has_call_index;
    SessionWorker *workers;
    uint32_t worker_count;
    uint64_t size, size_limit; /* in values, over all live bodies */
} InlineSession;

/* End it with session_close even if this fails. The session must not move. */
bool session_open(InlineSession *session, IrModule *module, const InlinerOptions *options,
                  const SummaryOptions *summary, const PassContext *context, Error *err);
/* Removes the dead functions from the module. */
void session_close(InlineSession *session);

/* Each body goes through session_scan_body, on any worker, and then session_end_scan follows. */
void session_scan_body(void *session, IrFunction *function, size_t index, uint32_t worker);
void session_end_scan(InlineSession *session);

/* The direct calls in a loaded body, in order, but for plain calls of intrinsics. Valid until the body changes. */
CallList session_direct_calls(InlineSession *session, const IrFunction *function);

/* Fills `callers`, and keeps them up to date from now on. */
void session_index_calls(InlineSession *session);

static inline SessionFunction *session_function(const InlineSession *session, const IrFunction *function)
{
    return &session->functions[function->global.value.id];
}

static inline bool session_site_is_live(const InlineSession *session, CallSite site)
{
    return !session_function(session, site.caller)->is_dead && site.call->block;
}

/* The start of a decision about a direct call. */
InlineDecision session_consider(InlineSession *session, const IrInst *call);

/* Inlines the call and says so; or returns NULL, with `decision->failure` set and reported. */
const InlineOutcome *session_inline(InlineSession *session, IrInst *call, InlineRequest request,
                                    InlineDecision *decision);

/* Nothing uses it, and the linker does not need it. */
bool session_is_unused(const InlineSession *session, const IrFunction *function);

/* Frees the body of an unused function. */
void session_discard(InlineSession *session, IrFunction *function);

/* Leaves in `unused` the functions whose comdats have no other members than those. */
void session_keep_whole_comdats(InlineSession *session, IrFunctionArray *unused);
