/* Visiting every body in parallel. */
#include "ir/module.h"

#include "support/parallel.h"

/* A thread costs about as much to start as this much text costs to load. */
enum { TEXT_PER_WORKER = 48 * 1024 };

typedef struct {
    IrModule *module;
    IrBodyVisitor *visit;
    void *context;
    FirstError failure;
} Sweep;

uint32_t ir_module_workers(const IrModule *module)
{
    uint64_t total = 0;
    ARRAY_EACH (function, &module->functions)
        total += (*function)->stored.size;
    return parallel_workers(module->threads, total / TEXT_PER_WORKER);
}

static void visit_body(void *context, size_t index, uint32_t worker)
{
    Sweep *sweep = context;
    IrFunction *function = sweep->module->functions.items[index];
    if (function->state == BODY_NONE || function->state == BODY_RETIRED || first_error_precedes(&sweep->failure, index))
        return;
    Error err;
    if (!ir_body_load(function, &err))
        first_error_record(&sweep->failure, index, &err);
    else if (sweep->visit)
        sweep->visit(sweep->context, function, index, worker);
}

bool ir_module_each_body(IrModule *module, IrBodyVisitor *visit, void *context, Error *err)
{
    Sweep sweep = {module, visit, context, first_error_into(err)};
    parallel_for(module->functions.count, ir_module_workers(module), visit_body, &sweep);
    return !first_error_happened(&sweep.failure);
}
