/* Before the thin link, hot callees in other modules cannot be inlined yet. Their GUIDs go into the entry count, which
 * makes the link import them. */
#include "passes/sample/state.h"

static void import_if_external(Loader *loader, SampleJob *job, const SampleName *name)
{
    const IrFunction *function = sample_binding_function(loader->binding, name);
    if (!function || !ir_has_body(function))
        ARRAY_PUSH(&loader->arena, &job->imports, sample_name_guid(name));
}

static void import_with_targets(Loader *loader, SampleJob *job, const FunctionSamples *samples, uint64_t threshold)
{
    import_if_external(loader, job, samples->name);
    for (uint32_t i = 0; i < samples->body.count; i++) {
        const SampleRecord *record = &samples->body.items[i];
        for (uint32_t t = 0; t < record->target_count; t++)
            if (record->targets[t].count > threshold)
                import_if_external(loader, job, record->targets[t].name);
    }
}

static void import_nested(Loader *loader, SampleJob *job, const FunctionSamples *samples, uint64_t threshold)
{
    if (samples->total <= threshold)
        return;
    import_with_targets(loader, job, samples, threshold);
    for (uint32_t i = 0; i < samples->inlinees.count; i++)
        import_nested(loader, job, samples->inlinees.items[i].callee, threshold);
}

static void import_context(Loader *loader, SampleJob *job, const Context *context, uint64_t threshold)
{
    const FunctionSamples *samples = context->samples;
    if (!samples)
        return;
    bool preinlined = loader->options->inlining.use_preinliner.on && samples->attributes & SAMPLE_SHOULD_BE_INLINED;
    if (!preinlined && samples_entry_estimate(samples, true) < threshold)
        return;
    import_with_targets(loader, job, samples, threshold);
    ARRAY_EACH (link, &context->children)
        import_context(loader, job, link->context, threshold);
}

void loader_note_imports(Loader *loader, SampleJob *job, const FunctionSamples *samples, uint64_t threshold)
{
    if (loader->lookup.contexts)
        import_context(loader, job, samples->user, threshold);
    else
        import_nested(loader, job, samples, loader->options->inlining.use_preinliner.on ? 0 : threshold);
}
