#include "passes/sample/stale.h"

#include "passes/sample/matcher.h"
#include "passes/sample/order.h"
#include "pgo/sample/layout.h"

#include <inttypes.h>

bool stale_check_age(const SampleBinding *binding, const Hotness *hotness, Error *err)
{
    const SampleStaleOptions *options = &binding->options.stale;
    uint64_t threshold, hot = 0, mismatched = 0, checksum;
    if (!binding->is_probed || !hotness->thresholds.known)
        return true;
    if (!threshold_at_cutoff(&hotness->summary, options->error_hot_cutoff, &binding->module->release, &threshold, err))
        return false;
    ARRAY_EACH (samples, &binding->profile.functions) {
        if ((*samples)->total < threshold || !sample_binding_checksum(binding, (*samples)->name, &checksum))
            continue;
        hot++;
        mismatched += checksum != (*samples)->checksum;
    }
    if (hot < options->error_min_functions || mismatched * 100 < hot * options->error_percent)
        return true;
    return error_set(err,
                     "%s: the profile significantly mismatches the source code: %" PRIu64 " of its %" PRIu64
                     " hot functions have another checksum; collect it again",
                     binding->options.path, mismatched, hot);
}

static bool keeps_statistics(const Matcher *m)
{
    return m->options->report || m->options->persist;
}

static bool calls_orphan(const Matcher *m, const Anchors *in_profile)
{
    ARRAY_EACH (anchor, in_profile)
        if (renames_is_orphan(m, anchor->callee))
            return true;
    return false;
}

static IntMap *location_map_of(SampleBinding *binding, const IrFunction *function)
{
    const SampleName *name = sample_binding_names(binding, function)->called;
    MapValue *slot = int_map_put(&binding->arena, &binding->location_maps, (uintptr_t)name, NULL);
    if (!slot->pointer)
        slot->pointer = ARENA_NEW(&binding->arena, IntMap);
    return slot->pointer;
}

static void relocate(Matcher *m, IrFunction *function, const Anchors *in_ir, const Anchors *in_profile,
                     const IntMap *aligned)
{
    SampleBinding *binding = m->binding;
    /* Importing drops the descriptors, so the function itself must carry the news. */
    if (binding->is_probed && binding->options.thinlto_pre_link)
        ir_function_set_attrs(function, attr_add_string(binding->module, function->attrs.function,
                                                        BYTES("profile-checksum-mismatch"), BYTES("")));
    IntMap *moves = location_map_of(binding, function);
    anchors_interpolate(in_ir, aligned, moves, &binding->arena);
    if (keeps_statistics(m))
        staleness_note(m, function, in_ir, in_profile, moves);
}

static void match_function(Matcher *m, IrFunction *function)
{
    const FunctionSamples *samples = renames_samples(m, function);
    if (!samples)
        return;
    bool salvages = m->options->salvage_stale.on;
    bool relocates = salvages && (!m->binding->is_probed || !sample_binding_is_current(m->binding, function, samples));
    Anchors in_profile = anchors_in_samples(m->binding, samples, &m->arena);
    bool aligns = relocates || (salvages && m->unsampled.count && calls_orphan(m, &in_profile));
    if (!aligns && !keeps_statistics(m))
        return;
    if ((m->failed = m->failed || !ir_body_load(function, m->err)))
        return;
    Anchors in_ir = anchors_in_function(&m->lookup, function, &m->arena), calls = anchors_of_calls(&in_ir, &m->arena);
    if (keeps_statistics(m))
        staleness_note(m, function, &in_ir, &in_profile, NULL);
    Arena scratch = {0};
    IntMap aligned = {0};
    if (aligns && calls.count && in_profile.count && MAX(calls.count, in_profile.count) <= m->options->max_call_sites)
        aligned = anchors_align(&calls, &in_profile, renames_same_callee, m, &scratch);
    if (relocates)
        relocate(m, function, &in_ir, &in_profile, &aligned);
    arena_free(&scratch);
}

static bool may_relocate(const SampleBinding *binding)
{
    if (!binding->is_probed)
        return true;
    ARRAY_EACH (function, &binding->module->functions) {
        NameSurvey survey = sample_binding_survey(binding, sample_binding_names(binding, *function)->own);
        if (survey.copies && sample_is_requested(*function) &&
            (survey.other_checksum || !sample_binding_is_current(binding, *function, survey.any)))
            return true;
    }
    return false;
}

/* Whether there is any renaming does not depend on the order of functions, and finding that order takes every body. */
static bool finds_renaming(Matcher *m)
{
    for (size_t i = 0; i < m->binding->module->functions.count && !m->former_names.count; i++)
        if (sample_is_requested(m->binding->module->functions.items[i]))
            match_function(m, m->binding->module->functions.items[i]);
    bool found = m->former_names.count;
    m->former_names = m->comparisons = (IntMap){0};
    return found;
}

static void mark_relocated(const SampleBinding *binding, FunctionSamples *samples)
{
    if (pointer_map_get(&binding->location_maps, samples->name))
        samples->state |= SAMPLES_RELOCATED;
    ARRAY_EACH (inlinee, &samples->inlinees)
        mark_relocated(binding, inlinee->callee);
}

/* Callers come first, since it is their calls that reveal a renamed callee. */
static void match_module(Matcher *m, const Diagnostics *diagnostics)
{
    SampleBinding *binding = m->binding;
    IrFunctionArray order = {0};
    m->failed = m->failed || !sample_order_by_module(binding->module, &m->arena, &order, m->err);
    ARRAY_EACH (function, &order)
        match_function(m, *function);
    renames_commit(m);
    ARRAY_EACH (samples, &binding->profile.functions)
        mark_relocated(binding, *samples);
    if (keeps_statistics(m) && !m->failed)
        staleness_publish(m, diagnostics);
}

bool stale_match(SampleBinding *binding, const Diagnostics *diagnostics, Error *err)
{
    Matcher m = {.binding = binding, .options = &binding->options.stale, .err = err, .lookup = {.binding = binding}};
    sample_profile_init(&m.flat, &binding->names);
    sample_profile_init(&m.skipped, &binding->names);
    bool salvages = m.options->salvage_stale.on;
    bool may_rename = salvages && m.options->salvage_unused.on && renames_prepare(&m);
    bool needed = keeps_statistics(&m) || (salvages && may_relocate(binding));
    if (needed || may_rename) {
        sample_flatten_into(&binding->profile, &m.flat);
        if (needed || finds_renaming(&m))
            match_module(&m, diagnostics);
    }
    lookup_free(&m.lookup);
    sample_profile_free(&m.skipped);
    sample_profile_free(&m.flat);
    arena_free(&m.arena);
    return !m.failed;
}
