/* Saying what was decided about one call. */
#pragma once

#include "passes/inline/cost.h"
#include "passes/remarks.h"

/* Taken before inlining, since the call does not survive it. */
struct InlineDecision {
    const IrFunction *caller, *callee;
    const MdNode *location;
    ProfileCount count; /* of the call's block; needed only if remarks_need_hotness */
    uint64_t samples;   /* of the call, if the sample loader inlined it */
    InlineCost cost;
    bool inlined;
    bool is_mandatory;   /* only attributes were asked, which LLVM words differently */
    const char *failure; /* why the transformation refused a call that the cost allowed, or NULL */
};

/* Starts a remark with the decision's caller, place and count, and with a copy of it for listeners. May be NULL. */
Remark *inline_remark_begin(Remarks *remarks, const RemarkPass *pass, RemarkKind kind, const char *name,
                            const InlineDecision *decision);

/* "(cost=1, threshold=2)", with the reason if there is one. */
void inline_cost_text(const InlineCost *cost, Buffer *out);

/* "'f' inlined into 'g'[ to match profiling context] with (cost=1, threshold=2) at callsite g:1:2 @ h:3:4.1;" */
void inline_remark_inlined(Remarks *remarks, const RemarkPass *pass, const InlineDecision *decision,
                           bool for_profile_context);

/* "'f' not inlined into 'g' because ...", or if there is a `failure`, "'f' is not inlined into 'g': ...". */
void inline_remark_missed(Remarks *remarks, const RemarkPass *pass, const InlineDecision *decision);
