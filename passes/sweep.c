#include "passes/sweep.h"

#include "support/diagnostic_queue.h"
#include "support/memory.h"

typedef struct {
    Arena arena;
    IrLayout layout; /* its `module` is NULL until a visit asks for it */
} Worker;

/* What one visit said. */
typedef struct {
    DiagnosticQueue diagnostics;
    Remarks *remarks;
    bool is_done;
} Transcript;

typedef struct {
    IrModule *module;
    const BodySweep *sweep;
    PassContext context;
    IrBodyDepth depth;
    size_t function_count; /* visits in order may add declarations */
    Transcript *transcripts;
    Worker *workers;
} Sweeper;

IrLayout *visit_layout(const BodyVisit *visit)
{
    if (!visit->lazy_layout->module)
        ir_layout_init(visit->lazy_layout, visit->function->global.module);
    return visit->lazy_layout;
}

void visit_warn(const BodyVisit *visit, const char *format, ...)
{
    Buffer text = {0};
    buffer_printf(&text, "%s: ", visit->function->global.module->path);
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    diagnostics_emit(&visit->diagnostics, SEVERITY_WARNING, buffer_view(&text));
    buffer_free(&text);
}

static void dispose_of(const Sweeper *sweeper, IrFunction *function)
{
    BodyDisposal then = sweeper->sweep->then;
    if (function->state != BODY_LOADED)
        return;
    if (then == THEN_RETIRE && sweeper->context.may_retire)
        ir_body_retire(function);
    else if (then == THEN_RELEASE)
        ir_body_release(function);
    else if (then == THEN_DISCARD)
        ir_body_clear(function, BODY_UNLOADED);
}

static bool visit_once(Sweeper *sweeper, IrFunction *function, size_t index, uint32_t number, Error *err)
{
    Transcript *transcript = &sweeper->transcripts[index];
    if (transcript->is_done || !sweeper->sweep->visit)
        return true;
    transcript->is_done = true;
    transcript->remarks = remarks_fork(sweeper->context.remarks);
    Worker *worker = &sweeper->workers[number];
    BodyVisit visit = {function,
                       index,
                       number,
                       &worker->arena,
                       diagnostic_queue_sink(&transcript->diagnostics),
                       transcript->remarks,
                       &worker->layout};
    bool ok = sweeper->sweep->visit(sweeper->sweep->state, &visit, err);
    arena_reset(&worker->arena);
    return ok;
}

static bool visit_and_dispose(void *sweeper, IrFunction *function, size_t index, uint32_t worker, Error *err)
{
    bool ok = visit_once(sweeper, function, index, worker, err);
    if (ok)
        dispose_of(sweeper, function);
    return ok;
}

static bool visit_first_ones(Sweeper *sweeper, Error *err)
{
    const BodySweep *sweep = sweeper->sweep;
    Arena *scratch = &sweeper->workers[0].arena;
    for (size_t index = 0; sweep->goes_first && index < sweeper->function_count; index++) {
        IrFunction *function = sweeper->module->functions.items[index];
        bool is_first = ir_is_swept(function) && sweep->goes_first(sweep->state, function, scratch);
        arena_reset(scratch);
        if (is_first &&
            !(ir_body_load_to(function, sweeper->depth, err) && visit_once(sweeper, function, index, 0, err)))
            return false;
    }
    return true;
}

static bool visit_in_order(Sweeper *sweeper, Error *err)
{
    bool ok = ir_module_sweep(sweeper->module, sweeper->depth, NULL, NULL, err);
    for (size_t index = 0; ok && index < sweeper->function_count; index++) {
        IrFunction *function = sweeper->module->functions.items[index];
        ok = !ir_is_swept(function) || visit_and_dispose(sweeper, function, index, 0, err);
    }
    return ok;
}

/* A body that outlasts its visit must be whole, for whatever comes next. */
static IrBodyDepth depth_to_load(const BodySweep *sweep, const PassContext *context)
{
    bool is_last_visit = sweep->then == THEN_DISCARD || (sweep->then == THEN_RETIRE && context && context->may_retire);
    return sweep->depth == IR_DEPTH_SKIM && !is_last_visit ? IR_DEPTH_FULL : sweep->depth;
}

bool sweep_bodies(IrModule *module, const BodySweep *sweep, const PassContext *context, Error *err)
{
    uint32_t worker_count = ir_module_workers(module);
    Sweeper sweeper = {module, sweep, context ? *context : (PassContext){0}, depth_to_load(sweep, context),
                       module->functions.count};
    sweeper.transcripts = checked_calloc(sweeper.function_count + 1, sizeof(Transcript));
    sweeper.workers = checked_calloc(worker_count, sizeof(Worker));
    bool ok = sweep->in_order ? visit_in_order(&sweeper, err)
                              : visit_first_ones(&sweeper, err) &&
                                    ir_module_sweep(module, sweeper.depth, visit_and_dispose, &sweeper, err);
    /* After a failure, which functions were visited depends on the threads. */
    for (size_t index = 0; index < sweeper.function_count; index++) {
        diagnostic_queue_flush(&sweeper.transcripts[index].diagnostics, ok ? sweeper.context.diagnostics : NULL);
        remarks_join(ok ? sweeper.context.remarks : NULL, sweeper.transcripts[index].remarks);
    }
    for (Worker *worker = sweeper.workers; worker < sweeper.workers + worker_count; worker++) {
        arena_free(&worker->arena);
        ir_layout_free(&worker->layout);
    }
    free(sweeper.workers);
    free(sweeper.transcripts);
    return ok;
}
