/* Running a task on every body in parallel. Passes and reports use passes/sweep.h, which builds on this. */
#pragma once

#include "ir/module.h"

/* How much of a body a task needs. A loader may always give more. */
typedef enum {
    IR_DEPTH_FULL,
    /* The blocks with their terminators, phis, calls and selects, and what is reached through their operands. Walking
     * a block may show any other instruction as no more than its opcode. */
    IR_DEPTH_FLOW,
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
