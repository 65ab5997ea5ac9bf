#include "ir/sweep.h"

#include "support/parallel.h"

#include <stdlib.h>

/* A thread costs about as much to start as this much text costs to load. */
enum { TEXT_PER_WORKER = 48 * 1024, LARGE_SHARE = 64 };

typedef struct {
    IrModule *module;
    IrBodyDepth depth;
    IrBodyTask *task;
    void *context;
    FirstError failure;
    U32Array order;
} Sweep;

static uint64_t total_size(const IrModule *module)
{
    uint64_t total = 0;
    ARRAY_EACH (function, &module->functions)
        total += (*function)->stored.size;
    return total;
}

uint32_t ir_module_workers(const IrModule *module)
{
    return parallel_workers(module->threads, total_size(module) / TEXT_PER_WORKER);
}

bool ir_body_load_to(IrFunction *function, IrBodyDepth depth, Error *err)
{
    if (depth == IR_DEPTH_SKIM && (function->state != BODY_UNLOADED || ir_body_skim(function)))
        return true;
    return depth == IR_DEPTH_NONE || ir_body_load(function, err);
}

bool ir_is_swept(const IrFunction *function)
{
    return (function->state == BODY_UNLOADED || function->state == BODY_LOADED) && !function->global.removed;
}

/* Large bodies go first, so that no worker starts one when the others are about to finish. */
static U32Array schedule(const IrModule *module, uint32_t workers)
{
    uint64_t large = workers > 1 ? total_size(module) / workers / LARGE_SHARE : UINT64_MAX;
    U32Array order = {0};
    for (int wanted = 1; wanted >= 0; wanted--) {
        for (uint32_t i = 0; i < module->functions.count; i++) {
            const IrFunction *function = module->functions.items[i];
            if (ir_is_swept(function) && (function->stored.size > large) == wanted)
                ARRAY_PUSH(NULL, &order, i);
        }
    }
    return order;
}

static void visit_body(void *context, size_t place, uint32_t worker)
{
    Sweep *sweep = context;
    size_t index = sweep->order.items[place];
    IrFunction *function = sweep->module->functions.items[index];
    if (first_error_precedes(&sweep->failure, index))
        return;
    if (worker == 0)
        diagnostics_progress(sweep->module->watcher, "functions", place, sweep->order.count);
    Error err;
    if (!ir_body_load_to(function, sweep->depth, &err) ||
        (sweep->task && !sweep->task(sweep->context, function, index, worker, &err)))
        first_error_record(&sweep->failure, index, &err);
}

bool ir_module_sweep(IrModule *module, IrBodyDepth depth, IrBodyTask *task, void *context, Error *err)
{
    uint32_t workers = ir_module_workers(module);
    Sweep sweep = {module, depth, task, context, first_error_into(err), schedule(module, workers)};
    parallel_for(sweep.order.count, workers, visit_body, &sweep);
    diagnostics_progress(module->watcher, "functions", sweep.order.count, sweep.order.count);
    free(sweep.order.items);
    return !first_error_happened(&sweep.failure);
}

typedef struct {
    IrBodyVisitor *visit;
    void *context;
} Visitor;

static bool call_visitor(void *context, IrFunction *function, size_t index, uint32_t worker, Error *err)
{
    (void)err;
    const Visitor *visitor = context;
    visitor->visit(visitor->context, function, index, worker);
    return true;
}

bool ir_module_each_body(IrModule *module, IrBodyVisitor *visit, void *context, Error *err)
{
    return ir_module_sweep(module, IR_DEPTH_FULL, visit ? call_visitor : NULL, &(Visitor){visit, context}, err);
}
