/* Running a task on every body in parallel. Passes and reports use passes/sweep.h, which builds on this. */
#pragma once

#include "ir/module.h"

/* How much of a body a task needs. A loader may always give more. */
typedef enum {
    IR_DEPTH_FULL,
    /* What the flow of control and the estimates of it depend on. Blocks list at least their phis, pads, selects,
     * comparisons and terminators, and each call that is not plain. A plain call names a function, is neither cold nor
     * noreturn, and does not compare, copy or set memory, suspend a coroutine or deoptimize; if it is an invoke, it may
     * lack its arguments. Binary operations with a constant that lead to a comparison with one can be reached through
     * operands, as can bitcasts in the place of those constants. Any other operand may be an IrArgument that stands in
     * for its instruction.
     *
     * Such a body `is_skimmed`. It has no debug records, and the ids of its values cannot index side tables. It allows
     * only edits that keep all names and numbers, and must be retired or discarded afterwards. It has no indirectbr or
     * callbr. */
    IR_DEPTH_SKIM,
    IR_DEPTH_NONE, /* the body stays as it is, and the task may load it */
} IrBodyDepth;

/* ir_body_load, for a caller that needs no more than `depth`. */
bool ir_body_load_to(IrFunction *function, IrBodyDepth depth, Error *err);

/* Whether a sweep comes to the function: it has a body that has not been retired. */
bool ir_is_swept(const IrFunction *function);

/* `index` is the function's place in the list, and `worker` is below ir_module_workers. */
typedef bool IrBodyTask(void *context, IrFunction *function, size_t index, uint32_t worker, Error *err);

/* After a failure, the error is that of the earliest function. */
bool ir_module_sweep(IrModule *module, IrBodyDepth depth, IrBodyTask *task, void *context, Error *err);
