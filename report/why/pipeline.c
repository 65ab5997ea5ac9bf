#include "report/why/pipeline.h"

#include "ir/read.h"
#include "lto/backend/imports.h"
#include "report/why/recorder.h"

static uint32_t module_number(const Recorder *recorder)
{
    return (uint32_t)(recorder->module - recorder->program->survey->modules);
}

/* Without the profile, so that the sample loader can be heard. */
static IrModule *read_module(const Pipeline *pipeline, const Recorder *recorder, Error *err)
{
    if (!pipeline->link->index) {
        IrReadOptions options = {pipeline->program->survey->options.release, pipeline->threads};
        return ir_read_file(recorder->module->path, options, err);
    }
    ModuleSummary summary = pipeline->link->index->modules[module_number(recorder)].summary;
    summary.preparation = (ModulePreparation){0};
    return summary_open_module(&summary, err);
}

static bool annotate(Recorder *recorder, IrModule *ir, Error *err)
{
    PassContext context = {0};
    RemarkListener listener = recorder_of_loader(recorder);
    if (recorder->program->survey->profile.is_sampled &&
        !remarks_open(&(RemarkOptions){0}, NULL, &listener, &context.remarks, err))
        return false;
    Hotness hotness = {0};
    bool ok = program_annotate(recorder->program, ir, &context, err) &&
              hotness_read(ir, &recorder->options->summary, &hotness, err);
    recorder->thresholds = hotness.thresholds;
    Error unused;
    remarks_close(context.remarks, false, &unused);
    return ok;
}

static bool import(Recorder *recorder, IrModule *ir, Error *err)
{
    const ProgramLink *link = recorder->link;
    if (!link->index)
        return true;
    BackendModule module = backend_module_begin(link->index, module_number(recorder), ir, &recorder->scratch);
    if (!finalize_promote(&module, err))
        return false;
    finalize_internalize(&module);
    return backend_import(&module, link->sources, (BackendImportOptions){0}, NULL, err);
}

static bool optimize(Recorder *recorder, uint64_t *allowance, IrModule *ir, Error *err)
{
    PipelineOptions options = *recorder->options;
    options.icall.in_lto |= recorder->link->index != NULL;
    options.icall.sampled |= recorder->program->survey->profile.is_sampled;
    options.icall.listener = recorder_of_promotion(recorder);
    options.inliner.listener = recorder_of_inlining(recorder);
    options.inliner.listener.allowance = allowance;
    PassContext context = {.summary_required = true};
    return icall_run(ir, &options.icall, &options.summary, &context, err) &&
           inliner_run(ir, &options.inliner, &options.summary, &context, err);
}

bool pipeline_run(const Pipeline *pipeline, const SurveyModule *module, Calls *calls, Arena *arena, Error *err)
{
    Recorder recorder = {pipeline->program, pipeline->link, pipeline->options, module, pipeline->subject, calls, arena};
    IrModule *ir = read_module(pipeline, &recorder, err);
    if (!ir)
        return false;
    bool ok = annotate(&recorder, ir, err) &&
              (!pipeline->inspect || pipeline->inspect(pipeline->context, module, ir, err)) &&
              import(&recorder, ir, err) && optimize(&recorder, pipeline->allowance, ir, err) &&
              ir_module_check_metadata(ir, err);
    ir_module_destroy(ir);
    recorder_free(&recorder);
    return ok;
}
