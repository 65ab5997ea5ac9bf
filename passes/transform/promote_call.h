/* Turning an indirect call or invoke into a direct one. Threads may do this in different functions. */
#pragma once

#include "ir/layout.h"

/* Why the call cannot go to `callee`, in LLVM's words, or NULL. */
const char *promote_call_obstacle(IrLayout *layout, const IrInst *call, const IrFunction *callee);

/* Puts a direct copy of the call behind a test of the called pointer, and returns the copy, which has no !prof or
 * !callees. The original stays, for all other targets. `weights` is the test's !prof, or NULL. */
IrInst *promote_call_guarded(IrInst *call, IrFunction *callee, MdNode *weights);

/* Makes the call direct, in place, if its target is loaded from the vtable that was just stored into a local object. */
bool promote_call_by_vtable(IrLayout *layout, IrInst *call);
