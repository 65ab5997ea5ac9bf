#include "report/why/pipeline.h"

#include "ir/read.h"
#include "lto/backend/backend.h"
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

static bool run_backend(Recorder *recorder, uint64_t *allowance, IrModule *ir, Error *err)
{
    const PipelineOptions *given = recorder->options;
    BackendOptions options = {
        .optimize = true, .hotness = given->summary, .icall = given->icall, .inliner = given->inliner};
    options.icall.sampled |= recorder->program->survey->profile.is_sampled;
    options.icall.listener = recorder_of_promotion(recorder);
    options.inliner.listener = recorder_of_inlining(recorder);
    options.inliner.listener.allowance = allowance;
    BackendInput input = {ir, recorder->link->index, module_number(recorder), recorder->link->sources};
    return backend_transform(&input, &options, STAGE_OPT, &(PassContext){0}, &recorder->scratch, err);
}

bool pipeline_run(const Pipeline *pipeline, const SurveyModule *module, Calls *calls, Arena *arena, Error *err)
{
    Recorder recorder = {pipeline->program, pipeline->link, pipeline->options, module, pipeline->subject, calls, arena};
    IrModule *ir = read_module(pipeline, &recorder, err);
    if (!ir)
        return false;
    bool ok = annotate(&recorder, ir, err) &&
              (!pipeline->inspect || pipeline->inspect(pipeline->context, module, ir, err)) &&
              run_backend(&recorder, pipeline->allowance, ir, err) && ir_module_check_metadata(ir, err);
    ir_module_destroy(ir);
    recorder_free(&recorder);
    return ok;
}
