/* A function without samples may be a renamed one: it is called where the profile calls an orphan, and resembles it. */
#include "passes/sample/matcher.h"
#include "pgo/remap/mangling.h"
#include "pgo/sample/read.h"

bool renames_is_orphan(const Matcher *matcher, const SampleName *name)
{
    return name->id < matcher->binding->file_name_count && !int_map_find(&matcher->binding->functions, (uintptr_t)name);
}

static bool is_known(const SampleBinding *binding, const FunctionNames *names)
{
    bool has_name_table =
        binding->profile.format == SAMPLE_FORMAT_BINARY || binding->profile.format == SAMPLE_FORMAT_EXTENSIBLE;
    return sample_binding_survey(binding, names->own).copies ||
           (has_name_table && names->called->id < binding->file_name_count) ||
           bytes_map_find(&binding->listed, names->called->text);
}

bool renames_prepare(Matcher *matcher)
{
    const SampleBinding *binding = matcher->binding;
    bool has_orphan = false;
    ARRAY_EACH (callee, &binding->callees)
        has_orphan |= renames_is_orphan(matcher, *callee);
    if (!has_orphan || binding->profile.traits.hashed_names)
        return false;
    ARRAY_EACH (function, &binding->module->functions) {
        const FunctionNames *names = sample_binding_names(binding, *function);
        if (ir_has_body(*function) && names->called && !is_known(binding, names))
            pointer_map_set(&matcher->arena, &matcher->unsampled, names->called, *function);
    }
    return matcher->unsampled.count;
}

static void read_skipped(Matcher *m)
{
    const SampleBinding *binding = m->binding;
    Bytes *wanted = ARENA_ARRAY(&m->arena, Bytes, binding->callees.count);
    SuffixElision *elision = ARENA_ARRAY(&m->arena, SuffixElision, binding->callees.count);
    SampleReadOptions options = {.only_wanted = true,
                                 .wanted = wanted,
                                 .wanted_elision = elision,
                                 .assume_flow_sensitive = binding->options.assume_flow_sensitive};
    ARRAY_EACH (callee, &binding->callees) {
        if (renames_is_orphan(m, *callee)) {
            elision[options.wanted_count] = SUFFIX_ELIDE_NONE;
            wanted[options.wanted_count++] = (*callee)->text;
        }
    }
    m->has_read_skipped = true;
    m->failed =
        m->failed || !sample_read(&m->skipped, binding->options.contents, binding->options.path, &options, m->err);
}

/* The orphan's samples outside any caller. From an extensible profile, they may not have been read yet. */
static const FunctionSamples *fetch(Matcher *m, const SampleName *orphan)
{
    SampleProfile *profile = &m->binding->profile;
    FunctionSamples *samples = sample_profile_find(profile, orphan);
    if (samples || profile->format != SAMPLE_FORMAT_EXTENSIBLE || profile->traits.context_sensitive)
        return samples;
    if (!m->has_read_skipped)
        read_skipped(m);
    const FunctionSamples *skipped = m->failed ? NULL : sample_profile_find(&m->skipped, orphan);
    if (skipped) {
        samples = sample_profile_add_like(profile, skipped);
        samples_merge(&profile->arena, samples, skipped, 1);
    }
    return samples;
}

static bool has_blocks(const IrFunction *function, uint32_t least)
{
    for (const IrBlock *block = function->first; block && least; block = block->next)
        least--;
    return !least;
}

static uint64_t pair_key(const IrFunction *function, const SampleName *orphan)
{
    return (uint64_t)function->global.value.id << 32 | orphan->id;
}

/* Accepts only the renamings that were found already. */
static bool same_known_callee(void *matcher, const SampleName *in_ir, const SampleName *in_profile)
{
    const Matcher *m = matcher;
    const IrFunction *function = pointer_map_get(&m->unsampled, in_ir);
    const MapValue *same = function ? int_map_find(&m->comparisons, pair_key(function, in_profile)) : NULL;
    return in_ir == in_profile || (same && same->number);
}

static bool makes_similar_calls(Matcher *m, const IrFunction *function, const FunctionSamples *samples)
{
    Arena scratch = {0};
    Anchors all = anchors_in_function(&m->lookup, function, &scratch), calls = anchors_of_calls(&all, &scratch);
    Anchors in_profile = anchors_in_samples(m->binding, samples, &scratch);
    bool similar = false;
    if (MIN(calls.count, in_profile.count) >= m->options->min_calls) {
        IntMap aligned = anchors_align(&calls, &in_profile, same_known_callee, m, &scratch);
        similar = (float)aligned.count / (float)in_profile.count * 100 > (float)m->options->similarity_percent;
    }
    arena_free(&scratch);
    return similar;
}

static bool resembles(Matcher *m, IrFunction *function, const SampleName *orphan)
{
    MangledKey base_name = mangling_base_name_key(function->global.name);
    if (base_name && base_name == mangling_base_name_key(orphan->text))
        return true;
    const FunctionSamples *samples = sample_profile_find(&m->flat, orphan);
    if (!samples && m->options->load_candidates)
        samples = fetch(m, orphan);
    /* Tiny functions all look alike. */
    if (!samples || samples->body.count < m->options->min_blocks)
        return false;
    if ((m->failed = m->failed || !ir_body_load(function, m->err)) || !has_blocks(function, m->options->min_blocks))
        return false;
    uint64_t checksum;
    if (sample_binding_checksum(m->binding, sample_binding_names(m->binding, function)->own, &checksum) &&
        checksum == samples->checksum)
        return true;
    return makes_similar_calls(m, function, samples);
}

bool renames_same_callee(void *matcher, const SampleName *in_ir, const SampleName *in_profile)
{
    Matcher *m = matcher;
    IrFunction *function = in_ir == in_profile ? NULL : pointer_map_get(&m->unsampled, in_ir);
    if (function && renames_is_orphan(m, in_profile) &&
        !int_map_find(&m->comparisons, pair_key(function, in_profile))) {
        bool same = resembles(m, function, in_profile);
        int_map_put(&m->arena, &m->comparisons, pair_key(function, in_profile), NULL)->number = same;
        if (same)
            pointer_map_set(&m->arena, &m->former_names, function, in_profile);
    }
    return same_known_callee(m, in_ir, in_profile);
}

const FunctionSamples *renames_samples(const Matcher *matcher, const IrFunction *function)
{
    const SampleBinding *binding = matcher->binding;
    const FunctionSamples *samples = sample_profile_find(&matcher->flat, sample_binding_names(binding, function)->own);
    const SampleName *former = pointer_map_get(&matcher->former_names, function);
    if (!samples)
        samples = sample_profile_find(&matcher->flat, former);
    return samples || !matcher->options->load_candidates ? samples : sample_profile_find(&binding->profile, former);
}

void renames_commit(Matcher *matcher)
{
    SampleBinding *binding = matcher->binding;
    ARRAY_EACH (function, &binding->module->functions) {
        const SampleName *former = pointer_map_get(&matcher->former_names, *function);
        if (!former)
            continue;
        fetch(matcher, former);
        const SampleName *symbol = sample_profile_name(&binding->profile, (*function)->global.name);
        pointer_map_set(&binding->arena, &binding->former_names, symbol, former);
        pointer_map_set(&binding->arena, &binding->functions, symbol, NULL);
        if (!sample_binding_function(binding, former))
            pointer_map_set(&binding->arena, &binding->functions, former, *function);
    }
}
