/* Only the bodies that have samples are loaded. */
#include "ir/debug.h"
#include "passes/sample/state.h"
#include "passes/sample/verdict.h"
#include "passes/sweep.h"

static bool is_sampled(const SampleBinding *binding, const IrFunction *function)
{
    return sample_verdict(binding, function).use != SAMPLE_USE_NO_SAMPLES ||
           sample_binding_survey(binding, sample_binding_names(binding, function)->called).copies;
}

/* Also parses the locations that a job will ask for, while all threads can help. */
static bool load_if_sampled(void *state, const BodyVisit *visit, Error *err)
{
    const Loader *loader = state;
    IrFunction *function = visit->function;
    if (!is_sampled(loader->binding, function))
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
    return sweep_bodies(loader->module, &(BodySweep){load_if_sampled, loader, IR_DEPTH_NONE}, NULL, loader->err);
}

bool loader_load(Loader *loader, IrFunction *function)
{
    loader->failed = loader->failed || !ir_body_load(function, loader->err);
    return !loader->failed;
}

static void note_mention(void *used_elsewhere, IrFunction *used)
{
    __atomic_store_n((bool *)used_elsewhere + used->global.value.id, true, __ATOMIC_RELAXED);
}

static bool glance_at_body(void *used_elsewhere, const BodyVisit *visit, Error *err)
{
    IrFunction *function = visit->function;
    return function->state != BODY_UNLOADED || ir_body_glance(function, note_mention, used_elsewhere) ||
           ir_body_load(function, err);
}

bool loader_count_uses(Loader *loader, GlobalUses *uses)
{
    IrModule *module = loader->module;
    /* By id: the local functions that some unloaded body uses. */
    bool *used_elsewhere = ARENA_ZEROED(&loader->arena, bool, module->global_limit);
    if (!sweep_bodies(module, &(BodySweep){glance_at_body, used_elsewhere, IR_DEPTH_NONE}, NULL, loader->err))
        return false;
    global_uses_count_module(uses, module);
    ARRAY_EACH (function, &module->functions)
        if (used_elsewhere[(*function)->global.value.id])
            global_uses_note_value(uses, &(*function)->global.value, 1);
    return true;
}
