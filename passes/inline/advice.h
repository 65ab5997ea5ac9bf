/* Whether to inline one call: by a replayed decision, by attributes alone, or by cost. */
#pragma once

#include "passes/inline/session.h"

typedef struct {
    InlineSession *session;
    const InlinerOptions *options;
    const Replay *replay;
    RemarkPass cost_pass;
    InlineRound round;
} Adviser;

/* Once the first three fields are set and the session has scanned the module. The adviser must not move. */
void adviser_start(Adviser *adviser);

/* Fills in the decision's cost. If the answer is no, that has been reported. */
bool adviser_recommends(const Adviser *adviser, IrInst *call, InlineDecision *decision);

/* Reports a direct call of a function that has no body. */
void adviser_report_undefined(const Adviser *adviser, IrInst *call);

/* Under -inline-remark-attribute, records on the call why it stays. Either of the last two may be NULL. */
void adviser_annotate(const Adviser *adviser, IrInst *call, const char *reason, const InlineCost *cost);

/* Gives the call a function attribute. */
void call_add_attr(IrInst *call, Attr attr);
