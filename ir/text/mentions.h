/* Which functions a body uses, from a glance at its text: many times quicker than loading it. */
#pragma once

#include "ir/module.h"

typedef void MentionVisitor(void *context, IrFunction *used);

/* Visits the functions with local linkage that an unloaded body's instructions use, some of them repeatedly. False if
 * only loading the body can tell whether there are more. For any thread. */
bool text_visit_local_mentions(const IrFunction *function, MentionVisitor *visit, void *context);
