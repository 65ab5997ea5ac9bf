#include "passes/sample/loader.h"

#include "analysis/weights.h"
#include "passes/sample/early_inline.h"
#include "passes/sample/order.h"
#include "passes/sample/probe.h"
#include "passes/sample/stale.h"
#include "passes/sample/verdict.h"
#include "passes/summary_flag.h"
#include "passes/sweep.h"
#include "pgo/sample/summarize.h"

#define UNKNOWN_ENTRY_COUNT UINT64_MAX

static FunctionState *state_of(const Loader *loader, const IrFunction *function)
{
    return &loader->states[function->global.value.id];
}

bool loader_settle(Loader *loader, IrFunction *function)
{
    FunctionState *state = state_of(loader, function);
    if (state->pending) {
        solver_pool_await(loader->solvers, state->pending, &loader->scratch);
        annotation_write(state->pending, loader->options, NULL, &loader->scratch);
        state->pending = NULL;
    }
    return loader_load(loader, function);
}

/* Without samples, a function is new and of unknown weight, unless it is known to have been in the profiled program and
 * no sample mentions it. */
static void set_first_entry_count(const Loader *loader, SampleJob *job)
{
    const SampleBinding *binding = loader->binding;
    IrFunction *function = job->function;
    bool cold =
        loader->options->accurate || attr_find_string(function->attrs.function, BYTES("profile-sample-accurate"));
    job->trusts_symbol_list = !cold && loader->options->accurate_for_listed && binding->profile.has_symbol_list;
    if (job->trusts_symbol_list)
        cold = bytes_map_find(&binding->listed, function->global.name) &&
               sample_binding_names(binding, function)->own->id >= binding->file_name_count;
    uint64_t count;
    if (!entry_count_get(function, &count))
        entry_count_set(function, cold ? 0 : UNKNOWN_ENTRY_COUNT);
}

static bool can_apply(const Loader *loader, const SampleJob *job)
{
    if (!job->samples || !job->samples->total)
        return false;
    if (!loader->binding->profile.traits.probe_based)
        return sample_function_line(job->function);
    return loader->options->stale.salvage_stale.on ||
           sample_binding_is_current(loader->binding, job->function, job->samples);
}

static void inline_and_weigh(Loader *loader, SampleJob *job)
{
    bool remarked = remark_is_wanted(&loader->remarks, REMARK_PASSED) ||
                    remark_is_wanted(&loader->misexpect_remarks, REMARK_PASSED) || loader->options->misexpect.warn;
    BranchRemarks remarks = {loader->context->diagnostics, loader->context->remarks, &loader->remarks,
                             &loader->misexpect_remarks};
    if (remarked && remarks_need_hotness(remarks.remarks)) {
        FlowAnalysis flow = flow_analyse(job->function, &loader->scratch);
        remarks.frequencies = job->frequencies = ARENA_NEW(&loader->scratch, KeptFreqs);
        kept_freqs_fill(job->frequencies, &flow, &loader->scratch);
    }
    Annotation *annotation = loader_weigh(loader, job, early_inliner_run(loader->inliner, job));
    if (!annotation)
        return;
    /* Remarks must come in order, so they leave nothing to other threads. */
    if (remarked) {
        annotation_solve(annotation, loader->options, &loader->scratch);
        annotation_write(annotation, loader->options, &remarks, &loader->scratch);
    } else {
        state_of(loader, job->function)->pending = annotation;
        solver_pool_submit(loader->solvers, annotation);
    }
}

static IrFunctionArray choose_order(Loader *loader)
{
    IrFunctionArray order = {0};
    if (!loader->options->top_down) {
        ARRAY_EACH (function, &loader->module->functions)
            if (sample_is_requested(*function))
                ARRAY_PUSH(&loader->arena, &order, *function);
    } else if (loader->options->profiled_call_graph) {
        order = sample_order_by_profile(loader->binding, loader->lookup.contexts, &loader->arena);
    } else {
        loader->failed = !sample_order_by_module(loader->module, &loader->arena, &order, loader->err);
    }
    return order;
}

static void run_jobs(void *context, SolverPool *solvers)
{
    Loader *loader = context;
    loader->solvers = solvers;
    IrFunctionArray order = choose_order(loader);
    for (size_t i = 0; i < order.count && !loader->failed; i++) {
        SampleJob job = {.function = order.items[i], .samples = loader_own_samples(loader, order.items[i])};
        set_first_entry_count(loader, &job);
        if (can_apply(loader, &job) && loader_settle(loader, job.function))
            inline_and_weigh(loader, &job);
        arena_reset(&loader->scratch);
    }
}

static bool strips_probes(const Loader *loader)
{
    return loader->options->remove_probes && loader->binding->is_probed;
}

static bool finish_function(void *opaque, const BodyVisit *visit, Error *err)
{
    (void)err;
    const Loader *loader = opaque;
    IrFunction *function = visit->function;
    if (function->state != BODY_LOADED)
        return true;
    const FunctionState *state = state_of(loader, function);
    if (state->pending)
        annotation_write(state->pending, loader->options, NULL, visit->arena);
    if (state->outlined_entries)
        inline_adjust_entry_count(function, (int64_t)MIN(state->outlined_entries, INT64_MAX));
    if (strips_probes(loader))
        probe_strip_function(function);
    return true;
}

static bool finish(Loader *loader)
{
    BodySweep sweep = {finish_function, loader, strips_probes(loader) ? IR_DEPTH_FULL : IR_DEPTH_NONE, THEN_RETIRE};
    if (!sweep_bodies(loader->module, &sweep, loader->context, loader->err))
        return false;
    if (strips_probes(loader))
        probe_strip_descriptors(loader->module);
    return true;
}

/* A summary that the module has already stays. */
static bool read_hotness(Loader *loader)
{
    if (ir_module_flag(loader->module, BYTES("ProfileSummary")).kind == MD_NULL) {
        Summary summary = sample_summary(&loader->binding->profile, &loader->options->summary, &loader->arena);
        summary_flag_set(loader->module, &summary);
    }
    if (!hotness_read(loader->module, &loader->options->summary, &loader->hotness, loader->err))
        return false;
    remarks_use_thresholds(loader->context->remarks, &loader->hotness.thresholds);
    loader->context->summary_required = true;
    return true;
}

static bool apply_profile(Loader *loader)
{
    SampleBinding *binding = loader->binding;
    if (!read_hotness(loader) || !stale_check_age(binding, &loader->hotness, loader->err) ||
        !loader_load_sampled(loader) || !stale_match(binding, loader->context->diagnostics, loader->err))
        return false;
    if (!loader->options->quiet_about_unused)
        sample_warn_passed_over(binding, loader->context->diagnostics);
    if (binding->profile.traits.context_sensitive)
        loader->lookup.contexts = context_tree_build(&binding->profile);
    if (!(loader->inliner = early_inliner_create(loader)))
        return false;
    solver_pool_run(loader->options, ir_module_workers(loader->module), run_jobs, loader);
    early_inliner_destroy(loader->inliner);
    return !loader->failed && finish(loader);
}

bool sample_loader_run(IrModule *module, const SampleOptions *options, PassContext *context, Error *err)
{
    SampleBinding *binding = sample_binding_open(module, options, err);
    if (!binding)
        return false;
    Loader loader = {.module = module,
                     .binding = binding,
                     .options = &binding->options,
                     .context = context,
                     .err = err,
                     .lookup = {.binding = binding},
                     .remarks = remarks_pass(context->remarks, "sample-profile"),
                     .record_remarks = remarks_pass(context->remarks, "sample-profile-impl"),
                     .misexpect_remarks = remarks_pass(context->remarks, "misexpect")};
    loader.states = ARENA_ZEROED(&loader.arena, FunctionState, binding->global_limit);
    bool succeeded = true;
    if (binding->is_probed || !binding->profile.traits.probe_based)
        succeeded = apply_profile(&loader);
    else
        diagnostics_printf(
            context->diagnostics, SEVERITY_WARNING,
            "%s: the profile is probe-based and %s has no pseudo probes, so nothing was applied; compile "
            "with -fpseudo-probe-for-profiling",
            options->path, module->path);
    lookup_free(&loader.lookup);
    arena_free(&loader.scratch);
    arena_free(&loader.arena);
    sample_binding_close(binding);
    return succeeded;
}
