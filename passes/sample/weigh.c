/* A block's weight is the most samples that any of its instructions has. */
#include "ir/call.h"
#include "passes/sample/coverage.h"
#include "passes/sample/probe.h"
#include "support/saturate.h"

typedef struct {
    Loader *loader;
    const IrFunction *function;
    Coverage *coverage; /* NULL if nobody asks which records were used */
    const MdNode *last_location;
    const SampleRecord *last_record;
} Scales;

static const SampleRecord *find_record(const Scales *s, const FunctionSamples *owner, SampleLocation location)
{
    return owner ? samples_find_record(owner, sample_binding_relocate(s->loader->binding, owner, location)) : NULL;
}

/* `probe` is NULL for a line. */
static void remark_applied(const Scales *s, const IrInst *inst, SampleLocation location, const Probe *probe,
                           uint64_t samples)
{
    Loader *loader = s->loader;
    Remark *remark = remark_begin(loader->context->remarks, &loader->record_remarks, REMARK_ANALYSIS, "AppliedSamples",
                                  s->function, inst->location);
    if (!remark)
        return;
    remark_text(remark, "Applied ");
    remark_unsigned(remark, "NumSamples", probe ? probe_share(samples, probe->factor) : samples);
    remark_text(remark, probe ? " samples from profile (ProbeId=" : " samples from profile (offset: ");
    remark_unsigned(remark, probe ? "ProbeId" : "LineOffset", sample_location_line(location));
    if (sample_location_discriminator(location)) {
        remark_text(remark, ".");
        remark_unsigned(remark, "Discriminator", sample_location_discriminator(location));
    }
    if (probe) {
        remark_text(remark, ", Factor=");
        remark_string(remark, "Factor", arena_printf(&loader->scratch, "%e", probe->factor));
        remark_text(remark, ", OriginalSamples=");
        remark_unsigned(remark, "OriginalSamples", samples);
    }
    remark_text(remark, ")");
    remark_emit(remark);
}

static bool weigh_probe(Scales *s, const IrInst *inst, uint64_t *weight)
{
    Probe probe;
    if (!probe_of(inst, &probe))
        return false;
    const FunctionSamples *owner = lookup_owner(&s->loader->lookup, inst->location);
    SampleLocation location = sample_location(probe.index, probe.discriminator);
    const SampleRecord *record = find_record(s, owner, location);
    if (!record)
        return false;
    *weight = probe_share(record->count, probe.factor);
    if (s->coverage && coverage_use(s->coverage, owner, sample_location(probe.index, 0), *weight))
        remark_applied(s, inst, location, &probe, record->count);
    return true;
}

static bool weigh_line(Scales *s, const IrInst *inst, uint64_t *weight)
{
    SampleLookup *lookup = &s->loader->lookup;
    /* The locations of these often belong to other blocks. */
    if (!inst->location || ir_opcode(inst) == OP_BR || ir_opcode(inst) == OP_PHI || ir_is_intrinsic_call(inst))
        return false;
    /* A call that was inlined in the profiled program, and is not now, was cold. */
    if (!lookup->contexts && ir_is_call(inst) && !ir_call_is_indirect(inst) && lookup_callee(lookup, inst)) {
        *weight = 0;
        return true;
    }
    if (inst->location != s->last_location) {
        const FunctionSamples *owner = lookup_owner(lookup, inst->location);
        SampleLocation location =
            lookup_line(lookup, inst->location, s->loader->options->flow_sensitive_discriminators);
        s->last_location = inst->location;
        s->last_record = find_record(s, owner, location);
        if (s->last_record && s->coverage && coverage_use(s->coverage, owner, location, s->last_record->count))
            remark_applied(s, inst, location, NULL, s->last_record->count);
    }
    *weight = s->last_record ? s->last_record->count : 0;
    return s->last_record;
}

static void note_call_targets(Scales *s, Annotation *annotation, IrInst *call)
{
    Loader *loader = s->loader;
    Probe probe;
    bool probed = loader->binding->profile.traits.probe_based;
    if (!call->location || (probed && !probe_of(call, &probe)))
        return;
    const FunctionSamples *owner = lookup_owner(&loader->lookup, call->location);
    SampleLocation site = lookup_site(&loader->lookup, call->location, false);
    const SampleRecord *record = find_record(s, owner, site);
    if (!record || !record->target_count)
        return;
    ValueProfile targets = {ARENA_ARRAY(&loader->arena, ValueCount, record->target_count), record->target_count, 0};
    for (uint32_t i = 0; i < targets.count; i++) {
        uint64_t count = record->targets[i].count;
        count = probed && probe.factor < 1 ? probe_share(count, probe.factor) : count;
        targets.values[i] = (ValueCount){sample_name_guid(record->targets[i].name), count};
        targets.total = saturating_add(targets.total, count);
    }
    /* A context-sensitive profile lists inlined targets among the others, and has no inlinees. */
    uint32_t inlined = 0;
    const SampleInlinee *inlinees =
        loader->lookup.contexts ? NULL : samples_find_inlinees(owner, record->location, &inlined);
    for (uint32_t i = 0; i < inlined; i++)
        targets.total = saturating_add(targets.total, samples_entry_estimate(inlinees[i].callee, false));
    ARRAY_PUSH(&loader->arena, &annotation->indirect_calls, (CallTargets){call, targets});
}

static void weigh_block(Scales *s, Annotation *annotation, const IrBlock *block)
{
    bool probed = s->loader->binding->profile.traits.probe_based;
    uint64_t *heaviest = &annotation->counts.block_counts[block_id(block)], weight;
    IR_EACH_INST (inst, block) {
        if (probed ? ir_is_call(inst) && weigh_probe(s, inst, &weight) : weigh_line(s, inst, &weight)) {
            *heaviest = MAX(*heaviest, weight);
            annotation->has_samples = annotation->counts.sampled[block_id(block)] = true;
        }
        if ((ir_opcode(inst) == OP_CALL || ir_opcode(inst) == OP_INVOKE) && !ir_called_function(inst))
            note_call_targets(s, annotation, inst);
    }
}

Annotation *loader_weigh(Loader *loader, const SampleJob *job, bool inlined)
{
    Coverage coverage = {.loader = loader, .job = job};
    bool tracked = loader->options->record_coverage || loader->options->sample_coverage ||
                   remark_is_wanted(&loader->record_remarks, REMARK_ANALYSIS);
    Scales scales = {loader, job->function, tracked ? &coverage : NULL};
    Annotation *annotation = ARENA_NEW(&loader->arena, Annotation);
    annotation->counts = counts_create(cfg_build(job->function, &loader->arena), &loader->arena);
    annotation->entry_count = MIN(job->samples->head, UINT64_MAX - 2) + 1;
    annotation->imports = job->imports;
    annotation->has_samples = job->imports.count;
    lookup_begin(&loader->lookup, job->samples);
    IR_EACH_BLOCK (block, job->function)
        weigh_block(&scales, annotation, block);
    coverage_check(&coverage);
    return annotation->has_samples || inlined ? annotation : NULL;
}
