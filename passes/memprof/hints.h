/* Tells the optimiser how hot an allocation is. If all its calling contexts agree, the call gets the attribute
 * "memprof". Otherwise it gets `!memprof !{!{!{i64 ID, ...}, !"cold", SIZE...}, ...}`: the contexts, each cut to as few
 * frames as tell it from those of another heat. `!callsite` holds the frames of a call itself, in the same form. */
#pragma once

#include "passes/remarks.h"
#include "pgo/memory/stats.h"

/* Shares are in per cent, and 100 turns their rule off. */
typedef struct HintOptions {
    bool marks_ambiguous, keeps_all_not_cold, reports_sizes;
    uint32_t cloning_cold_share;   /* for the thin link, which needs every size */
    uint32_t call_site_cold_share; /* of the bytes through a call, from which its other contexts are dropped */
    uint32_t large_cold_share;     /* of the largest cold context, from which one keeps its size */
} HintOptions;

static inline HintOptions hint_default_options(void)
{
    HintOptions options = {true, false, false, 100, 100, 100};
    return options;
}

/* The bytes of a whole call stack, which call_stack_id names. */
typedef struct {
    uint64_t id, bytes;
} ContextSize;

typedef ARRAY(ContextSize) ContextSizes;

typedef struct {
    U64Array stack; /* the call_stack_id of each frame, innermost first; not empty */
    Heat heat;
    ContextSizes sizes; /* may be left out unless hints_need_sizes */
} HintContext;

typedef ARRAY(HintContext) HintContexts;

/* Orders stacks by their ids, a start before its continuations. */
bool hint_stack_precedes(const U64Array *a, const U64Array *b);

bool hints_need_sizes(const HintOptions *options);

typedef struct {
    IrInst *call;
    const HintOptions *options;
    Arena *scratch;
    const Diagnostics *diagnostics;
    Remarks *remarks;
    bool has_count; /* of the call's block, for remarks */
    uint64_t count;
    uint64_t largest_cold; /* in the whole profile, in bytes; 0 if it is not known */
    bool is_hinted_again;  /* the contexts come from an earlier `!memprof` */
} HintSite;

/* There is at least one context, and all start with the same frame. Reorders them. True if the call got `!memprof`, and
 * so needs a `!callsite`. */
bool hint_allocation(const HintSite *site, HintContexts *contexts);

/* Marks the call cold although some contexts are not. */
void hint_mostly_cold(const HintSite *site, HintContexts *contexts);

/* One operand of `!memprof`. Its stack is empty if it is malformed. */
HintContext hint_context_read(const MdNode *node, Arena *arena);

MdNode *hint_stack_node(IrModule *module, const uint64_t *ids, size_t count, Arena *scratch);

/* Starts a remark "call in function f", or returns NULL if nobody wants it. `key` names the call. */
Remark *hint_begin_remark(const HintSite *site, const RemarkPass *pass, const char *name, const char *key);

const char *heat_name(Heat heat);
