/* Only the bodies that have samples are loaded. */
#include "ir/debug.h"
#include "ir/text/mentions.h"
#include "passes/sample/state.h"
#include "passes/sample/verdict.h"
#include "support/tasks.h"

typedef struct {
    const Loader *loader;
    bool *used_elsewhere; /* by id: a local function that some unloaded body uses */
} Sweep;

static bool run_sweep(Sweep *sweep, FallibleTask *task)
{
    const IrModule *module = sweep->loader->module;
    return tasks_run(module->functions.count, ir_module_workers(module), task, sweep, sweep->loader->err);
}

static bool is_sampled(const SampleBinding *binding, const IrFunction *function)
{
    return sample_verdict(binding, function).use != SAMPLE_USE_NO_SAMPLES ||
           sample_binding_survey(binding, sample_binding_names(binding, function)->called).copies;
}

/* Also parses the locations that a turn will ask for, while all threads can help. */
static bool load_if_sampled(void *context, size_t index, uint32_t worker, Arena *scratch, Error *err)
{
    (void)worker;
    (void)scratch;
    Sweep *sweep = context;
    const Loader *loader = sweep->loader;
    IrFunction *function = loader->module->functions.items[index];
    if (!ir_has_body(function) || function->global.removed || !is_sampled(loader->binding, function))
        return true;
    if (!ir_body_load(function, err))
        return false;
    bool only_calls = loader->binding->is_probed && loader->options->inlining.disabled;
    IR_EACH_BLOCK (block, function)
        IR_EACH_INST (inst, block)
            if (inst->location && (!only_calls || ir_is_call(inst)))
                ir_scope_subprogram(ir_location(inst->location).scope);
    return true;
}

bool loader_load_sampled(Loader *loader)
{
    Sweep sweep = {loader};
    return run_sweep(&sweep, load_if_sampled);
}

bool loader_load(Loader *loader, IrFunction *function)
{
    loader->failed = loader->failed || !ir_body_load(function, loader->err);
    return !loader->failed;
}

static void note_mention(void *context, IrFunction *used)
{
    const Sweep *sweep = context;
    __atomic_store_n(&sweep->used_elsewhere[used->global.value.id], true, __ATOMIC_RELAXED);
}

static bool glance_at_body(void *context, size_t index, uint32_t worker, Arena *scratch, Error *err)
{
    (void)worker;
    (void)scratch;
    Sweep *sweep = context;
    IrFunction *function = sweep->loader->module->functions.items[index];
    if (function->state != BODY_UNLOADED || function->global.removed)
        return true;
    return text_visit_local_mentions(function, note_mention, sweep) || ir_body_load(function, err);
}

bool loader_count_uses(Loader *loader, GlobalUses *uses)
{
    const IrModule *module = loader->module;
    Sweep sweep = {loader, ARENA_ZEROED(&loader->arena, bool, module->global_limit)};
    if (!run_sweep(&sweep, glance_at_body))
        return false;
    global_uses_count_module(uses, module);
    ARRAY_EACH (function, &module->functions)
        if (sweep.used_elsewhere[(*function)->global.value.id])
            global_uses_note_value(uses, &(*function)->global.value, 1);
    return true;
}
