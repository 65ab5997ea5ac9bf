/* Visiting every body in parallel. */
#include "ir/module.h"

#include "support/parallel.h"

/* A thread costs about as much to start as this much text costs to load. */
enum { TEXT_PER_WORKER = 48 * 1024 };

typedef struct {
    IrModule *module;
    IrBodyVisitor *visit;
    void *context;
    size_t failed; /* the earliest function that could not be loaded */
    Error *err;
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
    if (function->state == BODY_NONE || function->state == BODY_RETIRED || index > __atomic_load_n(&sweep->failed, __ATOMIC_RELAXED))
        return;
    Error err;
    if (ir_body_load(function, &err)) {
        if (sweep->visit)
            sweep->visit(sweep->context, function, index, worker);
        return;
    }
    pthread_mutex_lock(&sweep->module->lock);
    if (index < sweep->failed) {
        __atomic_store_n(&sweep->failed, index, __ATOMIC_RELAXED);
        *sweep->err = err;
    }
    pthread_mutex_unlock(&sweep->module->lock);
}

bool ir_module_each_body(IrModule *module, IrBodyVisitor *visit, void *context, Error *err)
{
    Sweep sweep = {module, visit, context, SIZE_MAX, err};
    parallel_for(module->functions.count, ir_module_workers(module), visit_body, &sweep);
    return sweep.failed == SIZE_MAX;
}
