/* Samples of calls that were inlined in the profiled program and are not inlined now. */
#include "passes/sample/state.h"
#include "support/saturate.h"

/* As samples_merge, but as in LLVM, call sites pass through the location map of the function that they are added to. */
static void merge_relocated(SampleBinding *binding, FunctionSamples *into, const FunctionSamples *from, Arena *scratch)
{
    Arena *arena = &binding->profile.arena;
    FunctionSamples own_lines = *from;
    own_lines.inlinees = (SampleInlinees){0};
    if (samples_merge(arena, into, &own_lines, 1) == SAMPLE_MERGE_OTHER_CHECKSUM)
        return;
    uint32_t count = from->inlinees.count;
    const SampleInlinee *inlinees = ARENA_COPY(scratch, SampleInlinee, from->inlinees.items, count);
    for (uint32_t i = 0; i < count; i++) {
        const FunctionSamples *source = inlinees[i].callee;
        SampleLocation site = sample_binding_relocate(binding, into, inlinees[i].location);
        FunctionSamples *target = samples_find_inlinee(into, site, source->name);
        if (!target) {
            target = samples_inlinee_at(arena, into, site, source->name);
            target->attributes = source->attributes;
        }
        merge_relocated(binding, target, source, scratch);
    }
}

static void mark_synthetic(FunctionSamples *samples)
{
    samples->state |= SAMPLES_SYNTHETIC;
    for (uint32_t i = 0; i < samples->inlinees.count; i++)
        mark_synthetic(samples->inlinees.items[i].callee);
}

static FunctionSamples *outline_of(Loader *loader, const IrFunction *callee, const SampleName *name)
{
    SampleBinding *binding = loader->binding;
    FunctionSamples *outline = sample_binding_top_samples(binding, callee);
    if (outline)
        return outline;
    const SampleName *key = sample_binding_names(binding, callee)->called;
    MapValue *slot = int_map_put(&loader->arena, &loader->outlines, (uintptr_t)key, NULL);
    if (!slot->pointer)
        slot->pointer = samples_create(&binding->profile.arena, name);
    return slot->pointer;
}

void loader_outline(Loader *loader, IrFunction *callee, FunctionSamples *samples)
{
    SampleBinding *binding = loader->binding;
    uint64_t entries = samples_entry_estimate(samples, false);
    if ((!samples->total && !entries) || samples->attributes & SAMPLE_DUPLICATED_INTO_BASE)
        return;
    if (!loader->options->inlining.merge_inlinee) {
        FunctionState *state = &loader->states[callee->global.value.id];
        state->outlined_entries = saturating_add(state->outlined_entries, entries);
        return;
    }
    /* Copies of one call share these samples. An inlinee has no head count, so one marks it as merged. */
    if (samples->head)
        return;
    samples->head = entries;
    FunctionSamples *outline = outline_of(loader, callee, samples->name);
    if (binding->location_maps.count)
        merge_relocated(binding, outline, samples, &loader->scratch);
    else
        samples_merge(&binding->profile.arena, outline, samples, 1);
    if (loader->options->inlining.use_preinliner.on)
        mark_synthetic(outline);
}

FunctionSamples *loader_own_samples(Loader *loader, const IrFunction *function)
{
    const SampleName *name = sample_binding_names(loader->binding, function)->own;
    if (loader->lookup.contexts)
        return context_tree_collect(loader->lookup.contexts, name);
    FunctionSamples *samples = sample_binding_top_samples(loader->binding, function);
    if (!samples)
        samples = pointer_map_get(&loader->outlines, name);
    const SampleName *remapped = samples ? NULL : sample_binding_remapped(loader->binding, name);
    return remapped ? pointer_map_get(&loader->outlines, remapped) : samples;
}
