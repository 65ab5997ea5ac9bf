/* Inlining one call site, as LLVM 22 does. Whether to do so is for the caller to decide. */
#pragma once

#include "ir/layout.h"
#include "passes/context.h"

/* Scratch memory and caches for one module. One thread at a time. */
typedef struct InlineWorkspace InlineWorkspace;

InlineWorkspace *inline_workspace_create(IrModule *module, const PassContext *context);
void inline_workspace_destroy(InlineWorkspace *workspace);
IrLayout *inline_workspace_layout(InlineWorkspace *workspace);

/* Block frequencies by block id. Blocks past the end have frequency 0. */
typedef struct {
    const uint64_t *items;
    size_t count;
} InlineFrequencies;

typedef struct {
    /* Moves `call_count` from the callee's entry count and its calls' counts to the copy. The sample loader does not.
     */
    bool update_profile;
    uint64_t call_count;
    /* The caller's block frequencies by block id, on the heap, or NULL. It grows to cover the new blocks, which get
     * their share of the call's frequency if `update_profile` is set. */
    U64Array *caller_frequencies;
    InlineFrequencies callee_frequencies;
    bool merge_attributes;    /* see inline_merge_attributes */
    bool omit_lifetimes;      /* no lifetime markers for the callee's allocas */
    bool use_callee_aliasing; /* refine noalias scopes by what the callee's calls may access, as every LLVM pass does
                                 but the sample loader */
    Remarks *remarks;         /* for allocations that the inlining shows to be cold or not; may be NULL */
} InlineRequest;

/* A global, or a constant that may hold one, and how many uses by instructions it gained or lost. */
typedef struct {
    IrValue *constant;
    int32_t change;
} InlineReference;

/* Belongs to the workspace, until the next call is inlined. */
typedef struct {
    ARRAY(IrInst *) calls;             /* the copied calls and invokes, but not of intrinsics, in LLVM's order */
    ARRAY(InlineReference) references; /* a constant may be listed several times; includes the inlined call's callee */
} InlineOutcome;

/* Why LLVM cannot inline this call whatever it costs, in its words, or NULL. The callee's body is loaded, if it has
 * one.
 */
const char *inline_call_obstacle(const IrInst *call);

/* Replaces a call or invoke that has no obstacle by its callee's body, and erases it. Both bodies are loaded. No other
 * call of the caller is erased or replaced, and no id is reused. May add declarations of intrinsics to the module.
 * The time taken does not depend on the caller's size, but for the phis of the blocks that the call's block leads to.
 */
const InlineOutcome *inline_call(InlineWorkspace *workspace, IrInst *call, const InlineRequest *request);

/* Gives the caller the function attributes that it needs once it holds the callee's code. */
void inline_merge_attributes(IrFunction *caller, const IrFunction *callee);

/* Changes a loaded function's entry count, if it has one, and scales the counts of its calls to match. */
void inline_adjust_entry_count(IrFunction *function, int64_t change);
