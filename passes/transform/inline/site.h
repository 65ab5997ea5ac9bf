/* The state of one inlining, and its steps in the order in which inline_call takes them. Until the last step, the copy
 * of the callee stands at the end of the caller and nothing leads there. */
#pragma once

#include "ir/call.h"
#include "ir/clone.h"
#include "ir/constant.h"
#include "passes/transform/inline_call.h"
#include "passes/transform/surgery.h"

struct InlineWorkspace {
    IrModule *module;
    PassContext context;
    IrLayout layout;
    Arena scratch; /* for one inlining */
    Arena arena;
    InlineOutcome outcome;
    bool tracks_assignments;
    IntMap indexed_callers, assignment_markers; /* see inline/assignments.c */
};

typedef ARRAY(IrInst *) InstArray;

/* An argument that was passed by value, and the alloca that holds its copy. */
typedef struct {
    uint32_t index;
    IrInst *copy;
} ByvalCopy;

typedef struct {
    InlineWorkspace *workspace;
    IrModule *module;
    IrLayout *layout;
    Arena *scratch;
    const InlineRequest *request;

    IrInst *call;
    IrFunction *caller, *callee;
    IrBlock *callee_last; /* the two may be one function */
    IrInst *funclet;      /* the pad that the call is in, or NULL */

    IrCloner cloner;
    IrInst **copies;       /* by the id of the callee's instruction; see inline_copy_of */
    uint32_t copy_limit;   /* a function that is inlined into itself gains instructions meanwhile */
    IrBlock *entry;        /* of the copy */
    uint32_t first_block;  /* the lowest id of a new block */
    uint64_t *frequencies; /* the callee's, by the new block's id less `first_block`; NULL if they are not wanted */

    InstArray returns, static_allocas;
    ARRAY(ByvalCopy) byval_copies;
    bool has_calls; /* as in LLVM, invokes do not count */
    bool has_dynamic_allocas, has_musttail;
    bool notes_references; /* the helpers below are working on the caller's own code */
} InlineSite;

#define EACH_NEW_BLOCK(block, site) for (IrBlock *block = (site)->entry; block; block = block->next)
#define EACH_CALLEE_BLOCK(block, site) \
    for (IrBlock *block = (site)->callee->first; block; block = block == (site)->callee_last ? NULL : block->next)

/* NULL if the instruction was pruned, folded or simplified away. */
static inline IrInst *inline_copy_of(const InlineSite *site, const IrInst *original)
{
    IrInst *copy = original->value.id < site->copy_limit ? site->copies[original->value.id] : NULL;
    return copy && copy->block ? copy : NULL;
}

/* Would be static if it stood in the entry block. */
static inline bool inline_is_fixed_alloca(const IrInst *inst)
{
    return ir_opcode(inst) == OP_ALLOCA && ir_is_constant(ir_operand(inst, 0)) && !(inst->flags & IR_INALLOCA);
}

/* Where LLVM makes an instruction anew, its name uses up one of the numbers that later names get. */
static inline void inline_count_remake(InlineSite *site, const IrInst *inst)
{
    site->caller->name_suffix += inst->name.size != 0;
}

/* edges.c: edits that also keep the outcome's references right. */
void inline_note_reference(InlineSite *site, IrValue *value, int32_t change);
void inline_note_operands(InlineSite *site, const IrInst *inst, int32_t change);
void inline_replace(InlineSite *site, IrInst *inst, IrValue *replacement); /* erases it; NULL means poison */
void inline_add_incoming(InlineSite *site, IrInst *phi, IrValue *value, IrBlock *from);
void inline_remove_incoming(InlineSite *site, IrInst *phi, uint32_t index);
/* Takes one edge out of the block's phis, and erases those that then have one value. */
void inline_remove_predecessor(InlineSite *site, IrBlock *block, const IrBlock *from);
/* Makes the phis of the block's successors name `replacement`. */
void inline_pass_on_edges(IrBlock *block, IrBlock *replacement);

IrValue *inline_pass_argument(InlineSite *site, uint32_t index);
void inline_copy_body(InlineSite *site);
/* For a caller with strictfp: the constrained form of a floating-point operation, or NULL. */
IrInst *inline_constrain(InlineSite *site, const IrInst *original, IrValue *const *operands);
void inline_tidy_copy(InlineSite *site);
void inline_move_counts(InlineSite *site);
void inline_set_frequency(InlineSite *site, const IrBlock *block, uint64_t frequency);
uint64_t inline_call_frequency(const InlineSite *site);
void inline_copy_byval_arguments(InlineSite *site);
void inline_pass_on_bundles(InlineSite *site);
void inline_rebuild_locations(InlineSite *site);
void inline_track_assignments(InlineSite *site);
void inline_clone_scopes(InlineSite *site);
void inline_scope_noalias_arguments(InlineSite *site);
void inline_pass_on_attributes(InlineSite *site);
void inline_extend_heap_contexts(InlineSite *site);
void inline_pass_on_metadata(InlineSite *site);
void inline_hoist_allocas(InlineSite *site);
void inline_adjust_calls(InlineSite *site);
void inline_bound_allocas(InlineSite *site);
void inline_redirect_unwinding(InlineSite *site);
void inline_nest_funclets(InlineSite *site);
void inline_keep_final_returns(InlineSite *site);
void inline_splice(InlineSite *site);

/* The musttail or deoptimize call whose result a return passes on, or NULL. Nothing may come between the two. */
IrInst *inline_final_call(const IrInst *ret);

/* The members of both lists, each once. Either may be NULL. */
MdNode *inline_concatenate(InlineSite *site, MdNode *first, MdNode *second);
/* A distinct tuple whose first field, which this fills in, is itself. */
MdNode *inline_self_node(IrModule *module, MdField *fields, uint32_t count);

/* Where funclets unwind to. A zeroed one knows nothing yet. */
typedef struct {
    IntMap targets, explored;
} FuncletTargets;

/* Whether exceptions that leave a pad go to another pad of the same function. The first question about a nest of pads
 * fixes the answers for all of it. */
bool funclet_unwinds_locally(FuncletTargets *targets, const IrInst *pad, Arena *arena);
/* The pad that a call's bundle names, or NULL. */
IrInst *funclet_of_call(const IrInst *call);
